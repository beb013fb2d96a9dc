#include "base/calendar.h"

/* Years are counted from March here, which puts the leap day last; the calendar repeats every 400 years. */
enum {
    DAYS_PER_ERA = 146097,
    DAYS_BEFORE_1970 = 719468,
};

hl_civil_time hl_civil_from_days(int64_t days_since_1970)
{
    int64_t days = days_since_1970 + DAYS_BEFORE_1970;
    int64_t era = hl_floor_div(days, DAYS_PER_ERA);
    int day_of_era = (int)(days - era * DAYS_PER_ERA);
    int year_of_era = (day_of_era - day_of_era / 1460 + day_of_era / 36524 - day_of_era / 146096) / 365;
    int day_of_year = day_of_era - (365 * year_of_era + year_of_era / 4 - year_of_era / 100);
    int month = (5 * day_of_year + 2) / 153;
    return (hl_civil_time){
        .year = (int)(era * 400) + year_of_era + (month >= 10),
        .month = month < 10 ? month + 3 : month - 9,
        .day = day_of_year - (153 * month + 2) / 5 + 1,
    };
}

hl_civil_time hl_civil_from_micros(int64_t micros_since_1970)
{
    hl_civil_time time = hl_civil_from_days(hl_floor_div(micros_since_1970, HL_MICROS_PER_DAY));
    int64_t within_day = (micros_since_1970 % HL_MICROS_PER_DAY + HL_MICROS_PER_DAY) % HL_MICROS_PER_DAY;
    int seconds = (int)(within_day / HL_MICROS_PER_SECOND);
    time.hour = seconds / 3600;
    time.minute = seconds / 60 % 60;
    time.second = seconds % 60;
    time.micros = (int)(within_day % HL_MICROS_PER_SECOND);
    return time;
}

bool hl_civil_is_valid(const hl_civil_time *time)
{
    static const int month_days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool is_leap = time->year % 4 == 0 && (time->year % 100 != 0 || time->year % 400 == 0);
    return time->month >= 1 && time->month <= 12 && time->day >= 1 &&
           time->day <= month_days[time->month - 1] + (time->month == 2 && is_leap) && time->hour >= 0 &&
           time->hour < 24 && time->minute >= 0 && time->minute < 60 && time->second >= 0 && time->second < 60;
}

int64_t hl_civil_to_days(const hl_civil_time *time)
{
    int year = time->year - (time->month <= 2);
    int64_t era = hl_floor_div(year, 400);
    int year_of_era = (int)(year - era * 400);
    int day_of_year = (153 * ((time->month + 9) % 12) + 2) / 5 + time->day - 1;
    int day_of_era = year_of_era * 365 + year_of_era / 4 - year_of_era / 100 + day_of_year;
    return era * DAYS_PER_ERA + day_of_era - DAYS_BEFORE_1970;
}

int64_t hl_civil_to_micros(const hl_civil_time *time)
{
    int seconds = time->hour * 3600 + time->minute * 60 + time->second;
    return hl_civil_to_days(time) * HL_MICROS_PER_DAY + seconds * HL_MICROS_PER_SECOND + time->micros;
}
