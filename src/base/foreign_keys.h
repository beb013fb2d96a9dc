#ifndef HL_BASE_FOREIGN_KEYS_H
#define HL_BASE_FOREIGN_KEYS_H

/* What becomes of the keys of Hudi and Spark jobs that are not in the option table. That table always wins. */

#include <stdbool.h>

typedef enum hl_key_verdict {
    HL_KEY_REFUSED,  /* It would change the result: an error, unless its value is harmless. */
    HL_KEY_IGNORED,  /* The rows are the same without it, but something that it asks for is not done: a warning. */
    HL_KEY_UNNEEDED, /* There is nothing here for it to set: a note. */
} hl_key_verdict;

/* Keys and values are shell patterns, in which case is ignored. */
typedef struct hl_key_rule {
    const char *keys; /* Separated by spaces. */
    const char *reason;
    const char *harmless; /* The value of a refused key that asks for what Hoodlet does anyway; may be NULL. */
} hl_key_rule;

/* In options/. Each ends with a row without keys. */
extern const hl_key_rule hl_refused_keys[];
extern const hl_key_rule hl_ignored_keys[];
extern const hl_key_rule hl_unneeded_keys[];

/* Keys that Hudi or Spark knows, ending with NULL. */
extern const char *const hl_real_keys[];

const hl_key_rule *hl_key_rules(hl_key_verdict verdict);
const char *hl_key_verdict_name(hl_key_verdict verdict);

/* Whether the key is one of hl_real_keys or is spelt out by a rule, and so is no slip for another. */
bool hl_key_is_real(const char *key);

/* The first rule that matches, in the order of the verdicts. A real key always has one; otherwise it may be NULL. */
const hl_key_rule *hl_key_rule_find(const char *key, hl_key_verdict *verdict);

bool hl_key_rule_allows(const hl_key_rule *rule, const char *value);

#endif
