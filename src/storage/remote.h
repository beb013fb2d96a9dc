#ifndef HL_STORAGE_REMOTE_H
#define HL_STORAGE_REMOTE_H

/* What S3 and HDFS share: threads that wait for replies, trying again, and settling a lost reply. */

#include <stdatomic.h>

#include "base/pool.h"
#include "storage/errands.h"
#include "storage/storage.h"

/* The most of a new file that is held in memory, and the least that S3 takes as a part of one. */
#define HL_PART_BYTES (5 * HL_MIB)

typedef struct hl_remote hl_remote;

/* What the shared code needs of a store. Any thread. */
typedef struct hl_remote_ops {
    /* Puts the file's last `size` bytes, or all of a shorter one, into `out`, which is empty. `size` is not 0. */
    hl_status (*read_end)(hl_remote *self, const char *path, size_t size, hl_buf *out, uint64_t *file_size,
                          hl_error *err);
    /* All of the range, which is not empty. */
    hl_status (*read)(hl_remote *self, const char *path, hl_range range, void *out, hl_error *err);
    /* HL_NOT_FOUND if there has never been one. The caller owns *version, which is set only on HL_OK. */
    hl_status (*read_lease)(hl_remote *self, const char *path, hl_buf *content, char **version, hl_error *err);
    /* Stores `content` if the lease is still at `version`, which is NULL for none; else HL_EXISTS. After a lost reply
     * it may be HL_EXISTS although it was stored. The caller owns *stored, which is set only on HL_OK. */
    hl_status (*swap_lease)(hl_remote *self, const char *path, const char *version, hl_view content, char **stored,
                            hl_error *err);
} hl_remote_ops;

struct hl_remote {
    hl_storage storage;
    const hl_remote_ops *ops;
    hl_pool *waiters;
    hl_errands *errands;
    struct hl_foresight *foresight;
    struct hl_leases *leases;
    size_t read_ahead_bytes; /* For each open file. */
    int64_t timeout_ms;
    bool cuts_times;     /* Its modification times are in whole seconds. The store sets it. */
    bool lacks_folders;  /* Removing a tree takes a listing, and a request for each file. The store sets it. */
    bool empties_leases; /* It gives a lease back as an empty file, which is quicker to make. The store sets it. */
    atomic_bool is_up;   /* It has answered, and no request has given up on it since. The store's client sets it. */
};

void hl_remote_init(hl_remote *remote, const hl_storage_ops *storage_ops, const hl_remote_ops *ops,
                    const char *location, const hl_options *options);
void hl_remote_clear(hl_remote *remote);

/* HL_CORRUPT if `path` leads out of the table. */
HL_MUST_USE hl_status hl_remote_check_path(const hl_remote *remote, const char *path, hl_error *err);

/* Puts "cannot <verb> <location of path>: " in front of the message. */
void hl_remote_blame(const hl_remote *remote, const char *verb, const char *path, hl_error *err);

/* The tries of one request:
 *     for (hl_tries tries = {remote}; hl_tries_next(&tries, &status, err);)
 *         status = try_once(err); */
typedef struct hl_tries {
    hl_remote *remote;
    bool is_fenced; /* It changes the table, so no try may start once a lease is lost. */
    int count;
    int64_t start_us;
} hl_tries;

/* True at first, and after HL_UNREACHABLE once it has waited, until it is time to give up. */
bool hl_tries_next(hl_tries *tries, hl_status *status, hl_error *err);

/* For a write that ended as `status` after a try whose reply was lost. Looks whether the file is there, with
 * `file_size` bytes that end in `end`: HL_OK if so, and HL_OUTCOME_UNKNOWN if there is no telling. */
HL_MUST_USE hl_status hl_remote_settle(hl_remote *remote, const char *path, uint64_t file_size, hl_view end,
                                       hl_status status, hl_error *err);

#endif
