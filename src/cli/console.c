#include "console.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hoodlet/output.h"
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

static pthread_mutex_t console_lock = PTHREAD_MUTEX_INITIALIZER;
static char *live_line; /* Under console_lock; NULL if none is shown. */
static double drawn_at; /* Under console_lock. */

/* With wrapping off the terminal cuts a long line itself, and erasing one row is always enough. */
static void draw_live_line(void)
{
    if (live_line)
        fprintf(stderr, "\033[?7l" ERASE_LINE "%s\033[?7h", live_line);
}

static void print_line(const char *colour, const char *label, const char *message)
{
    char *printable = hl_text_printable(message);
    bool is_coloured = has_colour && *label;
    pthread_mutex_lock(&console_lock);
    fprintf(stderr, "%s%s%s%s%s\n", live_line ? ERASE_LINE : "", is_coloured ? colour : "", label,
            is_coloured ? "\033[0m" : "", printable);
    draw_live_line();
    pthread_mutex_unlock(&console_lock);
    free(printable);
}

static void print_log(void *context, hl_log_level level, const char *message)
{
    (void)context;
    if (level < lowest_shown)
        return;
    if (level == HL_LOG_WARNING)
        print_line("\033[1;33m", "warning: ", message);
    else
        print_line("\033[2m", level == HL_LOG_DEBUG ? "debug: " : "", message);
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

CLI_PRINTF(2, 0) static void log_formatted(hl_log_level level, const char *format, va_list arguments)
{
    char message[LINE_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    print_log(NULL, level, message);
}

void cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_formatted(HL_LOG_INFO, format, arguments);
    va_end(arguments);
}

void cli_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_formatted(HL_LOG_WARNING, format, arguments);
    va_end(arguments);
}

void cli_report_error(const hl_error *err)
{
    print_line("\033[1;31m", "error: ", err->message);
}

bool cli_status_is_live(void)
{
    return is_terminal && lowest_shown <= HL_LOG_INFO;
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
