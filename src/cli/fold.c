#include "fold.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PERIOD_S 60.0
#define KEPT_NUMBER "partition "

enum {
    MAX_KINDS = 256,
    SHOWN_OF_A_KIND = 3,
};

/* Warnings of one pipeline that differ only in their numbers. */
typedef struct kind {
    char *pipeline;
    char *latest;
    double start_s;
    unsigned shown;
    unsigned long folded;
} kind;

static kind kinds[MAX_KINDS];
static size_t kind_count;

static const char *past_digits(const char *text)
{
    return text + strspn(text, "0123456789");
}

/* Offsets, times and counts change as one trouble goes on, but another partition's trouble is news. */
static bool are_alike(const char *a, const char *b)
{
    for (const char *start = a; *a && *b;) {
        size_t length = strlen(KEPT_NUMBER);
        bool is_kept = (size_t)(a - start) >= length && memcmp(a - length, KEPT_NUMBER, length) == 0;
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
            if (is_kept && strtoul(a, NULL, 10) != strtoul(b, NULL, 10))
                return false;
            a = past_digits(a);
            b = past_digits(b);
        } else if (*a++ != *b++) {
            return false;
        }
    }
    return *a == *b;
}

static char *copy(const char *text)
{
    char *copied = strdup(text);
    if (!copied)
        abort();
    return copied;
}

static void print_count(const kind *self, cli_line_printer print)
{
    char message[4096];
    char members[48];
    snprintf(message, sizeof message, "%lu more like this, of which the last: %s", self->folded, self->latest);
    snprintf(members, sizeof members, "\"folded\":%lu", self->folded);
    print(&(cli_log_line){HL_LOG_WARNING, *self->pipeline ? self->pipeline : NULL, message, members});
}

void cli_fold_release(double now_s, cli_line_printer print)
{
    size_t kept = 0;
    for (size_t i = 0; i < kind_count; i++) {
        kind each = kinds[i];
        if (now_s - each.start_s < PERIOD_S) {
            kinds[kept++] = each;
        } else if (each.folded) {
            print_count(&each, print);
            kinds[kept++] = (kind){each.pipeline, each.latest, now_s, SHOWN_OF_A_KIND};
        } else {
            free(each.pipeline);
            free(each.latest);
        }
    }
    kind_count = kept;
}

bool cli_fold_takes(const cli_log_line *warning, double now_s, cli_line_printer print)
{
    cli_fold_release(now_s, print);
    const char *pipeline = warning->pipeline ? warning->pipeline : "";
    for (kind *each = kinds; each != kinds + kind_count; each++) {
        if (strcmp(each->pipeline, pipeline) != 0 || !are_alike(each->latest, warning->message))
            continue;
        bool is_folded = each->shown >= SHOWN_OF_A_KIND || strcmp(each->latest, warning->message) == 0;
        each->folded += is_folded;
        each->shown += !is_folded;
        free(each->latest);
        each->latest = copy(warning->message);
        return is_folded;
    }
    if (kind_count < MAX_KINDS)
        kinds[kind_count++] = (kind){copy(pipeline), copy(warning->message), now_s, 1};
    return false;
}
