#ifndef HL_SIM_DISK_H
#define HL_SIM_DISK_H

/* Files in memory that keep what a POSIX disk promises, and no more. Paths are absolute. */

#include "storage/storage.h"

typedef struct sim_file {
    char *path;
    hl_buf content;
    int64_t modified_ms;
    bool is_dir;
    bool is_synced;
    char *sync_folder; /* Of a removed file: it may come back until this folder is synced. */
} sim_file;

typedef HL_VEC(sim_file) sim_files;

typedef struct sim_disk {
    sim_files files; /* By path. */
    sim_files removed;
} sim_disk;

extern sim_disk disk;

sim_disk sim_disk_copy(const sim_disk *original);
void sim_disk_free(sim_disk *self);

/* Borrowed until the next change; NULL if absent. */
sim_file *sim_disk_find(const char *path);

/* Makes or replaces a file or folder, with the folders above it. */
void sim_disk_put(const char *path, hl_view content, bool is_dir);

/* Makes the file, and the names in its folder, outlast a power cut. It need not exist. */
void sim_disk_sync(const char *path);

/* Removes `path` and what is under it, without a sync. If it is interrupted, some files stay. */
void sim_disk_remove(const char *path, bool is_interrupted);

void sim_disk_list(const char *dir, hl_entries *out);
void sim_disk_cut_power(void);

/* Copies all files to a real folder, for a look with the command. */
void sim_disk_export(const char *folder);

#endif
