/*   simulate histories FIRST_SEED COUNT [skipped-sync|early-offsets|eager-cleaner]
 *   simulate sweep 'table-version=9;type=mor' error|lost-reply|full-disk|crash|power-cut|no-memory STRIDE
 *
 * SIM_TRACE=1 prints every storage call. SIM_EXPORT=FOLDER leaves the files of a case that fails there. */

#include <inttypes.h>
#include <stdio.h>

#include "cases.h"
#include "hoodlet/log.h"

static void trace_log(void *context, hl_log_level level, const char *message)
{
    (void)context;
    (void)level;
    if (sim.is_traced)
        fprintf(stderr, "log: %s\n", message);
}

static size_t position_of(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    fprintf(stderr, "%s is unknown; see tests/sim/main.c\n", name);
    exit(2);
}

static size_t run_histories(uint64_t first, uint64_t count, const char *plant)
{
    static const char *const plants[] = {"", "skipped-sync", "early-offsets", "eager-cleaner"};
    sim.plant = (sim_plant)position_of(plant, plants, HL_COUNT(plants));
    size_t faults = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        snprintf(sim.title, sizeof sim.title, "simulate histories %" PRIu64 " 1 %s", seed, plant);
        faults += sim_run_history(seed);
    }
    return faults;
}

int main(int count, char **arguments)
{
    static const char *const modes[] = {"histories", "sweep"};
    bool is_sweep = position_of(count > 3 ? arguments[1] : "this use", modes, HL_COUNT(modes));
    const char *last = count > 4 ? arguments[4] : "";
    sim.is_traced = getenv("SIM_TRACE");
    hl_log_set_handler(trace_log, NULL);
    snprintf(sim.title, sizeof sim.title, "simulate sweep '%s' %s %s", arguments[2], arguments[3], last);
    size_t faults = is_sweep ? sim_sweep(arguments[2], (sim_way)position_of(arguments[3], sim_way_names, SIM_WAY_COUNT),
                                         strtoul(last, NULL, 10))
                             : run_histories(strtoul(arguments[2], NULL, 10), strtoul(arguments[3], NULL, 10), last);
    printf("%zu faults, digest %016" PRIx64 "\n", faults, sim.digest);
    return 0;
}
