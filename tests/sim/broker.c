#include "broker.h"

#include "base/options.h"
#include "scheduler.h"
#include "seams.h"
#include "stream/checkpoint.h"

const char *const sim_topic_names[SIM_TOPICS] = {"a", "b"};
sim_changes sim_messages[SIM_STREAM_LANES];

enum {
    MOST_LENT = 4
};

typedef struct source {
    hl_source base;
    const sim_changes *lanes;
    hl_checkpoint checkpoint;
    size_t next[SIM_LANES_OF_TOPIC];
    size_t saved[SIM_LANES_OF_TOPIC];
    size_t most_lent; /* Only batches of several rounds are read while the last commit completes. */
    size_t lent_lane;
    size_t lent_count;
    hl_view lent[MOST_LENT];
} source;

static hl_status start(hl_source *base, hl_table *table, const hl_timeline *timeline, hl_error *err)
{
    source *self = (source *)base;
    hl_status status = hl_checkpoint_load(table, timeline, false, &self->checkpoint, err);
    self->checkpoint.main_topic = hl_text_copy(base->topics.items[0]);
    const hl_topic_offsets *stored = hl_offsets_find(&self->checkpoint.offsets, base->topics.items[0]);
    for (int lane = 0; lane < SIM_LANES_OF_TOPIC; lane++)
        self->next[lane] = self->saved[lane] = (size_t)HL_MAX(hl_topic_offset(stored, lane), 0);
    return status;
}

static hl_status peek(hl_source *base, size_t limit, int timeout_ms, hl_messages *out, hl_error *err)
{
    (void)timeout_ms;
    source *self = (source *)base;
    sim_sleep_us((int64_t)sim_below(20000));
    if (sim_current_process()->is_dead)
        return hl_fail(err, HL_IO, "the process is dead");
    if (!self->lent_count) {
        self->lent_lane = sim_below(SIM_LANES_OF_TOPIC);
        self->lent_count = 1 + sim_below(self->most_lent);
    }
    const sim_changes *lane = &self->lanes[self->lent_lane];
    size_t first = self->next[self->lent_lane];
    self->lent_count = HL_MIN(self->lent_count, lane->count - first);
    *out = (hl_messages){self->lent, HL_MIN(self->lent_count, limit)};
    for (size_t i = 0; i < out->count; i++)
        self->lent[i] = hl_view_of(lane->items[first + i].json);
    return HL_OK;
}

static hl_origin origin(const hl_source *base, size_t message)
{
    const source *self = (const source *)base;
    return (hl_origin){base->topics.items[0], (int32_t)self->lent_lane,
                       (int64_t)(self->next[self->lent_lane] + message), -1};
}

static void consume(hl_source *base, size_t count)
{
    source *self = (source *)base;
    self->next[self->lent_lane] += count;
    self->lent_count -= count;
}

static hl_source_state state(const hl_source *base)
{
    const source *self = (const source *)base;
    hl_source_state now = {.has_end = true};
    for (size_t lane = 0; lane < SIM_LANES_OF_TOPIC; lane++) {
        now.lag += self->lanes[lane].count - self->next[lane];
        now.has_moved |= self->next[lane] != self->saved[lane];
    }
    now.is_finished = now.lag == 0;
    return now;
}

static void save(hl_source *base, hl_properties *extra)
{
    source *self = (source *)base;
    hl_topic_offsets *topic = hl_offsets_topic(&self->checkpoint.offsets, base->topics.items[0]);
    for (int lane = 0; lane < SIM_LANES_OF_TOPIC; lane++) {
        bool is_early = sim.plant == SIM_PLANT_EARLY_OFFSETS && self->next[lane] < self->lanes[lane].count;
        hl_topic_set_offset(topic, lane, (int64_t)self->next[lane] + is_early);
    }
    hl_checkpoint_encode(&self->checkpoint, extra);
    memcpy(self->saved, self->next, sizeof self->saved);
}

static void confirm(hl_source *base)
{
    (void)base;
}

static void destroy(hl_source *base)
{
    hl_checkpoint_free(&((source *)base)->checkpoint);
    hl_names_free(&base->topics);
    free(base);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
hl_status __wrap_hl_kafka_source_open(const hl_options *options, const hl_runtime *runtime, const char *table_location,
                                      hl_source **out, hl_error *err)
{
    static const hl_source_ops ops = {start, peek, origin, consume, state, save, confirm, .destroy = destroy};
    (void)runtime;
    (void)table_location;
    (void)err;
    source *self = hl_new(source);
    self->base = (hl_source){&ops, .is_kafka = true};
    self->most_lent = sim_one_in(2) ? MOST_LENT : 1;
    self->lanes = &sim_messages[hl_options_is(options, "topic", sim_topic_names[0]) ? 0 : SIM_LANES_OF_TOPIC];
    hl_names_add(&self->base.topics, hl_options_get(options, "topic"));
    *out = &self->base;
    return HL_OK;
}
