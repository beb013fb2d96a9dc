#include "storage/holder.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum {
    FIELDS_FROM_STATE_TO_START = 19 /* See proc_pid_stat(5). */
};

static bool read_line(const char *path, char *out, int size)
{
    FILE *file = fopen(path, "re");
    bool is_read = file && fgets(out, size, file);
    if (file)
        fclose(file);
    return is_read;
}

/* Where a process number means the same as here: this boot of this kernel, and this namespace. NULL if unknown. */
static char *process_space(void)
{
    char boot[64];
    struct stat space;
    if (!read_line("/proc/sys/kernel/random/boot_id", boot, sizeof boot) || stat("/proc/self/ns/pid", &space) != 0)
        return NULL;
    return hl_format("%.*s/%ju", (int)strcspn(boot, "\n"), boot, (uintmax_t)space.st_ino);
}

/* The start tells a process from a later one with its number. */
static bool read_process(pid_t pid, char *state, json_int_t *start_ticks)
{
    char path[64];
    char line[1024];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    const char *at = read_line(path, line, sizeof line) ? strrchr(line, ')') : NULL;
    if (!at || !at[1])
        return false;
    *state = at[2];
    for (int field = 0; at && field <= FIELDS_FROM_STATE_TO_START; field++)
        at = strchr(at + 1, ' ');
    *start_ticks = at ? strtoll(at, NULL, 10) : 0;
    return at != NULL;
}

json_t *hl_holder_new(void)
{
    char host[256] = {0};
    (void)gethostname(host, sizeof host - 1);
    char state;
    json_int_t start_ticks = 0;
    char *space = read_process(getpid(), &state, &start_ticks) ? process_space() : NULL;
    json_t *holder = json_pack("{s:o?, s:i, s:s?, s:I}", "host", json_string(host), "pid", (int)getpid(), "space",
                               space, "started", start_ticks);
    free(space);
    return holder;
}

static bool is_here(const json_t *holder)
{
    json_t *self = hl_holder_new();
    bool is_same = json_is_string(json_object_get(self, "space")) &&
                   json_equal(json_object_get(self, "space"), json_object_get(holder, "space")) &&
                   json_equal(json_object_get(self, "host"), json_object_get(holder, "host"));
    json_decref(self);
    return is_same;
}

hl_holder_state hl_holder_find_state(const json_t *holder)
{
    pid_t pid = (pid_t)json_integer_value(json_object_get(holder, "pid"));
    if (pid <= 0 || !is_here(holder))
        return HL_HOLDER_UNSEEN;
    char state;
    json_int_t start_ticks;
    /* /proc may hide the processes of other users. */
    if (!read_process(pid, &state, &start_ticks))
        return kill(pid, 0) != 0 && errno == ESRCH ? HL_HOLDER_DEAD : HL_HOLDER_UNSEEN;
    if (start_ticks != json_integer_value(json_object_get(holder, "started")) || state == 'Z' || state == 'X')
        return HL_HOLDER_DEAD;
    return state == 'T' || state == 't' ? HL_HOLDER_FROZEN : HL_HOLDER_RUNNING;
}

char *hl_holder_describe(const json_t *holder)
{
    const char *host = json_string_value(json_object_get(holder, "host"));
    json_int_t pid = json_integer_value(json_object_get(holder, "pid"));
    return host ? hl_format("process %" JSON_INTEGER_FORMAT " on %.255s", pid, host) : NULL;
}
