#include <pthread.h>

#include "base/log.h"
#include "base/text.h"

enum {
    CAPACITY = 10000
};

typedef struct kept_message {
    hl_log_level level;
    char *text;
} kept_message;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kept_message ring[CAPACITY]; /* Under `lock`, as the next three are. */
static size_t kept;
static size_t taken;
static size_t dropped;

static void keep(void *context, hl_log_level level, const char *message)
{
    (void)context;
    pthread_mutex_lock(&lock);
    if (kept - taken < CAPACITY)
        ring[kept++ % CAPACITY] = (kept_message){level, hl_text_copy(message)};
    else
        dropped++;
    pthread_mutex_unlock(&lock);
}

void hl_log_keep(void)
{
    hl_log_set_handler(keep, NULL);
}

char *hl_log_take(hl_log_level *level)
{
    kept_message next = {0};
    pthread_mutex_lock(&lock);
    if (taken < kept) {
        next = ring[taken++ % CAPACITY];
    } else if (dropped) {
        next = (kept_message){HL_LOG_WARNING, hl_format("%zu messages of the log were dropped", dropped)};
        dropped = 0;
    }
    pthread_mutex_unlock(&lock);
    *level = next.level;
    return next.text;
}
