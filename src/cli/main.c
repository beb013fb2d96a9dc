#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sysexits.h>
#include <unistd.h>

#include "console.h"
#include "flags.h"
#include "help.h"
#include "hoodlet/unstable/text.h"
#include "hoodlet/version.h"
#include "stop.h"

enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_BY_SIGNAL = 128, /* Plus its number, as shells report it. */
};

static hl_status find_command(const char *name, const cli_command **out, hl_error *err)
{
    const char *near = NULL;
    for (const cli_command *const *command = cli_commands; *command; command++) {
        *out = *command;
        if (strcmp((*command)->name, name) == 0)
            return HL_OK;
        if (!near && hl_option_is_near(name, (*command)->name))
            near = (*command)->name;
    }
    if (near)
        return cli_fail(err, HL_BAD_OPTION, "unknown command '%s'; did you mean '%s'?", name, near);
    if (name[0] == '-')
        return cli_fail(err, HL_BAD_OPTION, "the command comes first, before %.*s; see hoodlet --help",
                        (int)strcspn(name, "="), name);
    return cli_fail(err, HL_BAD_OPTION, "unknown command '%s'; see hoodlet --help", name);
}

static hl_status run(cli_words words, hl_error *err)
{
    const char *first = words.items[0];
    if (strcmp(first, "--version") == 0) {
        printf("hoodlet %s\n", hl_version());
        return HL_OK;
    }
    bool is_help = strcmp(first, "help") == 0 || cli_flags_ask_for_help((cli_words){words.items, 1});
    if (is_help && words.count == 1) {
        cli_help_program(stdout);
        return HL_OK;
    }
    const cli_command *command;
    hl_status status = find_command(words.items[is_help], &command, err);
    if (status != HL_OK)
        return status;
    cli_words arguments = {words.items + 1, words.count - 1};
    if (is_help || cli_flags_ask_for_help(arguments)) {
        cli_help_command(command, stdout);
        return HL_OK;
    }
    cli_call call;
    status = cli_flags_parse(command, arguments, &call, err);
    if (status == HL_OK)
        status = command->run(&call, err);
    cli_call_free(&call);
    return status;
}

/* As after `| head`. */
static bool reader_has_gone(void)
{
    struct pollfd output = {.fd = STDOUT_FILENO};
    return poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP));
}

int main(int argc, char **argv)
{
    /* A closed socket must be an error that the library can handle, and not the end of the process. */
    signal(SIGPIPE, SIG_IGN);
    cli_console_start();
    if (argc < 2) {
        cli_help_program(stderr);
        return EXIT_USAGE;
    }
    hl_error err = {0};
    hl_status status = run((cli_words){(const char **)argv + 1, (size_t)argc - 1}, &err);
    cli_status_clear();
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == HL_OK && !reader_has_gone())
        status = cli_fail(&err, HL_IO, "cannot write the output: %s", strerror(errno));

    if (status == HL_OK || (status == HL_CANCELLED && reader_has_gone()))
        return EXIT_DONE;
    if (err.message[0])
        cli_report_error(&err);
    if (status == HL_CANCELLED && cli_stop_is_asked())
        return EXIT_BY_SIGNAL + cli_stop_signal();
    return status == HL_BAD_OPTION                                    ? EXIT_USAGE
           : status == HL_UNREACHABLE || status == HL_OUTCOME_UNKNOWN ? EX_TEMPFAIL
                                                                      : EXIT_FAILED;
}
