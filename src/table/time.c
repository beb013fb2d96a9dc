#include <ctype.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#include "base/calendar.h"
#include "base/log.h"
#include "table/timeline.h"

enum {
    SECONDS_DIGITS = 14,
    MILLIS_DIGITS = 17,
    WELL_AHEAD_MS = 60 * 1000,
    WIDEST_ZONE_GAP_MS = 26 * 3600 * 1000,
};

bool hl_time_parse(hl_view text, hl_time *out)
{
    if (text.size == 0 || text.size >= sizeof out->text)
        return false;
    for (size_t i = 0; i < text.size; i++)
        if (!isdigit((unsigned char)text.data[i]))
            return false;
    *out = (hl_time){0};
    memcpy(out->text, text.data, text.size);
    return true;
}

static int digits_at(const hl_time *time, size_t start, size_t count)
{
    int value = 0;
    for (size_t i = start; i < start + count; i++)
        value = value * 10 + (time->text[i] - '0');
    return value;
}

/* As in Java, a time without milliseconds counts as the last of its second. */
static bool to_civil(const hl_time *time, hl_civil_time *out)
{
    size_t length = strlen(time->text);
    if (length != SECONDS_DIGITS && length < MILLIS_DIGITS)
        return false;
    *out = (hl_civil_time){
        .year = digits_at(time, 0, 4),
        .month = digits_at(time, 4, 2),
        .day = digits_at(time, 6, 2),
        .hour = digits_at(time, 8, 2),
        .minute = digits_at(time, 10, 2),
        .second = digits_at(time, 12, 2),
        .micros = 1000 * (length == SECONDS_DIGITS ? 999 : digits_at(time, SECONDS_DIGITS, 3)),
    };
    return hl_civil_is_valid(out);
}

/* What a clock on the wall shows, as if it were in UTC; 0 for a time that is no date. */
static int64_t to_wall_ms(const hl_time *time)
{
    hl_civil_time civil;
    return to_civil(time, &civil) ? hl_civil_to_micros(&civil) / 1000 : 0;
}

static hl_time from_wall_ms(int64_t wall_ms)
{
    hl_civil_time civil = hl_civil_from_micros(wall_ms * 1000);
    char text[96];
    snprintf(text, sizeof text, "%04d%02d%02d%02d%02d%02d%03d", civil.year, civil.month, civil.day, civil.hour,
             civil.minute, civil.second, civil.micros / 1000);
    hl_time time = {0};
    (void)hl_time_parse(hl_view_of(text), &time);
    return time;
}

/* `0` stands for any digit, which is kept, and the space also for ISO 8601's `T`. */
static bool keep_digits(const char *text, const char *shape, hl_buf *digits)
{
    digits->size = 0;
    for (; *shape; shape++, text++) {
        if (*shape == '0' && isdigit((unsigned char)*text))
            hl_buf_append_byte(digits, *text);
        else if (*shape == '0' || (*text != *shape && (*shape != ' ' || *text != 'T')))
            return false;
    }
    return *text == '\0';
}

hl_status hl_time_parse_query(const char *text, hl_time *out, hl_error *err)
{
    static const struct {
        const char *shape;
        const char *rest;
    } forms[] = {
        {"00000000000000000", ""},      {"00000000000000", ""},      {"0000-00-00 00:00:00.000", ""},
        {"0000-00-00 00:00:00", "999"}, {"0000-00-00", "000000000"},
    };
    hl_buf digits = {0};
    bool is_time = false;
    for (size_t i = 0; !is_time && i < HL_COUNT(forms); i++) {
        if (!keep_digits(text, forms[i].shape, &digits))
            continue;
        hl_buf_append_text(&digits, forms[i].rest);
        hl_civil_time civil;
        /* Digits are taken as given, since not every instant is a date. */
        is_time = hl_time_parse(hl_buf_view(&digits), out) && (!strchr(text, '-') || to_civil(out, &civil));
    }
    hl_buf_free(&digits);
    if (is_time)
        return HL_OK;
    return hl_fail(err, HL_BAD_OPTION,
                   "'%.100s' is not a time; give an instant of 14 or 17 digits, '2021-07-28 14:11:08.200' or "
                   "'2021-07-28'",
                   text);
}

hl_time hl_time_from_ms(const hl_table *table, int64_t epoch_ms)
{
    time_t seconds = (time_t)hl_floor_div(epoch_ms, 1000);
    struct tm local;
    if (!table->config.has_utc_timeline && localtime_r(&seconds, &local))
        epoch_ms += local.tm_gmtoff * 1000;
    return from_wall_ms(epoch_ms);
}

int64_t hl_time_to_ms(const hl_table *table, const hl_time *time)
{
    hl_civil_time civil;
    if (table->config.has_utc_timeline || !to_civil(time, &civil))
        return to_wall_ms(time);
    struct tm local = {
        .tm_year = civil.year - 1900,
        .tm_mon = civil.month - 1,
        .tm_mday = civil.day,
        .tm_hour = civil.hour,
        .tm_min = civil.minute,
        .tm_sec = civil.second,
        .tm_isdst = -1,
    };
    return (int64_t)mktime(&local) * 1000 + civil.micros / 1000;
}

/* The sums are done in wall time, which is what sorts, even in the hour that daylight saving repeats. */
hl_status hl_timeline_next_time(const hl_table *table, const hl_timeline *timeline, hl_clock *clock, hl_time *out,
                                hl_error *err)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    hl_time newest = {0};
    for (size_t i = 0; i < timeline->count; i++) {
        const hl_instant *instant = &timeline->items[i];
        if (hl_time_compare(&instant->time, &newest) > 0)
            newest = instant->time;
        if (instant->is_completion_stored && hl_time_compare(&instant->completed, &newest) > 0)
            newest = instant->completed;
    }
    hl_time now = hl_time_from_ms(table, clock->now_ms(clock));
    int64_t ahead_ms = to_wall_ms(&newest) - to_wall_ms(&now);
    *out = ahead_ms < 0 ? now : from_wall_ms(to_wall_ms(&newest) + 1);
    if (ahead_ms > WIDEST_ZONE_GAP_MS || hl_time_compare(out, &newest) <= 0)
        return hl_fail(err, HL_CONFLICT,
                       "the timeline of %s is at %s but the clock says %s, which no time zone explains; "
                       "check the clock",
                       table->storage->location, newest.text, now.text);
    if (ahead_ms > WELL_AHEAD_MS && !atomic_flag_test_and_set(&has_warned))
        hl_log(HL_LOG_WARNING,
               "the timeline of %s is at %s, ahead of the clock at %s; new instants follow the timeline. "
               "Was it written in another time zone?",
               table->storage->location, newest.text, now.text);
    return HL_OK;
}
