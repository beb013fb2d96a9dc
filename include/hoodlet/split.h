#ifndef HOODLET_SPLIT_H
#define HOODLET_SPLIT_H

/* One commit whose files are written by many processes, on any machines that reach the table. A driver begins it and
 * hands a plan to the parts; each writes files and returns a receipt; the driver commits the receipts. A part may be
 * tried any number of times, also at once or too late, since its files stay hidden unless their receipt is committed.
 *
 * Plans and receipts are opaque text, good for one release of the library. A plan holds the options, secrets too. */

#include "hoodlet/write.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The driver's side. Use it from one thread at a time. */
typedef struct hl_split hl_split;

/* A batch of a stream, which the table takes only once. */
typedef struct hl_split_batch {
    const char *query; /* Stays the same over restarts, and changes whenever ids start again. */
    const char *name;  /* Tells apart the writers of one table; may be NULL. */
    uint64_t id;
} hl_split_batch;

typedef enum hl_split_input {
    HL_SPLIT_ANY_ROWS = 0,    /* Divide the rows as you like, among any number of parts. */
    HL_SPLIT_ROUTED_ROWS = 1, /* Give each row to the part that hl_split_route names. */
    HL_SPLIT_NO_ROWS = 2,     /* A compaction: run every part. */
} hl_split_input;

/* Work for the parts. It is borrowed until the next call on its hl_split. Fields are only ever added at the end. */
typedef struct hl_split_step {
    const char *plan;
    hl_split_input input;
    size_t parts; /* They are numbered from 0. */
} hl_split_step;

/* Begins a commit of rows in `schema`, which it borrows, making the table if there is none. Other writers wait until
 * hl_split_commit. Takes the options of hl_write; those that cannot be obeyed from several processes are HL_BAD_OPTION.
 * With `dry-run` it checks only that, and `schema` may be NULL. `batch` may be NULL.
 * The caller frees *out, on failure too. *step is NULL in a dry run, and if the table has the batch already. */
HL_PUBLIC HL_MUST_USE hl_status hl_split_begin(const char *location, const hl_options *options,
                                               const struct ArrowSchema *schema, size_t parts,
                                               const hl_split_batch *batch, hl_split **out, const hl_split_step **step,
                                               hl_error *err);

/* The same for messages, in the format that the options name. Their columns are those of `schema` among the options,
 * or else the table's. Every message must go through hl_split_decode. */
HL_PUBLIC HL_MUST_USE hl_status hl_split_begin_messages(const char *location, const hl_options *options, size_t parts,
                                                        const hl_split_batch *batch, hl_split **out,
                                                        const hl_split_step **step, hl_error *err);

/* Anywhere. Takes `messages`, which have a binary or string column `value`; a null one is ignored. Kafka's `topic`,
 * `partition` (int32) and `offset` (int64), if they are there, name a bad message. `out` has rows to hand on, with all
 * their columns, to the next two functions. The caller releases it. */
HL_PUBLIC HL_MUST_USE hl_status hl_split_decode(const char *plan, struct ArrowArrayStream *messages,
                                                struct ArrowArrayStream *out, hl_error *err);

/* Anywhere. Takes `rows`. `out` has one int32 column, with the part of each row, and no batch of it spans two of
 * theirs. The caller releases it. */
HL_PUBLIC HL_MUST_USE hl_status hl_split_route(const char *plan, struct ArrowArrayStream *rows,
                                               struct ArrowArrayStream *out, hl_error *err);

/* Anywhere. Takes `rows`, which are all of this part's, or NULL for HL_SPLIT_NO_ROWS. HL_CONFLICT if the step is over.
 * The caller frees *receipt with free(). */
HL_PUBLIC HL_MUST_USE hl_status hl_split_write(const char *plan, size_t part, struct ArrowArrayStream *rows,
                                               char **receipt, hl_error *err);

/* Completes the step with a receipt from every part that had work; of two from one part, the first counts. `observer`,
 * which may be NULL, hears of the commit of the rows. *step is then a compaction that is due, to be run and committed
 * in the same way, or NULL once the table's other upkeep is done too. */
HL_PUBLIC HL_MUST_USE hl_status hl_split_commit(hl_split *split, const char *const *receipts, size_t count,
                                                const hl_write_observer *observer, const hl_split_step **step,
                                                hl_error *err);

/* Drops uncommitted rows; an unfinished compaction stays planned. Accepts NULL. */
HL_PUBLIC void hl_split_free(hl_split *split);

#ifdef __cplusplus
}
#endif

#endif
