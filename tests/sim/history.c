#include "base/text.h"
#include "broker.h"
#include "cases.h"
#include "checks.h"

enum {
    ROUNDS = 6,
    MOST_ACTORS = 6,
    MINUTE_MS = 60000,
};

#define ANY_OF(choices) (choices)[sim_below(HL_COUNT(choices))]

typedef struct history {
    sim_generator generator;
    bool has_buckets;
    const char *stream_operations[SIM_TOPICS];
    sim_actor actors[MOST_ACTORS];
    size_t actor_count;
} history;

static void begin(history *self, uint64_t seed)
{
    static const int versions[] = {5, 6, 8, 9, 9};
    static const char *const indexes[] = {"simple", "simple", "bloom", "bucket;buckets=2", "global_simple", "record"};
    static const char *const operations[] = {"upsert", "upsert", "upsert", "insert", "bulk_insert"};
    sim.random = (hl_random){~seed};
    int version = ANY_OF(versions);
    size_t index = sim_below(HL_COUNT(indexes) - (version == 5));
    self->has_buckets = index == 3;
    self->generator = (sim_generator){.moves_keys = index > 3, .evolves = sim_one_in(5)};
    for (size_t topic = 0; topic < SIM_TOPICS; topic++)
        self->stream_operations[topic] = ANY_OF(operations);

    hl_buf settings = {0};
    hl_buf_printf(&settings, "table-version=%d;index=%s;threads=%zu;", version, indexes[index], 1 + sim_below(3));
    hl_buf_printf(&settings, "max-offsets-per-trigger=%zu;", 3 + sim_below(6));
    if (!sim_one_in(3))
        hl_buf_printf(&settings, "type=mor;compact-every=%zu;", 1 + sim_below(4));
    if (!self->has_buckets && sim_one_in(3))
        hl_buf_printf(&settings, "small-file-limit=0;cluster-every=%zu;", 2 + sim_below(3));
    hl_buf_append_text(&settings, sim_one_in(4) ? "hoodie.metadata.enable=true;" : "");
    hl_buf_append_text(&settings, sim_one_in(4) ? "remember-deletes=30d;" : "");
    hl_buf_append_text(&settings, sim_one_in(8) ? "hoodie.write.concurrency.mode=optimistic;" : "");
    hl_buf_append_text(&settings, self->generator.evolves ? "evolve=true;" : "");
    sim_reset(seed, 1 + sim_below(3), hl_buf_text(&settings));
    hl_buf_free(&settings);
}

static sim_actor stream_of(const history *self, size_t topic)
{
    return (sim_actor){.task = SIM_INGEST, .topic = topic, .operation = self->stream_operations[topic]};
}

static void add(history *self, sim_actor actor)
{
    actor.process.stalls_one_in = sim_one_in(2) ? 40 : 0;
    if (actor.task != SIM_READ && sim_one_in(3)) {
        actor.process.fault.way = (sim_way)(SIM_ERROR + sim_below(SIM_POWER_CUT));
        actor.process.fault.at = 1 + sim_below(actor.process.fault.way == SIM_ERROR ? 150 : 50);
    }
    self->actors[self->actor_count++] = actor;
}

static hl_time recent_commit(void)
{
    return oracle.commits[oracle.commit_count - 1 - sim_below(HL_MIN(oracle.commit_count, 3))].time;
}

static sim_actor draw_upkeep(const history *self)
{
    sim_actor actor = {.task = SIM_UPKEEP, .service = (hl_upkeep_service)sim_below(self->has_buckets ? 3 : 4)};
    if (!oracle.commit_count || !sim_one_in(3))
        return actor;
    actor = (sim_actor){.task = SIM_SAVEPOINT, .instant = recent_commit()};
    for (size_t i = 0; i < oracle.commit_count; i++)
        if (oracle.commits[i].is_saved)
            actor = (sim_actor){.task = SIM_DELETE_SAVEPOINT, .instant = oracle.commits[i].time};
    return actor;
}

static void cast_round(history *self)
{
    static const char *const operations[] = {
        "upsert",           "upsert",           "upsert",      "insert", "delete",
        "insert_overwrite", "delete_partition", "bulk_insert", "upsert", "insert_overwrite_table"};
    self->actor_count = 0;
    if (sim_one_in(2))
        add(self, (sim_actor){.task = SIM_READ});
    if (oracle.commit_count > 1 && sim_one_in(8)) {
        add(self, (sim_actor){.task = sim_one_in(2) ? SIM_ROLLBACK : SIM_RESTORE, .instant = recent_commit()});
        return;
    }
    for (size_t topic = 0; topic < SIM_TOPICS; topic++) {
        sim_actor stream = stream_of(self, topic);
        stream.stops_early = sim_one_in(6);
        if (topic ? !sim_one_in(4) : sim_one_in(4))
            continue;
        sim_produce(&self->generator, topic, stream.operation, 1 + sim_below(10));
        add(self, stream);
    }
    for (size_t lane = SIM_STREAM_LANES; lane < SIM_LANES; lane++) {
        const char *operation = ANY_OF(operations);
        if (sim_one_in(5))
            add(self, sim_write_of(&self->generator, lane, operation, 1 + sim_below(4)));
    }
    if (sim_one_in(3))
        add(self, draw_upkeep(self));
}

/* Writers finish all else that is interrupted. */
static void repeat_if_left_to_user(const sim_actor *failed)
{
    sim_actor again = {.task = failed->task, .instant = failed->instant};
    if (failed->status != HL_OK && (failed->task == SIM_SAVEPOINT || failed->task == SIM_DELETE_SAVEPOINT))
        sim_run(&again, 1);
}

size_t sim_run_history(uint64_t seed)
{
    static history self;
    size_t faults = 0;
    begin(&self, seed);
    for (size_t round = 0; round < ROUNDS; round++) {
        cast_round(&self);
        sim_run(self.actors, self.actor_count);
        sim_check_present();
        for (size_t i = 0; i < self.actor_count; i++) {
            faults += self.actors[i].process.has_met_fault;
            repeat_if_left_to_user(&self.actors[i]);
        }
        if (sim_one_in(4))
            sim.skew_ms += (int64_t)sim_below(20 * MINUTE_MS) - 10 * MINUTE_MS;
    }
    for (size_t topic = 0; topic < SIM_TOPICS; topic++)
        sim_must(stream_of(&self, topic));
    for (size_t lane = 0; lane < SIM_STREAM_LANES; lane++)
        if (sim_oracle_present()->offsets[lane] != sim_messages[lane].count)
            sim_fail("a stream has ended before its messages");
    sim_check_all();
    return faults;
}
