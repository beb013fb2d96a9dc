#include <dlfcn.h>
#include <errno.h>
#include <histedit.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "nudge.h"
#include "sql_script.h"

enum {
    HISTORY_ENTRIES = 1000
};

typedef struct shell {
    cli_script *script;
    EditLine *editor;
    History *history;
    char history_path[PATH_MAX]; /* Empty if there is no home. */
} shell;

static const char *prompt(EditLine *editor)
{
    shell *self = NULL;
    el_get(editor, EL_CLIENTDATA, &self);
    return self->script->pending ? "     ... " : "hoodlet> ";
}

static void open_history(shell *self)
{
    HistEvent event;
    self->history = history_init();
    history(self->history, &event, H_SETSIZE, HISTORY_ENTRIES);
    const char *home = getenv("HOME");
    if (home && *home) {
        snprintf(self->history_path, sizeof self->history_path, "%s/.hoodlet_history", home);
        history(self->history, &event, H_LOAD, self->history_path);
    }
}

/* The lines of one statement make one entry. It is saved before it runs, and libedit keeps the file private. */
static void remember(shell *self, const char *line)
{
    if (!line[strspn(line, " \t\r\n")])
        return;
    HistEvent event;
    bool continues = self->script->pending && history(self->history, &event, H_FIRST) == 0;
    history(self->history, &event, continues ? H_ADD : H_ENTER, line);
    if (*self->history_path)
        history(self->history, &event, H_SAVE, self->history_path);
}

/* A package has descriptions beside libedit, since its ncurses names folders otherwise than the system's does. */
static void find_terminals(void)
{
    Dl_info libedit;
    char *folder;
    if (!dladdr(dlsym(RTLD_DEFAULT, "el_init"), &libedit))
        return;
    const char *path = libedit.dli_fname;
    if (asprintf(&folder, "%.*s/terminfo", (int)(strrchr(path, '/') - path), path) < 0)
        return;
    setenv("TERMINFO_DIRS", folder, 1);
    free(folder);
}

static void open_editor(shell *self)
{
    /* libedit drops what its locale cannot decode, and statements are UTF-8 whatever the user's locale is. */
    setlocale(LC_CTYPE, "C.UTF-8");
    find_terminals();
    /* On standard error, so that results can be sent to a file. */
    self->editor = el_init("hoodlet", stdin, stderr, stderr);
    el_set(self->editor, EL_CLIENTDATA, self);
    el_set(self->editor, EL_PROMPT, prompt);
    el_set(self->editor, EL_EDITOR, "emacs");
    el_set(self->editor, EL_SIGNAL, 1);
    el_set(self->editor, EL_HIST, history, self->history);
    el_set(self->editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(self->editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(self->editor, EL_BIND, "\t", "ed-insert", NULL); /* Pasted statements hold tabs. */
    el_source(self->editor, NULL);
}

static bool has_ended(const shell *self)
{
    return self->script->has_quit || (cli_script_signal && cli_script_signal != SIGINT);
}

static void take_line(shell *self)
{
    int size = 0;
    const char *line = el_gets(self->editor, &size);
    bool is_interrupted = !line && size < 0 && errno == EINTR;
    if (!line) {
        fputc('\n', stderr);
        self->script->has_quit = !is_interrupted;
        cli_script_drop_pending(self->script);
        return;
    }
    remember(self, line);
    hl_error err;
    if (cli_script_feed(self->script, line, &err) != HL_OK)
        cli_report_error(&err);
}

void cli_script_run_shell(cli_script *script)
{
    shell self = {.script = script};
    open_history(&self);
    open_editor(&self);
    cli_note("End a statement with a semicolon. .tables lists the tables, and .help says more.");
    while (!has_ended(&self)) {
        take_line(&self);
        if (cli_script_signal == SIGINT) {
            cli_stop_nudging();
            cli_script_signal = 0;
        }
    }
    el_end(self.editor);
    history_end(self.history);
}
