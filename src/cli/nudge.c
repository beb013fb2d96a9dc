#include "nudge.h"

#include <signal.h>
#include <stddef.h>
#include <unistd.h>

static void nudge_again(int number)
{
    (void)number;
    alarm(1);
}

void cli_start_nudging(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = nudge_again}, NULL);
    alarm(1);
}

void cli_stop_nudging(void)
{
    signal(SIGALRM, SIG_IGN);
    alarm(0);
}
