#include "human.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

cli_quantity cli_count(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    cli_quantity out = {0};
    char *at = out.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    return out;
}

cli_quantity cli_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1023.5; unit++)
        amount /= 1024;
    cli_quantity out;
    snprintf(out.text, sizeof out.text, "%.*f %s", unit > 0 && amount < 99.95, amount, units[unit]);
    return out;
}

cli_quantity cli_duration(double seconds)
{
    unsigned whole = (unsigned)lround(seconds);
    cli_quantity out;
    if (seconds < 0.9995)
        snprintf(out.text, sizeof out.text, "%.0f ms", seconds * 1000);
    else if (seconds < 59.95)
        snprintf(out.text, sizeof out.text, "%.1f s", seconds);
    else if (whole < 3600)
        snprintf(out.text, sizeof out.text, "%u min %u s", whole / 60, whole % 60);
    else
        snprintf(out.text, sizeof out.text, "%u h %u min", whole / 3600, whole / 60 % 60);
    return out;
}

double cli_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
