#ifndef HOODLET_OPTIONS_H
#define HOODLET_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#include "hoodlet/arrow.h"
#include "hoodlet/error.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Settings by name. Change it from one thread; any number of threads may then read it. */
typedef struct hl_options hl_options;

/* The caller owns the result. */
HL_PUBLIC hl_options *hl_options_new(void);

/* The caller owns the result. */
HL_PUBLIC hl_options *hl_options_copy(const hl_options *options);

/* Accepts NULL. */
HL_PUBLIC void hl_options_free(hl_options *options);

/* `key` is an option's name (a flag without its dashes) or one of its Hudi or Spark spellings. A later value replaces
 * an earlier one. A bad value, a refused key or a near miss of a real key is HL_BAD_OPTION; any other key that has no
 * effect is logged. */
HL_PUBLIC HL_MUST_USE hl_status hl_options_set(hl_options *options, const char *key, const char *value, hl_error *err);

/* Forgets the value of the option called `name`, if it has one. */
HL_PUBLIC void hl_options_unset(hl_options *options, const char *name);

/* Sets every entry of a Java properties file on the local disk. ${NAME} in a value stands for that environment
 * variable. */
HL_PUBLIC HL_MUST_USE hl_status hl_options_load(hl_options *options, const char *path, hl_error *err);

/* The same, but what has been set already stays, and the file's value for it is not even checked. */
HL_PUBLIC HL_MUST_USE hl_status hl_options_load_defaults(hl_options *options, const char *path, hl_error *err);

/* The value that was set under any spelling of the option called `name`, or NULL. Borrowed until the next change. */
HL_PUBLIC const char *hl_options_get(const hl_options *options, const char *name);

/* Makes every call that was or will be given `options` end soon, with HL_CANCELLED if it still had rows to read or
 * write. A commit is made whole or not at all. Any thread may call it, a signal handler too. SQL has hl_sql_cancel. */
HL_PUBLIC void hl_options_cancel(const hl_options *options);

/* Gets the rows of one commit before they are stored, on the thread of hl_ingest or hl_write. It takes `rows`, and
 * fills `out` with the rows to store, which may have other columns; it may simply move one to the other. The library
 * takes `out` unless it is left released, which stands for no rows. Anything but HL_OK, with `err` filled, ends the
 * run without that commit. After a crash or a conflict it gets the same messages again, perhaps in other batches. */
typedef hl_status (*hl_batch_function)(void *context, struct ArrowArrayStream *rows, struct ArrowArrayStream *out,
                                       hl_error *err);

HL_PUBLIC void hl_options_set_batch_function(hl_options *options, hl_batch_function function, void *context);

/* One row of the option table. Fields are only ever added at the end. */
typedef struct hl_option_info {
    const char *name;          /* A flag without its dashes, or, if it holds a dot, a key for `-o` alone. */
    const char *group;         /* The options that a command takes are listed by group. */
    const char *value_name;    /* For help texts; NULL for a switch, whose value is `true` or `false`. */
    const char *default_value; /* NULL if there is none. */
    const char *aliases;       /* Hudi's and Spark's keys for it, separated by spaces; may be NULL. */
    const char *help;
} hl_option_info;

/* The option table, row by row; NULL past its end. */
HL_PUBLIC const hl_option_info *hl_option_at(size_t index);

/* One row for each known key that holds `text`, which may be NULL: key, status (honoured, refused, ignored or
 * unneeded), flag and note. The caller releases `out`. */
HL_PUBLIC void hl_option_keys(const char *text, struct ArrowArrayStream *out);

#ifdef __cplusplus
}
#endif

#endif
