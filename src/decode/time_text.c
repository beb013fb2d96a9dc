#include "decode/time_text.h"

#include <strings.h>

#include "base/calendar.h"

static bool take_word(hl_view *text, const char *word)
{
    size_t size = strlen(word);
    if (text->size < size || strncasecmp(text->data, word, size) != 0)
        return false;
    *text = hl_view_at(text->data + size, text->size - size);
    return true;
}

/* Returns the byte, or 0 if the next one is not among `choices`. */
static char take_one_of(hl_view *text, const char *choices)
{
    for (; text->size && *choices; choices++) {
        if (*text->data == *choices) {
            *text = hl_view_at(text->data + 1, text->size - 1);
            return *choices;
        }
    }
    return 0;
}

/* Returns how many digits it took. */
static int take_number(hl_view *text, int most_digits, int *out)
{
    int digits = 0;
    int number = 0;
    for (; digits < most_digits && (size_t)digits < text->size && (unsigned)(text->data[digits] - '0') <= 9; digits++)
        number = number * 10 + text->data[digits] - '0';
    *text = hl_view_at(text->data + digits, text->size - (size_t)digits);
    *out = number;
    return digits;
}

static bool take_month_and_day(hl_view *text, hl_civil_time *time)
{
    char separator[2] = {take_one_of(text, "-/.")};
    if (*separator)
        return take_number(text, 2, &time->month) && take_one_of(text, separator) && take_number(text, 2, &time->day);
    return take_word(text, "年") && take_number(text, 2, &time->month) && take_word(text, "月") &&
           take_number(text, 2, &time->day) && take_word(text, "日");
}

static bool take_year_after_name(hl_view *text, hl_civil_time *time)
{
    take_one_of(text, ",");
    return take_one_of(text, " -/") && take_number(text, 4, &time->year) == 4;
}

static hl_time_fit take_date(hl_view *text, hl_civil_time *time)
{
    bool fits;
    int digits = take_number(text, 4, &time->day);
    if (digits == 4) {
        time->year = time->day;
        fits = take_month_and_day(text, time);
    } else if (digits == 0) {
        fits = hl_time_take_month_name(text, &time->month) && take_one_of(text, " ") &&
               take_number(text, 2, &time->day) && take_year_after_name(text, time);
    } else {
        char separator[2] = {take_one_of(text, " -/.")};
        if (hl_time_take_month_name(text, &time->month))
            return take_year_after_name(text, time) ? HL_TIME_IS_DATE : HL_TIME_MALFORMED;
        fits = take_number(text, 2, &time->month) && take_one_of(text, separator);
        digits = take_number(text, 4, &time->year);
        /* Only with dots does everybody put the day first. */
        if (fits && digits && (*separator != '.' || digits != 4))
            return HL_TIME_AMBIGUOUS;
        fits = fits && digits;
    }
    return fits ? HL_TIME_IS_DATE : HL_TIME_MALFORMED;
}

static hl_time_fit take_time_of_day(hl_view *text, hl_civil_time *time)
{
    if (!take_number(text, 2, &time->hour) || !take_one_of(text, ":") || take_number(text, 2, &time->minute) != 2)
        return HL_TIME_MALFORMED;
    if (take_one_of(text, ":")) {
        if (take_number(text, 2, &time->second) != 2)
            return HL_TIME_MALFORMED;
        int digits = take_one_of(text, ".,") ? take_number(text, 6, &time->micros) : 6;
        if (!digits)
            return HL_TIME_MALFORMED;
        for (; digits < 6; digits++)
            time->micros *= 10;
        int nanos;
        if (take_number(text, 3, &nanos) && nanos)
            return HL_TIME_TOO_FINE;
    }
    take_one_of(text, " ");
    bool is_afternoon = text->size > 1 && take_word(text, "PM");
    if (is_afternoon || (text->size > 1 && take_word(text, "AM"))) {
        if (time->hour < 1 || time->hour > 12)
            return HL_TIME_UNREAL;
        time->hour = time->hour % 12 + 12 * is_afternoon;
        take_one_of(text, " ");
    }
    return HL_TIME_IS_TIMESTAMP;
}

hl_time_fit hl_time_text_parse(hl_view text, hl_written_time *out)
{
    hl_civil_time time = {0};
    *out = (hl_written_time){0};
    hl_time_fit fit = take_date(&text, &time);
    if (fit == HL_TIME_IS_DATE && take_one_of(&text, "Tt "))
        fit = take_time_of_day(&text, &time);
    if (fit > HL_TIME_IS_TIMESTAMP)
        return fit;
    out->has_offset = fit == HL_TIME_IS_TIMESTAMP && hl_zone_take_offset(&text, &out->offset_seconds);
    if (text.size)
        return HL_TIME_MALFORMED;
    if (!hl_civil_is_valid(&time))
        return HL_TIME_UNREAL;
    out->local_micros = hl_civil_to_micros(&time);
    return fit;
}
