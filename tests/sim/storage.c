/* The product's storage interface over the simulated disk. Each call lets other threads run first, and is where its
 * process meets its fault. It syncs what the local disk's does, which tests/unit/test_syncs.c holds that one to. */

#include "base/text.h"
#include "disk.h"
#include "scheduler.h"
#include "seams.h"

typedef enum call_kind {
    READS,
    FREES_ROOM,
    NEEDS_ROOM,
} call_kind;

typedef struct call {
    char path[512];
    bool is_made;
    bool is_half_made; /* Where that can be. */
    hl_status status;
} call;

static void meet_fault(sim_process *process, call_kind kind, call *out)
{
    process->counts.calls++;
    process->counts.changes += kind != READS;
    sim_way way = process->fault.way;
    bool is_due = way && way != SIM_NO_MEMORY && sim_counts_of_way(&process->counts, way) == process->fault.at;
    if (way == SIM_FULL_DISK ? kind != NEEDS_ROOM || process->counts.changes < process->fault.at
                             : !is_due || process->has_met_fault)
        return;
    process->has_met_fault = true;
    process->is_dead |= way == SIM_CRASH;
    out->is_made = way == SIM_LOST_REPLY;
    out->is_half_made = way >= SIM_FULL_DISK;
    out->status = way == SIM_LOST_REPLY ? HL_OUTCOME_UNKNOWN : HL_IO;
    if (way == SIM_POWER_CUT)
        sim_kill_all();
}

/* Pair it with `end`. */
static call begin(const char *verb, call_kind kind, const char *root, const char *path)
{
    call self = {.is_made = true};
    snprintf(self.path, sizeof self.path, "%s%s%s", root, *path ? "/" : "", path);
    if (!hl_path_is_inside(path))
        sim_fail("%s %s, which is outside", verb, self.path);
    sim_process *process = sim_current_process();
    bool stalls = process->stalls_one_in && sim_one_in(process->stalls_one_in);
    sim_sleep_us((int64_t)sim_below(stalls ? 300000 : 1000));
    sim_shelter(true);
    if (process->is_dead) {
        self.is_made = false;
        self.status = HL_IO;
        return self;
    }
    meet_fault(process, kind, &self);
    sim_trace("%s: %s %s %s", process->name, verb, self.path, self.status ? "(fault)" : "");
    return self;
}

static hl_status end(const call *self, hl_status status, hl_error *err)
{
    const sim_process *process = sim_current_process();
    if (self->is_half_made && process->fault.way == SIM_POWER_CUT)
        sim_disk_cut_power();
    sim_shelter(false);
    status = self->status ? self->status : status;
    return status ? hl_fail(err, status, "%s: status %d%s", self->path, status, self->status ? ", injected" : "")
                  : HL_OK;
}

/* As with a descriptor, a file that is removed can still be read. */
typedef struct input {
    hl_input base;
    hl_buf content;
    bool has_been_read;
} input;

/* Only a file's first read is a call: the others share its way out. */
static hl_status read_input(hl_input *base, uint64_t offset, void *out, size_t size, hl_error *err)
{
    input *self = (input *)base;
    memcpy(out, self->content.data + offset, size);
    if (self->has_been_read)
        return HL_OK;
    self->has_been_read = true;
    call made = begin("read", READS, base->location, "");
    return end(&made, HL_OK, err);
}

static void close_input(hl_input *base)
{
    hl_buf_free(&((input *)base)->content);
    free(base->location);
    free(base);
}

static hl_status open_file(hl_storage *storage, const char *path, hl_input **out, hl_error *err)
{
    call made = begin("open", READS, storage->location, path);
    const sim_file *file = made.is_made ? sim_disk_find(made.path) : NULL;
    input *self = file ? hl_new(input) : NULL;
    if (self) {
        self->base = (hl_input){file->content.size, hl_text_copy(made.path), read_input, close_input};
        hl_buf_append_view(&self->content, hl_buf_view(&file->content));
    }
    *out = (hl_input *)self;
    return end(&made, file ? HL_OK : HL_NOT_FOUND, err);
}

static hl_status list(hl_storage *storage, const char *dir, hl_entries *out, hl_error *err)
{
    call made = begin("list", READS, storage->location, dir);
    if (made.is_made)
        sim_disk_list(made.path, out);
    return end(&made, HL_OK, err);
}

static hl_status put(call made, hl_view bytes, bool may_replace, bool is_dir, hl_error *err)
{
    bool is_refused = !may_replace && sim_disk_find(made.path);
    if (made.is_made && !is_refused) {
        sim_disk_put(made.path, bytes, is_dir);
        sim_disk_sync(made.path);
    }
    return end(&made, is_refused ? HL_EXISTS : HL_OK, err);
}

static hl_status create(hl_storage *storage, const char *path, hl_view bytes, hl_error *err)
{
    return put(begin("create", NEEDS_ROOM, storage->location, path), bytes, false, false, err);
}

static hl_status replace(hl_storage *storage, const char *path, hl_view bytes, hl_error *err)
{
    return put(begin("replace", NEEDS_ROOM, storage->location, path), bytes, true, false, err);
}

static hl_status make_folder(hl_storage *storage, const char *dir, hl_error *err)
{
    return put(begin("make folder", NEEDS_ROOM, storage->location, dir), (hl_view){0}, true, true, err);
}

typedef struct output {
    hl_output base;
    call opening;
} output;

/* Only a file's first write is a call. */
static hl_status write_output(hl_output *base, hl_view bytes, hl_error *err)
{
    call made = ((output *)base)->opening;
    if (base->size) {
        sim_shelter(true);
        made.is_made = !sim_current_process()->is_dead;
    } else {
        made = begin("write", NEEDS_ROOM, made.path, "");
    }
    sim_file *file = sim_disk_find(made.path);
    if (file && (made.is_made || made.is_half_made))
        hl_buf_append(&file->content, bytes.data, made.is_made ? bytes.size : bytes.size / 2);
    base->size += bytes.size;
    return end(&made, HL_OK, err);
}

static hl_status finish_output(hl_output *base, hl_error *err)
{
    call made = begin("finish", NEEDS_ROOM, ((output *)base)->opening.path, "");
    if (made.is_made && sim.plant != SIM_PLANT_SKIPPED_SYNC)
        sim_disk_sync(made.path);
    return end(&made, HL_OK, err);
}

static void close_output(hl_output *base)
{
    free(base);
}

static void hasten_output(hl_output *base)
{
    (void)base;
}

static hl_status begin_file(hl_storage *storage, const char *path, hl_output **out, hl_error *err)
{
    call made = begin("begin", NEEDS_ROOM, storage->location, path);
    bool is_refused = sim_disk_find(made.path) != NULL;
    if (made.is_made && !is_refused)
        sim_disk_put(made.path, (hl_view){0}, false);
    output *self = made.status == HL_OK && !is_refused ? hl_new(output) : NULL;
    if (self)
        *self = (output){{0, write_output, finish_output, close_output, hasten_output}, made};
    *out = (hl_output *)self;
    return end(&made, is_refused ? HL_EXISTS : HL_OK, err);
}

static hl_status remove_file(hl_storage *storage, const char *path, hl_error *err)
{
    call made = begin("remove", FREES_ROOM, storage->location, path);
    if (made.is_made) {
        sim_disk_remove(made.path, false);
        sim_disk_sync(made.path);
    }
    return end(&made, HL_OK, err);
}

static hl_status remove_tree(hl_storage *storage, const char *dir, hl_error *err)
{
    call made = begin("remove tree", FREES_ROOM, storage->location, dir);
    if (made.is_made || made.is_half_made)
        sim_disk_remove(made.path, made.is_half_made);
    return end(&made, HL_OK, err);
}

typedef struct lock {
    hl_lock base;
    call taking;
    const sim_process *holder;
    struct lock *next;
} lock;

static lock *locks;

static hl_status check_lock(hl_lock *base, hl_error *err)
{
    return ((lock *)base)->holder->is_dead ? hl_fail(err, HL_IO, "the process is dead") : HL_OK;
}

static void release_lock(hl_lock *base)
{
    lock **link = &locks;
    while (*link != (lock *)base)
        link = &(*link)->next;
    *link = (*link)->next;
    free(base);
}

void sim_storage_forget_locks(void)
{
    while (locks) {
        if (!locks->holder->is_dead)
            sim_fail("%s has ended, and still holds %s", locks->holder->name, locks->taking.path);
        release_lock(&locks->base);
    }
}

static hl_status take_lock(hl_storage *storage, const char *path, hl_lock **out, hl_error *err)
{
    call made = begin("lock", READS, storage->location, path);
    bool is_free = true;
    for (const lock *other = locks; other; other = other->next)
        is_free &= other->holder->is_dead || strcmp(other->taking.path, made.path) != 0;
    lock *self = made.is_made && is_free ? hl_new(lock) : NULL;
    if (self) {
        *self = (lock){{check_lock, release_lock}, made, sim_current_process(), locks};
        locks = self;
        sim_disk_put(made.path, (hl_view){0}, false);
    }
    *out = (hl_lock *)self;
    return end(&made, is_free ? HL_OK : HL_CONFLICT, err);
}

static void destroy(hl_storage *storage)
{
    free(storage->location);
    free(storage);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
hl_status __wrap_hl_storage_open(const char *location, const hl_options *options, hl_storage **out, hl_error *err)
{
    static const hl_storage_ops ops = {open_file, create,      replace,     begin_file, make_folder,
                                       list,      remove_file, remove_tree, take_lock,  destroy};
    (void)options;
    (void)err;
    *out = hl_new(hl_storage);
    **out = (hl_storage){&ops, hl_text_copy(location)};
    return HL_OK;
}
