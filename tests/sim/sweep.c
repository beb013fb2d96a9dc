#include <stdio.h>

#include "cases.h"
#include "checks.h"
#include "disk.h"

/* The world between two steps. */
typedef struct moment {
    sim_world world;
    sim_disk disk;
    sim_oracle oracle;
} moment;

typedef struct sweep {
    sim_generator generator;
    sim_way way;
    size_t stride;
    size_t steps;
    size_t faults;
    size_t skipped; /* Since the last fault, so that a stride does not begin afresh with each step. */
} sweep;

static void go_to(const moment *then)
{
    sim = then->world;
    oracle = then->oracle;
    sim_disk_free(&disk);
    disk = sim_disk_copy(&then->disk);
}

/* What a user does next: the same again, unless the table shows that the write is there. Then any writer tidies up. */
static sim_actor restart_of(const sim_actor *failed, const sim_actor *step)
{
    return failed->task == SIM_WRITE && failed->has_committed
               ? (sim_actor){.task = SIM_INGEST, .operation = "upsert", .settings = step->settings}
               : *step;
}

static void meet_and_recover(const sim_actor *step, sim_fault fault, const sim_rows *wanted)
{
    sim_actor tried = *step;
    tried.process.fault = fault;
    sim_run(&tried, 1);
    if (!tried.process.has_met_fault && fault.way != SIM_FULL_DISK)
        sim_fail("the step does not run as it did before");
    sim_check_present();

    sim_actor restart = restart_of(&tried, step);
    if (tried.process.is_dead && sim_one_in(2)) {
        tried = restart;
        tried.process.fault = (sim_fault){sim_one_in(2) ? SIM_CRASH : SIM_POWER_CUT, 1 + sim_below(12)};
        sim_run(&tried, 1);
        sim_check_present();
        restart = restart_of(&tried, &restart);
    }
    sim_run(&restart, 1);
    if (memcmp(&sim_oracle_present()->rows, wanted, sizeof *wanted) != 0)
        sim_fail("a restart ends with other rows than a run without faults: %s", restart.err.message);
    sim_check_all();
}

static void take_step(sweep *self, sim_actor step)
{
    static moment before;
    before = (moment){sim, sim_disk_copy(&disk), oracle};
    self->steps++;
    sim_actor whole = step;
    sim_run(&whole, 1);
    const sim_rows wanted = sim_oracle_present()->rows;
    for (size_t at = 1; at <= sim_counts_of_way(&whole.process.counts, self->way); at++) {
        if (++self->skipped < self->stride)
            continue;
        self->skipped = 0;
        self->faults++;
        go_to(&before);
        size_t used = strlen(sim.title);
        snprintf(sim.title + used, sizeof sim.title - used, "; step %zu, fault %zu", self->steps, at);
        sim_trace("%s", sim.title);
        meet_and_recover(&step, (sim_fault){self->way, at}, &wanted);
    }
    go_to(&before);
    sim_disk_free(&before.disk);
    sim_must(step);
}

#define BY_HAND "services=false"

static void ingest(sweep *self, const char *operation, size_t count, const char *settings)
{
    sim_produce(&self->generator, 0, operation, count);
    take_step(self, (sim_actor){.task = SIM_INGEST, .operation = operation, .settings = settings});
}

static void write_batch(sweep *self, const char *operation, size_t count)
{
    sim_actor step = sim_write_of(&self->generator, SIM_STREAM_LANES, operation, count);
    step.settings = BY_HAND;
    take_step(self, step);
}

static void serve(sweep *self, hl_upkeep_service service)
{
    take_step(self, (sim_actor){.task = SIM_UPKEEP, .service = service});
}

static hl_time newest(void)
{
    return oracle.commits[oracle.commit_count - 1].time;
}

size_t sim_sweep(const char *settings, sim_way way, size_t stride)
{
    sweep self = {{.moves_keys = strstr(settings, "index=record") != NULL}, way, stride};
    sim_reset(1, 2, settings);
    ingest(&self, "upsert", 8, BY_HAND);
    write_batch(&self, "upsert", 8);
    write_batch(&self, "delete", 2);
    serve(&self, HL_UPKEEP_COMPACT);
    write_batch(&self, "bulk_insert", 2);
    if (!strstr(settings, "index=bucket"))
        serve(&self, HL_UPKEEP_CLUSTER);
    serve(&self, HL_UPKEEP_CLEAN);
    serve(&self, HL_UPKEEP_ARCHIVE);

    const hl_time saved = newest();
    take_step(&self, (sim_actor){.task = SIM_SAVEPOINT, .instant = saved});
    ingest(&self, "insert", 2, BY_HAND);
    write_batch(&self, "insert_overwrite", 1);
    write_batch(&self, "upsert", 3);
    take_step(&self, (sim_actor){.task = SIM_ROLLBACK, .instant = newest()});
    take_step(&self, (sim_actor){.task = SIM_RESTORE, .instant = saved});
    take_step(&self, (sim_actor){.task = SIM_DELETE_SAVEPOINT, .instant = saved});

    ingest(&self, "upsert", 4, "max-offsets-per-trigger=3;compact-every=1");
    write_batch(&self, "delete_partition", 1);
    write_batch(&self, "insert_overwrite_table", 2);
    /* A stream would begin again after it, so a restart must not be one. */
    sim_reset_topics();
    sim_actor overwrite = sim_write_of(&self.generator, SIM_STREAM_LANES, "insert", 1);
    overwrite.overwrites = true;
    take_step(&self, overwrite);
    ingest(&self, "upsert", 1, BY_HAND);
    return self.faults;
}
