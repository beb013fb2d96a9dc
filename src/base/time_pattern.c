#include "base/time_pattern.h"

#include <ctype.h>
#include <strings.h>

#include "base/calendar.h"

enum {
    LITERAL = 0,
    MAX_REPEAT = 9,
    MAX_PATTERN_LENGTH = 200,
};

typedef struct part {
    char letter; /* Or LITERAL, '[' or ']'. */
    char literal;
    int count;
} part;

struct hl_time_pattern {
    HL_VEC(part) parts;
};

static const char *const month_names[] = {"January", "February",  "March",   "April",    "May",      "June", "July",
                                          "August",  "September", "October", "November", "December", NULL};
static const char *const weekday_names[] = {"Thursday", "Friday",  "Saturday",  "Sunday",
                                            "Monday",   "Tuesday", "Wednesday", NULL};
static const char *const half_day_names[] = {"AM", "PM", NULL};

static const char *split_parts(const char *text, hl_time_pattern *pattern, char *bad_letter)
{
    bool is_quoted = false;
    int open_brackets = 0;
    for (const char *at = text; *at; at++) {
        part next = {.literal = *at, .count = 1};
        if (*at == '\'' && at[1] != '\'') {
            is_quoted = !is_quoted;
            continue;
        }
        if (*at == '\'') {
            at++;
        } else if (!is_quoted && (*at == '[' || *at == ']')) {
            next.letter = *at;
            open_brackets += *at == '[' ? 1 : -1;
        } else if (!is_quoted && isalpha((unsigned char)*at)) {
            for (next.letter = *at; at[1] == next.letter; at++)
                next.count++;
            if (!strchr("yuYMdDEHkhKamsSZXx", next.letter) || next.count > MAX_REPEAT) {
                *bad_letter = next.letter;
                return "has a letter that is not supported (put plain text in single quotes): ";
            }
        }
        if (open_brackets < 0)
            break;
        hl_vec_push(&pattern->parts, next);
    }
    if (is_quoted || open_brackets)
        return "has a quote or bracket without its partner";
    return pattern->parts.count ? NULL : "is empty";
}

hl_status hl_time_pattern_compile(const char *text, hl_time_pattern **out, hl_error *err)
{
    char letter[2] = "";
    *out = hl_new(hl_time_pattern);
    const char *problem = strlen(text) > MAX_PATTERN_LENGTH ? "is too long" : split_parts(text, *out, letter);
    if (!problem)
        return HL_OK;
    hl_time_pattern_free(*out);
    *out = NULL;
    return hl_fail(err, HL_BAD_OPTION, "the time pattern \"%.200s\" %s%s", text, problem, letter);
}

void hl_time_pattern_free(hl_time_pattern *pattern)
{
    if (pattern)
        hl_vec_free(&pattern->parts);
    free(pattern);
}

static int64_t first_day_of(int year)
{
    return hl_civil_to_days(&(hl_civil_time){.year = year, .month = 1, .day = 1});
}

static void print_number(int number, int width, hl_buf *out)
{
    char digits[16];
    size_t start = sizeof digits;
    for (int rest = abs(number); rest || width > 0; rest /= 10, width--)
        digits[--start] = (char)('0' + rest % 10);
    if (number < 0)
        digits[--start] = '-';
    hl_buf_append(out, digits + start, sizeof digits - start);
}

static void print_offset(part item, int32_t seconds, hl_buf *out)
{
    int minutes = abs(seconds) / 60;
    if (item.letter == 'X' && minutes == 0) {
        hl_buf_append_byte(out, 'Z');
        return;
    }
    hl_buf_append_byte(out, seconds < 0 ? '-' : '+');
    print_number(minutes / 60, 2, out);
    if (item.letter != 'Z' && item.count == 1 && minutes % 60 == 0)
        return;
    /* Joda, which Hudi's partition folders follow, gives ZZ a colon. */
    if (item.count >= (item.letter == 'Z' ? 2 : 3))
        hl_buf_append_byte(out, ':');
    print_number(minutes % 60, 2, out);
}

static void print_name(const char *name, part item, hl_buf *out)
{
    hl_buf_append(out, name, item.count > 3 ? strlen(name) : 3);
}

static int number_for(part item, const hl_civil_time *time)
{
    switch (item.letter) {
    case 'M':
        return time->month;
    case 'd':
        return time->day;
    case 'D':
        return (int)(hl_civil_to_days(time) - first_day_of(time->year)) + 1;
    case 'H':
        return time->hour;
    case 'k':
        return time->hour ? time->hour : 24;
    case 'h':
        return (time->hour + 11) % 12 + 1;
    case 'K':
        return time->hour % 12;
    case 'm':
        return time->minute;
    case 's':
        return time->second;
    default:
        return item.count == 2 ? abs(time->year) % 100 : time->year;
    }
}

void hl_time_pattern_format(const hl_time_pattern *pattern, int64_t utc_micros, const hl_zone *zone, hl_buf *out)
{
    int32_t offset = hl_zone_offset_seconds(zone, utc_micros);
    int64_t local;
    if (__builtin_add_overflow(utc_micros, offset * HL_MICROS_PER_SECOND, &local))
        local = utc_micros;
    hl_civil_time time = hl_civil_from_micros(local);
    for (size_t i = 0; i < pattern->parts.count; i++) {
        part item = pattern->parts.items[i];
        if (item.letter == LITERAL) {
            hl_buf_append_byte(out, item.literal);
        } else if (item.letter == 'M' && item.count > 2) {
            print_name(month_names[time.month - 1], item, out);
        } else if (item.letter == 'E') {
            print_name(weekday_names[(hl_civil_to_days(&time) % 7 + 7) % 7], item, out);
        } else if (item.letter == 'a') {
            hl_buf_append_text(out, half_day_names[time.hour >= 12]);
        } else if (item.letter == 'S') {
            print_number(time.micros * 1000, MAX_REPEAT, out);
            out->size -= (size_t)(MAX_REPEAT - item.count);
        } else if (strchr("ZXx", item.letter)) {
            print_offset(item, offset, out);
        } else if (item.letter != '[' && item.letter != ']') {
            print_number(number_for(item, &time), item.count, out);
        }
    }
}

typedef struct reading {
    hl_view text; /* What is left. */
    hl_civil_time time;
    int day_of_year;
    int is_afternoon;
    bool has_half_day_hour;
    hl_written_time written;
} reading;

static void skip(hl_view *text, size_t size)
{
    *text = hl_view_at(text->data + size, text->size - size);
}

static bool take_name(hl_view *text, const char *const *names, int *index)
{
    for (int i = 0; names[i]; i++) {
        size_t whole = strlen(names[i]);
        size_t size = text->size >= whole && strncasecmp(text->data, names[i], whole) == 0 ? whole : HL_MIN(whole, 3);
        if (text->size >= size && strncasecmp(text->data, names[i], size) == 0) {
            skip(text, size);
            *index = i;
            return true;
        }
    }
    return false;
}

bool hl_time_take_month_name(hl_view *text, int *month)
{
    bool found = take_name(text, month_names, month);
    if (found)
        ++*month;
    return found;
}

/* Returns how many digits it took. */
static int take_digits(hl_view *text, int most, int *number)
{
    int digits = 0;
    for (*number = 0; digits < most && text->size && isdigit((unsigned char)*text->data); digits++, skip(text, 1))
        *number = *number * 10 + *text->data - '0';
    return digits;
}

static bool read_fraction(part item, reading *state)
{
    int digits = take_digits(&state->text, HL_MAX(item.count, 6), &state->time.micros);
    for (int i = digits; i < 6; i++)
        state->time.micros *= 10;
    for (int i = digits; i > 6; i--)
        state->time.micros /= 10;
    return digits > 0;
}

static bool read_number(part item, reading *state)
{
    hl_civil_time *time = &state->time;
    bool is_year = strchr("yuY", item.letter);
    int usual = item.letter == 'D' ? 3 : 2;
    int least = is_year && item.count != 2 ? 4 : item.count;
    int number;
    if (take_digits(&state->text, HL_MAX(least, usual), &number) < least)
        return false;
    switch (item.letter) {
    case 'M':
        time->month = number;
        return true;
    case 'd':
        time->day = number;
        return true;
    case 'D':
        state->day_of_year = number;
        return number >= 1;
    case 'H':
        time->hour = number;
        return true;
    case 'k':
        time->hour = number % 24;
        return number >= 1 && number <= 24;
    case 'h':
    case 'K':
        time->hour = number % 12;
        state->has_half_day_hour = true;
        return item.letter == 'h' ? number >= 1 && number <= 12 : number < 12;
    case 'm':
        time->minute = number;
        return true;
    case 's':
        time->second = number;
        return true;
    default:
        time->year = item.count == 2 ? 2000 + number : number;
        return number <= 9999;
    }
}

static bool read_part(part item, reading *state)
{
    int weekday;
    switch (item.letter) {
    case LITERAL:
        if (!state->text.size || *state->text.data != item.literal)
            return false;
        skip(&state->text, 1);
        return true;
    case 'E':
        return take_name(&state->text, weekday_names, &weekday);
    case 'a':
        return take_name(&state->text, half_day_names, &state->is_afternoon);
    case 'S':
        return read_fraction(item, state);
    case 'Z':
    case 'X':
    case 'x':
        state->written.has_offset = true;
        return hl_zone_take_offset(&state->text, &state->written.offset_seconds);
    default:
        return item.letter == 'M' && item.count > 2 ? hl_time_take_month_name(&state->text, &state->time.month)
                                                    : read_number(item, state);
    }
}

/* Moves *at past the bracket that ends this level, whether or not the text fits. */
static bool read_parts(const hl_time_pattern *pattern, size_t *at, reading *state)
{
    bool fits = true;
    while (*at < pattern->parts.count) {
        part item = pattern->parts.items[(*at)++];
        if (item.letter == ']')
            break;
        if (item.letter == '[') {
            reading trial = *state;
            if (read_parts(pattern, at, &trial))
                *state = trial;
        } else {
            fits = fits && read_part(item, state);
        }
    }
    return fits;
}

bool hl_time_pattern_parse(const hl_time_pattern *pattern, hl_view text, hl_written_time *out)
{
    reading state = {.text = text, .time = {.year = 1970, .month = 1, .day = 1}};
    size_t at = 0;
    if (!read_parts(pattern, &at, &state) || state.text.size)
        return false;
    if (state.has_half_day_hour && state.is_afternoon)
        state.time.hour += 12;
    if (state.day_of_year) {
        if (state.day_of_year > first_day_of(state.time.year + 1) - first_day_of(state.time.year))
            return false;
        hl_civil_time day = hl_civil_from_days(first_day_of(state.time.year) + state.day_of_year - 1);
        state.time.month = day.month;
        state.time.day = day.day;
    }
    if (!hl_civil_is_valid(&state.time))
        return false;
    *out = state.written;
    out->local_micros = hl_civil_to_micros(&state.time);
    return true;
}
