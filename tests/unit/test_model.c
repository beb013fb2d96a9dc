/* Random operations on random kinds of table, against an in-memory map. MODEL_SEEDS=FIRST,COUNT runs other seeds, and
 * an argument such as "*spills*" chooses the tests. */

#include <stdio.h>

#include "base/options.h"
#include "services/service.h"
#include "services/services.h"
#include "support/model_table.h"

typedef enum operation {
    UPSERT,
    UPDATE,
    DELETE,
    INSERT_NEW,
    INSERT,
    BULK_INSERT,
    OVERWRITE,
    OVERWRITE_TABLE,
    DELETE_PARTITION,
} operation;

static const char *const operation_names[] = {
    "upsert",           "update",      "delete",           "insert",
    "insert",           "bulk_insert", "insert_overwrite", "insert_overwrite_table",
    "delete_partition",
};

typedef struct past_commit {
    hl_time instant;
    model_rows rows;
} past_commit;

typedef struct run {
    uint64_t random;
    hl_buf story; /* Told when a check fails. */
    hl_storage *storage;
    hl_runtime runtime;

    hl_options *options;
    model_rules rules;
    model_ordering ordering;
    hl_field schema;
    bool is_global;
    bool has_buckets;
    bool has_effects;   /* Some deletes are not flagged in a column. */
    bool runs_services; /* Otherwise compactions are planned and completed by hand. */
    int partitions;
    int keys;

    operation operation;
    hl_writer *writer;
    hl_services *services;
    hl_job *compaction;
    hl_job *clustering;
    bool has_clustering_run;

    key_model *models;
    int commit;
    int last_value;
    model_base_files base;
    HL_VEC(past_commit) history;
} run;

static int draw(run *self, int limit)
{
    self->random = self->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((self->random >> 33) % (uint64_t)limit);
}

#define draw_from(self, ...) \
    ((const char *[]){__VA_ARGS__}[draw((self), (int)HL_COUNT(((const char *[]){__VA_ARGS__})))])

static void expect_ok(run *self, hl_status status)
{
    if (status != HL_OK)
        fail_msg("%s\n%s", hl_buf_text(&self->story), test_err.message);
}

static void set(run *self, const char *name, const char *value)
{
    hl_buf_printf(&self->story, " --%s %s", name, value);
    expect_ok(self, hl_options_set(self->options, name, value, &test_err));
}

static void draw_merging(run *self)
{
    bool is_newest = hl_options_is(self->options, "table-version", "9");
    model_rules *rules = &self->rules;
    rules->is_ordered = draw(self, 5) > 0;
    self->ordering = draw(self, 2) ? ORDER_BY_LONG : (model_ordering)draw(self, ORDERING_COUNT);
    if (self->ordering == ORDER_BY_SEVERAL && !is_newest)
        self->ordering = ORDER_BY_STRING;
    rules->is_partial = draw(self, 4) == 0 && !self->is_global &&
                        !(rules->is_ordered && hl_options_is(self->options, "table-version", "5"));
    rules->remembers_deletes = rules->is_ordered && draw(self, 4) == 0;
    rules->logs_ordered_deletes =
        is_newest && hl_options_is(self->options, "type", "mor") && self->ordering <= ORDER_BY_SEVERAL;
    set(self, "order-by", self->ordering == ORDER_BY_SEVERAL ? "ts,tie" : "ts");
    set(self, "merge", rules->is_ordered ? "event-time" : "commit-time");
    set(self, "partial-updates", rules->is_partial ? "true" : "false");
    if (rules->remembers_deletes)
        set(self, "remember-deletes", "7d");
    hl_buf_printf(&self->story, " (ordering type %d)", self->ordering);
}

/* Small settings make every service due within a short run. */
static void draw_services(run *self)
{
    self->runs_services = draw(self, 3) == 0;
    if (!self->runs_services)
        return;
    set(self, "compact-every", draw_from(self, "2", "5"));
    set(self, draw_from(self, "retain-commits", "retain-commits", "retain-versions"), draw_from(self, "1", "2", "3"));
    set(self, "keep-min-commits", "4");
    set(self, "keep-max-commits", draw_from(self, "5", "7"));
}

/* With a sort and so small a size, a clustering makes several files. */
static void draw_clustering(run *self)
{
    set(self, "cluster-below", "1MiB");
    if (self->runs_services && draw(self, 2))
        set(self, "cluster-every", draw_from(self, "1", "3"));
    if (draw(self, 3))
        return;
    set(self, "sort-by", "id");
    set(self, "cluster-file-size", draw_from(self, "3KiB", "1MiB"));
}

static void draw_table(run *self)
{
    set(self, "key", "id");
    set(self, "type", draw_from(self, "cow", "mor", "mor", "mor"));
    set(self, "table-version", draw_from(self, "5", "6", "8", "9", "9", "9"));
    set(self, "index", draw_from(self, "simple", "bloom", "global_simple", "global_bloom", "bucket", "bucket"));
    self->is_global = hl_text_starts_with(hl_options_text(self->options, "index"), "global");
    if (hl_options_is(self->options, "index", "global_bloom") && !hl_options_is(self->options, "table-version", "5"))
        set(self, "index", "record");
    self->has_buckets = hl_options_is(self->options, "index", "bucket");
    if (self->has_buckets)
        set(self, "buckets", draw_from(self, "1", "2"));
    self->partitions = draw(self, 3) ? 2 + draw(self, MODEL_PARTITIONS - 1) : 1;
    if (self->partitions > 1)
        set(self, "partition-by", "part");
    set(self, "small-file-limit", draw_from(self, "0", "4MiB"));
    self->has_effects = draw(self, 2);
    draw_merging(self);
    draw_services(self);
    draw_clustering(self);
    self->schema = model_schema(self->ordering);
}

static key_model *model_of(const run *self, const model_row *row)
{
    return &self->models[(self->is_global ? 0 : row->partition) * self->keys + row->key];
}

static int model_count(const run *self)
{
    return self->keys * (self->is_global ? 1 : self->partitions);
}

static void fail_at_key(run *self, int number, const char *problem, int count)
{
    const key_model *model = &self->models[number];
    for (size_t i = 0; i < model->count; i++)
        hl_buf_printf(&self->story, "\nmay be: %d rows, the first with value %d and note %d; tombstone %d",
                      model->items[i].count, model->items[i].copies[0].value, model->items[i].copies[0].note,
                      model->items[i].tombstone);
    fprintf(stderr, "%s\n", hl_buf_text(&self->story));
    fail_msg("key %d/%d: %s (%d rows)", number / self->keys, number % self->keys, problem, count);
}

static void check_snapshot(run *self, model_rows *rows)
{
    model_state *seen = hl_alloc((size_t)model_count(self), sizeof *seen);
    expect_ok(self, model_read(self->storage, &self->runtime, NULL, rows));
    for (size_t i = 0; i < rows->count; i++) {
        model_state *state = &seen[model_of(self, &rows->items[i]) - self->models];
        HL_ASSERT(state->count < MODEL_MAX_COPIES);
        state->copies[state->count++] = rows->items[i];
    }
    for (int i = 0; i < model_count(self); i++) {
        if (key_model_observe(&self->models[i], seen[i].copies, seen[i].count))
            continue;
        hl_buf_printf(&self->story, "\nfound: value %d and note %d", seen[i].copies[0].value, seen[i].copies[0].note);
        fail_at_key(self, i, "the table holds what the model does not allow", seen[i].count);
    }
    free(seen);
}

/* Java's simple and bloom indexes look in base files alone, and write a key wherever they find it. */
static void check_base_files(run *self)
{
    int *counts = hl_alloc((size_t)model_count(self), sizeof *counts);
    for (size_t i = 0; i < self->base.rows.count; i++)
        counts[model_of(self, &self->base.rows.items[i]) - self->models]++;
    for (int i = 0; i < model_count(self); i++) {
        const model_state *state = &self->models[i].items[0];
        if (counts[i] < state->count || (state->count && counts[i] > state->count && !state->may_have_ghost))
            fail_at_key(self, i, "base files do not hold a live key exactly once", counts[i]);
    }
    free(counts);
}

/* File versions promise only the present. */
static bool is_retained(const run *self, const hl_time *commit)
{
    const hl_timeline *timeline = hl_writer_timeline(self->writer);
    const bool counts_commits = hl_options_get(self->options, "retain-commits") != NULL;
    int64_t later = 0;
    for (size_t i = 0; i < timeline->count; i++)
        later +=
            hl_instant_is_completed_write(&timeline->items[i]) && hl_time_compare(&timeline->items[i].time, commit) > 0;
    return !self->runs_services || later < (counts_commits ? hl_options_number(self->options, "retain-commits") : 1);
}

/* A commit that is not retained may be refused, but never read wrongly. */
static void check_the_past(run *self)
{
    const past_commit *past = &self->history.items[draw(self, (int)self->history.count)];
    model_rows rows = {0};
    hl_buf_printf(&self->story, " [as of %d]", (int)(past - self->history.items) + 1);
    hl_status status = model_read(self->storage, &self->runtime, &past->instant, &rows);
    if (status == HL_NOT_FOUND && !is_retained(self, &past->instant)) {
        hl_vec_free(&rows);
        return;
    }
    expect_ok(self, status);
    if (rows.count != past->rows.count ||
        (rows.count && memcmp(rows.items, past->rows.items, rows.count * sizeof *rows.items) != 0)) {
        fprintf(stderr, "%s\n", hl_buf_text(&self->story));
        fail_msg("the table as of %s is not what it was then", past->instant.text);
    }
    hl_vec_free(&rows);
}

/* After every step. `commit` is NULL if it wrote no rows. */
static void check(run *self, const hl_time *commit)
{
    model_rows rows = {0};
    check_snapshot(self, &rows);
    if (commit)
        hl_vec_push(&self->history, (past_commit){*commit, rows});
    else
        hl_vec_free(&rows);
    check_the_past(self);

    model_base_files before = self->base;
    self->base = model_read_base_files(self->storage, &self->schema);
    hl_vec_free(&before.rows);
    if (!self->has_buckets)
        check_base_files(self);
    for (int i = 0; i < model_count(self); i++) {
        bool has_new_base = false;
        for (int partition = 0; partition < self->partitions; partition++)
            has_new_base |= (self->is_global || partition == i / self->keys) &&
                            hl_time_compare(&before.newest[partition], &self->base.newest[partition]) != 0;
        key_model_let_forget(&self->models[i], has_new_base);
    }
}

/* Whatever is running is abandoned, as in a crash. */
static void close_writer(run *self)
{
    hl_job_free(self->compaction);
    hl_job_free(self->clustering);
    self->clustering = NULL;
    hl_services_free(self->services);
    hl_writer_free(self->writer);
    self->compaction = NULL;
}

static void open_writer(run *self, operation chosen)
{
    /* Once there is a table, it remembers the rest. */
    hl_options *options = self->commit && draw(self, 2) ? hl_options_new() : hl_options_copy(self->options);
    self->operation = chosen;
    hl_buf_printf(&self->story, "\nopen for %s%s", operation_names[chosen], chosen == INSERT_NEW ? " of new keys" : "");
    expect_ok(self, hl_options_set(options, "op", operation_names[chosen], &test_err));
    expect_ok(self, hl_options_set(options, "drop-duplicates", chosen == INSERT_NEW ? "true" : "false", &test_err));
    expect_ok(self, hl_writer_open(self->storage, options, &self->runtime, &self->writer, &test_err));
    expect_ok(self, hl_writer_set_schema(self->writer, &self->schema, &test_err));
    self->services = hl_services_new(self->writer);
    hl_options_free(options);
}

static void complete_compaction(run *self)
{
    hl_buf_append_text(&self->story, "\ncomplete the compaction");
    expect_ok(self, self->compaction->run(self->compaction, &test_err));
    expect_ok(self, self->compaction->complete(self->compaction, &test_err));
    hl_job_free(self->compaction);
    self->compaction = NULL;
}

static void look_after(run *self, bool must_finish)
{
    if (self->runs_services) {
        bool finishes = must_finish || draw(self, 2);
        hl_buf_append_text(&self->story, finishes ? "\nfinish services" : "\nstep services");
        expect_ok(self, (finishes ? hl_services_finish : hl_services_step)(self->services, &test_err));
    } else if (self->compaction) {
        complete_compaction(self);
    } else {
        hl_buf_append_text(&self->story, "\nbegin a compaction");
        const hl_service_request request = {.writer = self->writer, .is_by_hand = true};
        expect_ok(self, hl_compaction_service.plan(&request, &self->compaction, &test_err));
        if (self->compaction && (must_finish || draw(self, 4) == 0))
            complete_compaction(self);
    }
    check(self, NULL);
}

/* Commits and restarts may come between any two of its stages. */
static void advance_clustering(run *self)
{
    const hl_service_request request = {.writer = self->writer, .is_by_hand = true};
    if (!self->clustering) {
        hl_buf_append_text(&self->story, "\nplan a clustering");
        expect_ok(self, hl_clustering_service.plan(&request, &self->clustering, &test_err));
        self->has_clustering_run = false;
    } else if (!self->has_clustering_run) {
        hl_buf_append_text(&self->story, "\nrun the clustering");
        expect_ok(self, self->clustering->run(self->clustering, &test_err));
        self->has_clustering_run = true;
    } else {
        hl_buf_append_text(&self->story, "\ncomplete the clustering");
        expect_ok(self, self->clustering->complete(self->clustering, &test_err));
        hl_job_free(self->clustering);
        self->clustering = NULL;
        check(self, NULL);
    }
}

static void cluster(run *self)
{
    do
        advance_clustering(self);
    while (self->clustering && draw(self, 4));
}

static void restart(run *self)
{
    static const operation choices[] = {UPSERT, UPSERT,      UPSERT,    UPSERT,          UPSERT,          UPSERT,
                                        UPSERT, UPSERT,      UPDATE,    DELETE,          DELETE,          INSERT_NEW,
                                        INSERT, BULK_INSERT, OVERWRITE, OVERWRITE_TABLE, DELETE_PARTITION};
    operation chosen = choices[draw(self, HL_COUNT(choices))];
    if (chosen == DELETE_PARTITION && self->partitions == 1)
        chosen = UPSERT;
    /* Files cannot be replaced under a pending service. */
    while (chosen >= OVERWRITE && self->base.is_compacting)
        look_after(self, true);
    close_writer(self);
    open_writer(self, chosen);
}

static model_verb verb_of(const run *self)
{
    bool logs_inserts = self->has_buckets && hl_options_is(self->options, "type", "mor") && self->operation < OVERWRITE;
    if (self->operation == UPDATE || self->operation == DELETE)
        return MODEL_FORCE;
    if (self->operation == INSERT_NEW)
        return MODEL_MERGE_NEW;
    return self->operation == UPSERT || logs_inserts ? MODEL_MERGE : MODEL_APPEND;
}

/* Steers clear of the cases in which Hudi's own answer depends on when logs are merged. False if the row must not be
 * stored. */
static bool tame(const run *self, model_row *row)
{
    const key_model *model = model_of(self, row);
    for (size_t i = 0; i < model->count; i++)
        if (self->has_buckets && self->base.is_compacting)
            row->order = HL_MAX(row->order, model->items[i].tombstone);
    for (size_t i = 0; i < model->count; i++) {
        const model_row *stored = &model->items[i].copies[0];
        if (self->rules.is_partial && stored->note && row->order < stored->order)
            row->note = 0;
    }
    int max_copies = self->has_buckets || self->rules.is_partial ? 1 : MODEL_MAX_COPIES;
    return verb_of(self) != MODEL_APPEND || model->items[0].count < max_copies;
}

static void apply_to_model(run *self, model_row *row)
{
    if (row->effect != HL_EFFECT_DELETE_EVERYWHERE) {
        key_model_apply(model_of(self, row), &self->rules, verb_of(self), row, self->commit);
        return;
    }
    row->order = 0;
    for (int i = row->key; i < model_count(self); i += self->keys)
        key_model_apply(&self->models[i], &self->rules, MODEL_FORCE, row, self->commit);
}

static void draw_rows(run *self, bool *is_replaced, model_rows *out)
{
    for (int left = 1 + draw(self, self->operation == UPSERT ? self->keys * 3 / 2 : self->keys / 2); left > 0; left--) {
        model_row row = {.key = draw(self, self->keys), .value = ++self->last_value};
        row.partition = self->operation > BULK_INSERT ? self->commit % self->partitions : draw(self, self->partitions);
        row.order = self->commit + 20 + draw(self, 8);
        row.note = draw(self, 2) * row.value;
        row.is_delete = self->operation == DELETE || self->operation == DELETE_PARTITION || draw(self, 4) == 0;
        for (int partition = 0; self->operation >= OVERWRITE && partition < self->partitions; partition++) {
            if (is_replaced[partition] || (partition != row.partition && self->operation != OVERWRITE_TABLE))
                continue;
            is_replaced[partition] = true;
            for (int i = 0; i < model_count(self); i++)
                key_model_drop_partition(&self->models[i], partition);
        }
        /* An append leaves a delete out, yet its partition is still replaced. */
        row.is_delete |= !tame(self, &row);
        if (row.is_delete && self->operation == UPSERT && self->has_effects && draw(self, self->keys) == 0)
            row.effect = draw(self, 2) ? HL_EFFECT_DELETE : HL_EFFECT_DELETE_EVERYWHERE;
        apply_to_model(self, &row);
        hl_vec_push(out, row);
        if (self->keys < 100)
            hl_buf_printf(&self->story, " %s%d/%d@%d=%d%s",
                          row.effect      ? "--"
                          : row.is_delete ? "-"
                                          : "",
                          row.partition, row.key, row.order, row.value, row.note ? "n" : "");
    }
}

/* Returns how many. */
static size_t add_rows(run *self)
{
    bool is_replaced[MODEL_PARTITIONS] = {false};
    model_rows rows = {0};
    hl_row_keys *keys = hl_row_keys_new();
    hl_buf_printf(&self->story, "\ncommit %d:", ++self->commit);
    draw_rows(self, is_replaced, &rows);
    for (size_t done = 0, count; done < rows.count; done += count) {
        count = 1 + (size_t)draw(self, (int)(rows.count - done));
        hl_batch batch = model_batch(&self->schema, self->ordering, rows.items + done, count);
        uint8_t *effects = hl_alloc(count, 1);
        for (size_t i = 0; i < count; i++)
            effects[i] = (uint8_t)rows.items[done + i].effect;
        expect_ok(self, hl_writer_prepare_changes(self->writer, &batch, effects, NULL, keys, &test_err));
        free(effects);
        expect_ok(self, hl_writer_add(self->writer, &batch, keys, NULL, &test_err));
        hl_column_free(&batch);
    }
    size_t added = rows.count;
    hl_row_keys_free(keys);
    hl_vec_free(&rows);
    return added;
}

/* As under a backlog, the rows of a second commit may come before the first has completed. */
static void write_commit(run *self)
{
    hl_commit_summary summary;
    size_t count = add_rows(self);
    if (draw(self, 3) == 0) {
        hl_buf_append_text(&self->story, "\nseal");
        expect_ok(self, hl_writer_seal(self->writer, NULL, &test_err));
        for (int i = 0; i < model_count(self); i++)
            key_model_let_forget(&self->models[i], true);
        size_t next_count = add_rows(self);
        expect_ok(self, hl_writer_complete(self->writer, &summary, &test_err));
        assert_int_equal(summary.applied + summary.stale, count);
        count = next_count;
    }
    expect_ok(self, hl_writer_commit(self->writer, NULL, &summary, &test_err));
    assert_int_equal(summary.applied + summary.stale, count);
    check(self, &summary.instant);
}

static void free_run(run *self)
{
    close_writer(self);
    for (int i = 0; i < model_count(self); i++)
        hl_vec_free(&self->models[i]);
    free(self->models);
    for (size_t i = 0; i < self->history.count; i++)
        hl_vec_free(&self->history.items[i].rows);
    hl_vec_free(&self->history);
    hl_vec_free(&self->base.rows);
    hl_field_free(&self->schema);
    hl_options_free(self->options);
    hl_runtime_free(&self->runtime);
    hl_buf_free(&self->story);
    assert_ok(self->storage->ops->remove_tree(self->storage, "", &test_err));
}

static void play(hl_storage *storage, long seed, int keys, size_t memory_bytes, int steps)
{
    run self = {.random = (uint64_t)seed * UINT64_C(0x9e3779b97f4a7c15), .storage = storage, .keys = keys};
    self.options = hl_options_new();
    hl_runtime_init(&self.runtime, self.options);
    self.runtime.memory_bytes = memory_bytes;
    hl_buf_printf(&self.story, "seed %ld:", seed);
    draw_table(&self);
    self.models = hl_alloc((size_t)model_count(&self), sizeof *self.models);
    for (int i = 0; i < model_count(&self); i++)
        self.models[i] = key_model_make();

    open_writer(&self, UPSERT);
    write_commit(&self);
    for (int step = 0; step < steps; step++) {
        if (draw(&self, self.operation == UPSERT ? 4 : 1) == 0 && draw(&self, 5))
            restart(&self);
        write_commit(&self);
        if (draw(&self, self.runs_services ? 2 : 4) == 0)
            look_after(&self, false);
        if (!self.runs_services && !self.has_buckets && draw(&self, 4) == 0)
            cluster(&self);
    }
    free_run(&self);
}

static void play_seeds(hl_storage *storage, long count, int keys, size_t memory_bytes, int steps)
{
    long first = 1;
    char *given = getenv("MODEL_SEEDS");
    if (given) {
        first = strtol(given, &given, 10);
        count = *given ? strtol(given + 1, NULL, 10) : 1;
    }
    for (long seed = first; seed < first + count; seed++)
        play(storage, seed, keys, memory_bytes, steps);
}

static void a_few_keys_that_change_often_match_the_model(void **state)
{
    play_seeds(*state, 20, 4, 512 * HL_MIB, 20);
}

/* Pending rows spill, and the key directory holds 48 keys before it does. */
static void a_key_directory_that_spills_matches_the_model(void **state)
{
    play_seeds(*state, 2, 120, 8 * HL_KIB, 12);
}

/* A pass settles about a thousand changes. */
static void merges_that_take_several_passes_match_the_model(void **state)
{
    play_seeds(*state, 1, 3000, 256 * HL_KIB, 6);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        storage_test(a_few_keys_that_change_often_match_the_model),
        storage_test(a_key_directory_that_spills_matches_the_model),
        storage_test(merges_that_take_several_passes_match_the_model),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
