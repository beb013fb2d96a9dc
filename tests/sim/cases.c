#include "cases.h"

#include "actors.h"
#include "broker.h"
#include "disk.h"

void sim_reset_topics(void)
{
    for (size_t lane = 0; lane < SIM_STREAM_LANES; lane++)
        sim_messages[lane].count = 0;
    memset(oracle.letters, 0, sizeof oracle.letters);
    sim_disk_remove(SIM_LETTERS, false);
    sim_disk_sync(SIM_LETTERS);
}

void sim_reset(uint64_t seed, size_t retained_commits, const char *settings)
{
    sim.random = (hl_random){seed};
    sim.now_us = sim.skew_ms = 0;
    sim_disk_free(&disk);
    oracle = (sim_oracle){0};
    sim_reset_topics();
    sim_retained_commits = retained_commits;
    sim_table_settings.size = 0;
    hl_buf_printf(&sim_table_settings,
                  "schema=id string, ts long, v int, part string, _hoodie_is_deleted boolean;key=id;order-by=ts;"
                  "partition-by=part;threads=2;retain-commits=%zu;keep-min-commits=%zu;keep-max-commits=%zu;"
                  "hoodie.metadata.compact.max.delta.commits=3;hoodie.metadata.record.index.min.filegroup.count=2;%s",
                  retained_commits, retained_commits + 1, retained_commits + 2, settings);
    sim_trace("%s", hl_buf_text(&sim_table_settings));
}

void sim_produce(sim_generator *generator, size_t topic, const char *operation, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t lane = topic * SIM_LANES_OF_TOPIC + sim_below(SIM_LANES_OF_TOPIC);
        sim_change message = sim_one_in(8) ? sim_bad_message() : sim_draw_change(generator, lane, operation);
        sim_trace("lane %zu, offset %zu: %s", lane, sim_messages[lane].count, message.json);
        hl_vec_push(&sim_messages[lane], message);
    }
}
