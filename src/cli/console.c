#include "console.h"

#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "fold.h"
#include "hoodlet/output.h"
#include "hoodlet/unstable/run.h"
#include "hoodlet/unstable/text.h"
#include "human.h"

#define ERASE_LINE "\r\033[K"
#define REDRAW_SECONDS 0.1

enum {
    LINE_SIZE = 4096,
    BAR_WIDTH = 24,
};

/* Set before any other thread starts. */
static hl_log_level lowest_shown = HL_LOG_INFO;
static bool is_terminal;
static bool has_colour;
static bool is_json;
static bool folds_warnings;

static pthread_mutex_t console_lock = PTHREAD_MUTEX_INITIALIZER;
static char *live_line; /* Under console_lock; NULL if none is shown. */
static double drawn_at; /* Under console_lock. */

/* With wrapping off the terminal cuts a long line itself, and erasing one row is always enough. */
static void draw_live_line(void)
{
    if (live_line)
        fprintf(stderr, "\033[?7l" ERASE_LINE "%s\033[?7h", live_line);
}

static void print_as_text(const cli_log_line *line)
{
    static const struct {
        const char *colour, *label;
    } styles[] = {[HL_LOG_DEBUG] = {"\033[2m", "debug: "},
                  [HL_LOG_INFO] = {"", ""},
                  [HL_LOG_WARNING] = {"\033[1;33m", "warning: "},
                  [CLI_LOG_ERROR] = {"\033[1;31m", "error: "}};
    const char *name = line->pipeline ? line->pipeline : "";
    /* A message may begin with its table's name, which is often the pipeline's too. */
    bool is_named = strncmp(line->message, name, strlen(name)) == 0 && line->message[strlen(name)] == ':';
    char *pipeline = hl_text_printable(is_named ? "" : name);
    char *message = hl_text_printable(line->message);
    bool is_coloured = has_colour && *styles[line->level].colour;
    fprintf(stderr, "%s%s%s%s%s%s%s\n", live_line ? ERASE_LINE : "", is_coloured ? styles[line->level].colour : "",
            styles[line->level].label, is_coloured ? "\033[0m" : "", pipeline, *pipeline ? ": " : "", message);
    draw_live_line();
    free(message);
    free(pipeline);
}

/* Under console_lock. */
static void print_line(const cli_log_line *line)
{
    if (is_json)
        cli_log_print_json(line, stderr);
    else
        print_as_text(line);
}

static void log_line(int level, const char *message, const char *members)
{
    if (level < (int)lowest_shown)
        return;
    const cli_log_line line = {level, hl_log_pipeline(), message, members};
    pthread_mutex_lock(&console_lock);
    if (level != HL_LOG_WARNING || !folds_warnings || !cli_fold_takes(&line, cli_seconds(), print_line))
        print_line(&line);
    pthread_mutex_unlock(&console_lock);
}

static void print_log(void *context, hl_log_level level, const char *message)
{
    (void)context;
    log_line((int)level, message, NULL);
}

void cli_console_start(void)
{
    const char *kind = getenv("TERM");
    const char *no_colour = getenv("NO_COLOR");
    is_terminal = isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
    has_colour = is_terminal && !(no_colour && *no_colour);
    hl_log_set_handler(print_log, NULL);
}

void cli_console_show_from(hl_log_level lowest)
{
    lowest_shown = lowest;
}

void cli_console_set_format(const char *format)
{
    if (format)
        is_json = strcasecmp(format, "json") == 0;
}

void cli_console_fold_warnings(void)
{
    folds_warnings = lowest_shown > HL_LOG_DEBUG;
}

void cli_console_unfold(bool is_last)
{
    pthread_mutex_lock(&console_lock);
    cli_fold_release(is_last ? INFINITY : cli_seconds(), print_line);
    pthread_mutex_unlock(&console_lock);
}

CLI_PRINTF(3, 0)
static void log_formatted(hl_log_level level, const char *members, const char *format, va_list arguments)
{
    char message[LINE_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    log_line((int)level, message, members);
}

void cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_formatted(HL_LOG_INFO, NULL, format, arguments);
    va_end(arguments);
}

void cli_note_with(const char *members, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_formatted(HL_LOG_INFO, members, format, arguments);
    va_end(arguments);
}

void cli_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_formatted(HL_LOG_WARNING, NULL, format, arguments);
    va_end(arguments);
}

void cli_report_error(const hl_error *err)
{
    log_line(CLI_LOG_ERROR, err->message, NULL);
}

bool cli_status_is_live(void)
{
    return is_terminal && !is_json && lowest_shown <= HL_LOG_INFO;
}

/* Adds the formatted text to what `line` holds, and shows it. */
CLI_PRINTF(2, 0) static void show_live(char line[LINE_SIZE], const char *format, va_list arguments)
{
    if (!cli_status_is_live())
        return;
    size_t used = strlen(line);
    vsnprintf(line + used, LINE_SIZE - used, format, arguments);
    double now = cli_seconds();
    pthread_mutex_lock(&console_lock);
    bool is_due = !live_line || now - drawn_at >= REDRAW_SECONDS;
    free(live_line);
    live_line = hl_text_printable(line);
    if (is_due) {
        draw_live_line();
        drawn_at = now;
    }
    pthread_mutex_unlock(&console_lock);
}

void cli_status(const char *format, ...)
{
    char line[LINE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    show_live(line, format, arguments);
    va_end(arguments);
}

void cli_progress(double fraction_done, const char *format, ...)
{
    int percent = fraction_done >= 1 ? 100 : fraction_done > 0 ? (int)(fraction_done * 100) : 0;
    char line[LINE_SIZE];
    char *end = line;
    for (int i = 0; i < BAR_WIDTH; i++)
        end = stpcpy(end, i < percent * BAR_WIDTH / 100 ? "█" : "░");
    snprintf(end, sizeof line - (size_t)(end - line), " %3d%%  ", percent);
    va_list arguments;
    va_start(arguments, format);
    show_live(line, format, arguments);
    va_end(arguments);
}

void cli_status_clear(void)
{
    pthread_mutex_lock(&console_lock);
    if (live_line)
        fputs(ERASE_LINE, stderr);
    free(live_line);
    live_line = NULL;
    pthread_mutex_unlock(&console_lock);
}
