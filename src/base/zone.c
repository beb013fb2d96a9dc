#include "base/zone.h"

#include <ctype.h>
#include <strings.h>

#include "base/calendar.h"
#include "base/text.h"
#include "base/zone_database.h"

/* Periods are listed from 1800 to 2500. The calendar repeats every 400 years, which gives the later ones. */
#define FIRST_LISTED INT64_C(-5364662400)
#define LAST_LISTED INT64_C(16725225600)
#define SECONDS_PER_CYCLE (INT64_C(146097) * 86400)

typedef struct period {
    int64_t end_seconds;
    int32_t offset_seconds;
} period;

struct hl_zone {
    HL_VEC(period) periods; /* In order; the last one reaches LAST_LISTED. */
};

static size_t count_digits(hl_view text, size_t start)
{
    size_t end = start;
    while (end < text.size && isdigit((unsigned char)text.data[end]))
        end++;
    return end - start;
}

static int number_at(hl_view text, size_t start, size_t digits)
{
    int number = text.data[start] - '0';
    return digits == 2 ? number * 10 + text.data[start + 1] - '0' : number;
}

bool hl_zone_take_offset(hl_view *text, int32_t *offset_seconds)
{
    hl_view in = *text;
    size_t at = 0;
    int minutes = 0;
    if (in.size >= 3 && (strncasecmp(in.data, "UTC", 3) == 0 || strncasecmp(in.data, "GMT", 3) == 0))
        at = 3;
    if (at < in.size && (in.data[at] == '+' || in.data[at] == '-')) {
        int sign = in.data[at++] == '-' ? -1 : 1;
        size_t digits = count_digits(in, at);
        if (digits != 1 && digits != 2 && digits != 4)
            return false;
        int hours = number_at(in, at, HL_MIN(digits, 2));
        at += digits;
        if (digits != 4 && at < in.size && in.data[at] == ':' && count_digits(in, at + 1) == 2) {
            at += 3;
            digits = 4;
        }
        minutes = digits == 4 ? number_at(in, at - 2, 2) : 0;
        if (hours > 18 || minutes > 59)
            return false;
        minutes = sign * (hours * 60 + minutes);
    } else if (at == 0) {
        if (!in.size || toupper((unsigned char)*in.data) != 'Z')
            return false;
        at = 1;
    }
    *offset_seconds = minutes * 60;
    *text = hl_view_at(in.data + at, in.size - at);
    return true;
}

hl_status hl_zone_open(const char *name, hl_zone **out, hl_error *err)
{
    hl_zone *zone = *out = hl_new(hl_zone);
    hl_view rest = hl_view_trim(hl_view_of(name));
    period next = {.end_seconds = LAST_LISTED};
    if (hl_zone_take_offset(&rest, &next.offset_seconds) && rest.size == 0) {
        hl_vec_push(&zone->periods, next);
        return HL_OK;
    }
    for (int64_t at = FIRST_LISTED; at < LAST_LISTED; at = HL_MAX(next.end_seconds, at + 1)) {
        if (!hl_zone_database_period(name, at, &next.offset_seconds, &next.end_seconds)) {
            hl_zone_free(zone);
            *out = NULL;
            return hl_fail(err, HL_BAD_OPTION,
                           "unknown time zone '%s'; give a name such as Asia/Shanghai, or an offset such as +08:00",
                           name);
        }
        hl_vec_push(&zone->periods, next);
    }
    return HL_OK;
}

void hl_zone_free(hl_zone *zone)
{
    if (zone)
        hl_vec_free(&zone->periods);
    free(zone);
}

static int32_t offset_at(const hl_zone *zone, int64_t seconds)
{
    if (seconds >= LAST_LISTED)
        seconds = LAST_LISTED - SECONDS_PER_CYCLE + (seconds - LAST_LISTED) % SECONDS_PER_CYCLE;
    size_t low = 0;
    size_t high = zone->periods.count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (zone->periods.items[middle].end_seconds <= seconds)
            low = middle + 1;
        else
            high = middle;
    }
    return zone->periods.items[low].offset_seconds;
}

int32_t hl_zone_offset_seconds(const hl_zone *zone, int64_t utc_micros)
{
    return zone ? offset_at(zone, hl_floor_div(utc_micros, HL_MICROS_PER_SECOND)) : 0;
}

int64_t hl_zone_to_utc(const hl_zone *zone, int64_t local_micros)
{
    if (!zone)
        return local_micros;
    /* The offset from before a change serves both the times that it repeats and those that it skips. */
    int64_t local = hl_floor_div(local_micros, HL_MICROS_PER_SECOND);
    int32_t offset = offset_at(zone, local - 86400);
    int32_t later = offset_at(zone, local - offset);
    if (later != offset && offset_at(zone, local - later) == later)
        offset = later;
    return local_micros - offset * HL_MICROS_PER_SECOND;
}
