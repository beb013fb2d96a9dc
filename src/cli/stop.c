#include "stop.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

#include "hoodlet/unstable/waits.h"

static atomic_int received;

static void note_signal(int number)
{
    atomic_store(&received, number);
    hl_waits_cut_short();
}

void cli_stop_on_signals(void)
{
    /* Without SA_RESTART, so that a blocked read or sleep returns and sees the request. Supervisors send SIGTERM to
     * both the process and its group, so a second one of those means nothing new. */
    struct sigaction action = {.sa_handler = note_signal};
    sigaction(SIGTERM, &action, NULL);
    action.sa_flags = SA_RESETHAND;
    sigaction(SIGINT, &action, NULL);
}

bool cli_stop_is_asked(void)
{
    return cli_stop_signal() != 0;
}

int cli_stop_signal(void)
{
    return atomic_load(&received);
}
