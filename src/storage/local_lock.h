#ifndef HL_STORAGE_LOCAL_LOCK_H
#define HL_STORAGE_LOCAL_LOCK_H

/* Locks on a disk. The kernel frees one when its holder dies. A holder that freezes keeps it, so the file also holds a
 * time, which a thread keeps moving on; once that has passed, another process may take the lock away. */

#include "storage/storage.h"

/* Those held through one storage. Any thread. */
typedef struct hl_local_locks hl_local_locks;

/* Borrows `root`. The caller owns the result. */
hl_local_locks *hl_local_locks_new(const char *root, int64_t lease_ms);

/* All have been released. */
void hl_local_locks_free(hl_local_locks *locks);

/* Takes `fd`, the open file at `path`. HL_NOT_FOUND if that file has lost its name, and is to be opened again. */
HL_MUST_USE hl_status hl_local_lock_take(hl_local_locks *locks, const char *path, int fd, hl_lock **out, hl_error *err);

/* HL_CONFLICT if one has been taken away. Whoever does that then removes the holder's drafts, whose names begin with
 * its process number and a dot. So a draft that was made before this passed is never published after the takeover. */
HL_MUST_USE hl_status hl_local_locks_fence(hl_local_locks *locks, hl_error *err);

#endif
