#include "world.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/key_hash.h"
#include "disk.h"

#define START_MS INT64_C(1767225600000)

sim_world sim;

int64_t sim_wall_ms(void)
{
    return START_MS + sim.now_us / 1000 + sim.skew_ms;
}

void sim_trace(const char *format, ...)
{
    char line[2400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    sim.digest = sim.digest * 31 + hl_key_hash_of(hl_view_of(line)).low;
    if (sim.is_traced)
        fprintf(stderr, "%s\n", line);
}

void sim_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "FAILED: %s\n", sim.title);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    if (getenv("SIM_EXPORT"))
        sim_disk_export(getenv("SIM_EXPORT"));
    _exit(1);
}
