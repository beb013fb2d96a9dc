#include "scheduler.h"

#include <semaphore.h>
#include <setjmp.h>

#include "seams.h"

/* No case needs this much without the main thread getting a turn. */
#define MOST_WAIT_US INT64_C(3600000000)

typedef struct thread {
    pthread_t id;
    sim_process *process;
    void *(*run)(void *);
    void *argument;
    sem_t baton;
    const void *channel;
    int64_t due_us; /* When it may run again. */
    bool is_woken;
    bool is_aborted;
    bool has_ended;
    jmp_buf exit;
} thread;

static thread main_thread;
static thread *running = &main_thread;
static HL_VEC(thread *) others; /* Until they are joined. */
static int64_t main_ran_us;

sim_process *sim_current_process(void)
{
    return running->process;
}

/* The one that is due first; among those that are due already, any. */
static thread *choose(void)
{
    thread *chosen = &main_thread;
    size_t ties = 1;
    for (size_t i = 0; i < others.count; i++) {
        int64_t due_us = HL_MAX(others.items[i]->due_us, sim.now_us);
        int64_t best_us = HL_MAX(chosen->due_us, sim.now_us);
        ties = due_us < best_us ? 1 : ties + (due_us == best_us);
        if (due_us <= best_us && sim_one_in(ties))
            chosen = others.items[i];
    }
    if (chosen->due_us == SIM_FOREVER)
        sim_fail("every thread waits for another");
    sim.now_us = HL_MAX(sim.now_us, chosen->due_us);
    if (running == &main_thread)
        main_ran_us = sim.now_us;
    if (sim.now_us - main_ran_us > MOST_WAIT_US)
        sim_fail("a process has not ended within an hour");
    return chosen;
}

static void await_baton(thread *self)
{
    while (sem_wait(&self->baton) != 0) {
    }
    if (self->is_aborted)
        longjmp(self->exit, 1); /* NOLINT(cert-err52-cpp): nothing may be unwound. */
}

bool sim_wait(const void *channel, int64_t until_us)
{
    thread *self = running;
    self->channel = channel;
    self->due_us = until_us;
    self->is_woken = false;
    running = choose();
    if (running != self) {
        sem_post(&running->baton);
        await_baton(self);
    }
    self->channel = NULL;
    return self->is_woken;
}

static void wake_if_on(thread *sleeper, const void *channel)
{
    if (sleeper->channel == channel) {
        sleeper->due_us = 0;
        sleeper->is_woken = true;
    }
}

void sim_wake(const void *channel)
{
    wake_if_on(&main_thread, channel);
    for (size_t i = 0; i < others.count; i++)
        wake_if_on(others.items[i], channel);
}

void sim_sleep_us(int64_t duration_us)
{
    sim_wait(NULL, sim.now_us + duration_us);
}

static void *live(void *argument)
{
    thread *self = argument;
    if (setjmp(self->exit) == 0) { /* NOLINT(cert-err52-cpp) */
        await_baton(self);
        self->run(self->argument);
    }
    self->has_ended = true;
    self->channel = NULL;
    self->due_us = SIM_FOREVER;
    sim_wake(self);
    running = choose();
    sem_post(&running->baton);
    return NULL;
}

pthread_t sim_thread_start(sim_process *process, void *(*run)(void *), void *argument)
{
    sim_shelter(true);
    thread *child = hl_new(thread);
    *child = (thread){.process = process, .run = run, .argument = argument};
    sem_init(&child->baton, 0, 0);
    hl_vec_push(&others, child);
    HL_ASSERT(__real_pthread_create(&child->id, NULL, live, child) == 0);
    sim_shelter(false);
    return child->id;
}

static void reap(thread *child)
{
    while (!child->has_ended)
        sim_wait(child, SIM_FOREVER);
    size_t i = 0;
    while (others.items[i] != child)
        i++;
    memmove((void *)(others.items + i), (void *)(others.items + i + 1), (--others.count - i) * sizeof(thread *));
    __real_pthread_join(child->id, NULL);
    free(child);
}

void sim_thread_join(pthread_t id)
{
    size_t i = 0;
    while (!pthread_equal(others.items[i]->id, id))
        i++;
    const sim_process *process = others.items[i]->process;
    reap(others.items[i]);
    /* An aborted process has joined none of its own. */
    for (i = others.count; running == &main_thread && i-- > 0;)
        if (others.items[i]->process == process)
            reap(others.items[i]);
}

void sim_kill_all(void)
{
    for (size_t i = 0; i < others.count; i++)
        others.items[i]->process->is_dead = true;
}

void sim_abort_process(void)
{
    running->process->is_dead = true;
    for (size_t i = 0; i < others.count; i++) {
        thread *each = others.items[i];
        if (each->process == running->process && !each->has_ended) {
            each->is_aborted = true;
            each->due_us = 0;
        }
    }
    longjmp(running->exit, 1); /* NOLINT(cert-err52-cpp) */
}
