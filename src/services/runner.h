#ifndef HL_SERVICES_RUNNER_H
#define HL_SERVICES_RUNNER_H

/* Takes one service's jobs through their steps. Only the coordinator calls it. */

#include <pthread.h>

#include "base/log.h"
#include "services/service.h"

/* A zeroed one with `service` set is idle. */
typedef struct hl_runner {
    const hl_service *service;
    hl_writer *writer;
    hl_lock *claim; /* Held from before a job is planned until it is cleared. */
    hl_job *job;
    const hl_log_scope *scope;
    bool is_running; /* While it is, `thread` runs the job, and then sets the rest. */
    pthread_t thread;
    int64_t busy_us; /* Over all of the job's rounds. */
    hl_status status;
    hl_error err;
    atomic_bool has_ended;
} hl_runner;

/* Whether starting could give a job, by what the writer knows. It changes nothing. */
bool hl_runner_may_have_work(const hl_runner *runner, const hl_service_request *request);

/* Plans a job and, unless this is a dry run, starts it. `job` stays NULL if there is nothing to do. */
HL_MUST_USE hl_status hl_runner_start(hl_runner *runner, const hl_service_request *request, hl_error *err);

/* The same in steps, for a job that runs in other processes. */
HL_MUST_USE hl_status hl_runner_plan(hl_runner *runner, const hl_service_request *request, hl_error *err);
HL_MUST_USE hl_status hl_runner_complete(hl_runner *runner, hl_error *err);

/* Waits for the job's thread and completes the job. If that asks for another round, it is running again. */
HL_MUST_USE hl_status hl_runner_collect(hl_runner *runner, hl_error *err);

/* Makes it idle, abandoning a job that still runs. */
void hl_runner_clear(hl_runner *runner);

#endif
