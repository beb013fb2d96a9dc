#ifndef HL_SERVICES_SERVICE_H
#define HL_SERVICES_SERVICE_H

/* What a table service is. The coordinator plans a job, a thread of its own runs it, and the coordinator completes it.
 * Each service has one job at a time, and the jobs of different services run side by side. */

#include "base/options.h"
#include "write/state.h"

typedef struct hl_inventory hl_inventory;

typedef struct hl_service_request {
    hl_writer *writer;       /* It has a table and a schema. */
    hl_inventory *inventory; /* Lasts from job to job. */
    bool is_by_hand;         /* Plan all that can be done, whether or not it is due or switched on. */
    bool is_dry_run;         /* Change nothing: the job is only shown and destroyed. No turn is held. */
    bool is_finishing;       /* The job is waited for, so no commit comes in its way. */
} hl_service_request;

typedef struct hl_tally {
    uint64_t files;
    uint64_t bytes;
} hl_tally;

/* The first member of a service's own struct. */
typedef struct hl_job hl_job;
struct hl_job {
    /* On another thread. It touches neither the writer nor the journal. */
    hl_status (*run)(hl_job *self, hl_error *err);
    /* On any thread: makes a run in progress fail soon. */
    void (*cancel)(hl_job *self);
    /* On the coordinator, during a turn, after a good run. */
    hl_status (*complete)(hl_job *self, hl_error *err);
    /* Frees the whole struct. The plan of a job that was not completed stays pending. */
    void (*destroy)(hl_job *self);

    size_t spared_threads; /* Of the pool, for the commits that it runs beside. */

    hl_time time;    /* Of its instant, if it has one. */
    bool is_resumed; /* An earlier run planned it, so there may be more to do after it. */
    bool runs_again; /* `complete` sets it to ask for another round of run and complete. */

    uint64_t units;       /* File groups, or instants. */
    hl_tally inputs;      /* What it merges, removes or archives. */
    hl_tally outputs;     /* What it wrote; known once it is complete. */
    hl_names input_paths; /* In a dry run. */

    uint64_t work; /* In any measure, for a progress bar. */
    atomic_uint_fast64_t work_done;
};

typedef struct hl_service {
    const char *name; /* For messages: "compaction". */
    /* Takes up the oldest pending plan, or else plans what is due. *out stays NULL if there is nothing to do. It is
     * called after every commit and while idle, so finding that out must cost no request to storage. A dry run
     * finds out first; the real one has the claim and a turn. The caller frees *out, on failure too. */
    hl_status (*plan)(const hl_service_request *request, hl_job **out, hl_error *err);
    hl_claim claim;
    bool changes_groups; /* So it plans and completes only while no rows are pending. */
} hl_service;

extern const hl_service hl_compaction_service;
extern const hl_service hl_clustering_service;
extern const hl_service hl_cleaning_service;
extern const hl_service hl_archiving_service;

/* Counts one file among the job's inputs. */
void hl_job_add_input(hl_job *job, const hl_service_request *request, const char *dir, const char *name, uint64_t size);
void hl_job_add_slice(hl_job *job, const hl_service_request *request, const hl_file_slice *slice);

/* Accepts NULL. */
void hl_job_free(hl_job *job);

#endif
