#include "storage/errands.h"

#include <pthread.h>

#include "base/log.h"
#include "base/memory.h"

typedef struct queued {
    hl_errand errand;
    void *context;
    hl_errand_group *group;
    size_t held_bytes;
    struct queued *next;
} queued;

struct hl_errands {
    size_t thread_limit;
    size_t memory_bytes;
    const hl_log_scope *scope;

    pthread_mutex_t lock; /* Over the rest. */
    pthread_cond_t arrived;
    pthread_cond_t ended;
    queued *first;
    queued **end;
    size_t unfinished;
    size_t held_bytes;
    bool is_closing;
    HL_VEC(pthread_t) threads;
};

/* Called and left with the lock held. */
static void run_first(hl_errands *self)
{
    queued *next = self->first;
    self->first = next->next;
    if (!self->first)
        self->end = &self->first;
    pthread_mutex_unlock(&self->lock);
    hl_error err;
    hl_status status = next->errand(next->context, &err);
    pthread_mutex_lock(&self->lock);

    if (status != HL_OK && next->group->failure.status == HL_OK)
        next->group->failure = err;
    next->group->unfinished--;
    self->unfinished--;
    self->held_bytes -= next->held_bytes;
    free(next);
    pthread_cond_broadcast(&self->ended);
}

static void *serve(void *argument)
{
    hl_errands *self = argument;
    hl_log_enter(self->scope);
    pthread_mutex_lock(&self->lock);
    while (self->first || !self->is_closing) {
        if (self->first)
            run_first(self);
        else
            pthread_cond_wait(&self->arrived, &self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

hl_errands *hl_errands_new(size_t threads, size_t memory_bytes)
{
    hl_errands *self = hl_new(hl_errands);
    *self = (hl_errands){
        .thread_limit = threads, .memory_bytes = memory_bytes, .scope = hl_log_current_scope(), .end = &self->first};
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->arrived, NULL);
    pthread_cond_init(&self->ended, NULL);
    return self;
}

bool hl_errands_add(hl_errands *errands, hl_errand_group *group, size_t held_bytes, hl_errand errand, void *context)
{
    queued *added = hl_new(queued);
    *added = (queued){errand, context, group, held_bytes};
    pthread_mutex_lock(&errands->lock);
    while (held_bytes && errands->held_bytes && errands->held_bytes + held_bytes > errands->memory_bytes)
        pthread_cond_wait(&errands->ended, &errands->lock);
    errands->held_bytes += held_bytes;
    *errands->end = added;
    errands->end = &added->next;
    group->unfinished++;
    errands->unfinished++;

    pthread_t thread;
    if (errands->threads.count < HL_MIN(errands->unfinished, errands->thread_limit) &&
        pthread_create(&thread, NULL, serve, errands) == 0)
        hl_vec_push(&errands->threads, thread);
    HL_ASSERT(errands->threads.count > 0);
    pthread_cond_signal(&errands->arrived);
    bool is_well = group->failure.status == HL_OK;
    pthread_mutex_unlock(&errands->lock);
    return is_well;
}

bool hl_errands_have_ended(hl_errands *errands, const hl_errand_group *group)
{
    pthread_mutex_lock(&errands->lock);
    bool have_ended = !group->unfinished;
    pthread_mutex_unlock(&errands->lock);
    return have_ended;
}

void hl_errands_abandon(hl_errands *errands, hl_errand_group *group)
{
    pthread_mutex_lock(&errands->lock);
    while (group->unfinished)
        pthread_cond_wait(&errands->ended, &errands->lock);
    pthread_mutex_unlock(&errands->lock);
}

hl_status hl_errands_wait(hl_errands *errands, hl_errand_group *group, hl_error *err)
{
    hl_errands_abandon(errands, group);
    if (group->failure.status != HL_OK)
        *err = group->failure;
    return group->failure.status;
}

void hl_errands_free(hl_errands *errands)
{
    pthread_mutex_lock(&errands->lock);
    errands->is_closing = true;
    pthread_cond_broadcast(&errands->arrived);
    pthread_mutex_unlock(&errands->lock);
    for (size_t i = 0; i < errands->threads.count; i++)
        pthread_join(errands->threads.items[i], NULL);
    hl_vec_free(&errands->threads);
    pthread_cond_destroy(&errands->ended);
    pthread_cond_destroy(&errands->arrived);
    pthread_mutex_destroy(&errands->lock);
    free(errands);
}
