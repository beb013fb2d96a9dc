#ifndef HL_TESTS_KEY_MODEL_H
#define HL_TESTS_KEY_MODEL_H

/* What a table may hold for one key, worked out with none of the writer's code. There can be several answers, because
 * a delete stops older updates only until it is merged into a base file. */

#include "base/buf.h"

enum {
    MODEL_MAX_COPIES = 3
};

typedef struct model_rules {
    bool is_ordered;
    bool is_partial;
    bool remembers_deletes;
    bool logs_ordered_deletes;
} model_rules;

typedef enum model_verb {
    MODEL_MERGE,     /* Obeys ordering. */
    MODEL_MERGE_NEW, /* The same, unless an earlier commit stored the key. */
    MODEL_FORCE,
    MODEL_APPEND,
} model_verb;

typedef struct model_row {
    int key;
    int partition;
    int order; /* Above 0. */
    int value; /* No two rows share one. */
    int note;  /* 0 is null. */
    int is_delete;
    int effect; /* An hl_row_effect. A delete that reaches everywhere has no order. */
} model_row;

/* All ints, so that two compare as bytes. */
typedef struct model_state {
    model_row copies[MODEL_MAX_COPIES]; /* Oldest first. */
    int count;
    int commit;         /* That wrote the row. */
    int tombstone;      /* The order of the delete that is in force, or 0. */
    int is_firm;        /* That delete is in a log which has not been merged. */
    int grave;          /* The greatest order of a remembered delete, or 0. */
    int is_used;        /* A row has been stored. */
    int may_have_ghost; /* An append did not look for a deleted copy that is still in a base file. */
} model_state;

/* The states that the key may be in. Free it with hl_vec_free. */
typedef HL_VEC(model_state) key_model;

key_model key_model_make(void);
void key_model_apply(key_model *key, const model_rules *rules, model_verb verb, const model_row *row, int commit);
void key_model_drop_partition(key_model *key, int partition);

/* Between commits: a delete may now be forgotten, unless it is firm and no base file that could hold it was made. */
void key_model_let_forget(key_model *key, bool may_be_merged);

/* Keeps the states that have these rows, in any order; false if there is none, and then nothing changes. */
bool key_model_observe(key_model *key, const model_row *rows, int count);

#endif
