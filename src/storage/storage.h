#ifndef HL_STORAGE_STORAGE_H
#define HL_STORAGE_STORAGE_H

/* Where a table's files live. A storage is rooted at the table: paths are relative to it, with "" for the root. A path
 * that could leave the root is refused. Errors name the whole location. */

#include "base/buf.h"
#include "hoodlet/options.h"

typedef struct hl_range {
    uint64_t offset;
    uint64_t size;
} hl_range;

/* A file being read. Any number of threads may read at once. */
typedef struct hl_input {
    uint64_t size;
    char *location; /* For messages. */
    /* The range lies within the file. Call it through hl_input_read. */
    hl_status (*read)(struct hl_input *self, uint64_t offset, void *out, size_t size, hl_error *err);
    void (*close)(struct hl_input *self);
    /* Call it through hl_input_expect. NULL where reading ahead gains nothing. */
    void (*expect)(struct hl_input *self, const hl_range *ranges, size_t count);
} hl_input;

/* A new file being written, by one thread. Until it is finished, readers may see any part of it, or none. */
typedef struct hl_output {
    uint64_t size; /* Bytes written so far. */
    hl_status (*write)(struct hl_output *self, hl_view bytes, hl_error *err);
    /* Durable on HL_OK, its name included. */
    hl_status (*finish)(struct hl_output *self, hl_error *err);
    /* Frees it. An unfinished file may stay behind, for rollback to remove. */
    void (*close)(struct hl_output *self);
    /* Sends what is written on its way to the disk, so that `finish` will wait less. May be NULL. */
    void (*hasten)(struct hl_output *self);
    bool is_write_only; /* If set before `finish`, the system need not keep it in its cache. */
} hl_output;

/* Excludes other processes until it is released or its holder dies. It is a lease, which a holder
 * that stalls can lose; the storage then refuses that holder's changes with HL_CONFLICT. */
typedef struct hl_lock {
    /* HL_CONFLICT, naming the new holder, if it has been lost. */
    hl_status (*check)(struct hl_lock *self, hl_error *err);
    void (*release)(struct hl_lock *self);
} hl_lock;

typedef struct hl_entry {
    char *name;
    uint64_t size;
    int64_t modified_ms;
    bool is_dir;
} hl_entry;

typedef HL_VEC(hl_entry) hl_entries;

/* Where a storage may keep files that are not yet whole. A writer that holds the table alone may empty it. */
#define HL_DRAFTS_DIR ".hoodie/.temp/.drafts"

typedef struct hl_storage hl_storage;

/* Any thread may call these; `destroy` comes last. Arguments are borrowed for the call. Folders are made as needed. */
typedef struct hl_storage_ops {
    /* HL_NOT_FOUND if there is no such file. The caller closes *out. */
    hl_status (*open)(hl_storage *self, const char *path, hl_input **out, hl_error *err);
    /* Whole or absent, and durable on HL_OK. Never replaces: HL_EXISTS if the path is in use.
     * HL_OUTCOME_UNKNOWN means that the file may be there. */
    hl_status (*create)(hl_storage *self, const char *path, hl_view bytes, hl_error *err);
    /* Readers see the old content or the new; durable on HL_OK. */
    hl_status (*replace)(hl_storage *self, const char *path, hl_view bytes, hl_error *err);
    /* For data files, whose names are never used twice. The caller closes *out. */
    hl_status (*begin)(hl_storage *self, const char *path, hl_output **out, hl_error *err);
    /* For a folder that others expect to find even while it is empty. */
    hl_status (*make_folder)(hl_storage *self, const char *dir, hl_error *err);
    /* Appends the direct children of `dir`, in byte order. A folder that is absent has none. */
    hl_status (*list)(hl_storage *self, const char *dir, hl_entries *out, hl_error *err);
    /* Durable on HL_OK. An absent file counts as removed, so an interrupted clean can run again. */
    hl_status (*remove)(hl_storage *self, const char *path, hl_error *err);
    /* A folder and all that it holds. After a power cut, parts of it may be back; what is added meanwhile may stay. */
    hl_status (*remove_tree)(hl_storage *self, const char *dir, hl_error *err);
    /* HL_CONFLICT, naming the holder, if it is taken. It waits only to learn whether the holder of a lease is alive.
     * Its files have names that begin with `path`. The caller releases *out. */
    hl_status (*lock)(hl_storage *self, const char *path, hl_lock **out, hl_error *err);
    void (*destroy)(hl_storage *self);
    /* For hl_storage_move; NULL where the store cannot rename. */
    hl_status (*rename)(hl_storage *self, const char *from, const char *to, hl_error *err);
    /* Makes a finished data file of `size` bytes appear whole at `to`, a name that no other file has, without fetching
     * it. Durable on HL_OK. It may stay at `from` too. NULL in a subfolder. */
    hl_status (*place)(hl_storage *self, const char *from, const char *to, uint64_t size, hl_error *err);
    /* Says that the system need not keep a file in its cache. May be NULL. */
    void (*uncache)(hl_storage *self, const char *path);
} hl_storage_ops;

struct hl_storage {
    const hl_storage_ops *ops;
    char *location;                   /* The root as an absolute path or URL, without a trailing slash. */
    struct hl_remote *remote;         /* NULL on the local disk. */
    struct hl_request_counts *counts; /* Borrowed; NULL unless requests are counted. Set before any is made. */
};

/* `location` is what the user typed; trailing slashes and globs are ignored. Creates nothing. The caller owns *out. */
HL_MUST_USE hl_status hl_storage_open(const char *location, const hl_options *options, hl_storage **out, hl_error *err);

/* These three accept NULL. */
void hl_storage_free(hl_storage *storage);
void hl_input_close(hl_input *input);
void hl_output_close(hl_output *output);

/* Appends the whole file to `out`. */
HL_MUST_USE hl_status hl_storage_read(hl_storage *storage, const char *path, hl_buf *out, hl_error *err);

/* Gives a small file a name that no other file has; it appears there whole. After a failure it may have both names, and
 * the move may be made again. */
HL_MUST_USE hl_status hl_storage_move(hl_storage *storage, const char *from, const char *to, hl_error *err);

/* Removes a folder so that no power cut brings a part of it back. */
HL_MUST_USE hl_status hl_storage_erase_tree(hl_storage *storage, const char *dir, hl_error *err);

/* HL_CORRUPT if the range is not within the file. */
HL_MUST_USE hl_status hl_input_read(hl_input *input, uint64_t offset, void *out, uint64_t size, hl_error *err);

/* The same, appending to `out`, which grows only once the range is known to be good. */
HL_MUST_USE hl_status hl_input_append(hl_input *input, uint64_t offset, uint64_t size, hl_buf *out, hl_error *err);

/* Says that these ranges will be read next, each from front to back, so that they can be fetched side by side. */
void hl_input_expect(hl_input *input, const hl_range *ranges, size_t count);

/* A part of `whole`, which it borrows, as a file of its own. The range lies within `whole`. */
hl_input *hl_input_of_range(hl_input *whole, uint64_t offset, uint64_t size);

/* Borrows `bytes`. */
hl_input *hl_input_of_bytes(hl_view bytes, const char *location);

/* Appends to `bytes`, which it borrows. */
hl_output *hl_output_to_buf(hl_buf *bytes);

/* Whether `path` stays under the root: not absolute, and without `..` segments. */
bool hl_path_is_inside(const char *path);

/* Sorts the entries from `first` on into byte order. */
void hl_entries_sort(hl_entries *entries, size_t first);

void hl_entries_free(hl_entries *entries);

#endif
