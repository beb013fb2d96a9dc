#include "log_line.h"

#include <stdlib.h>
#include <time.h>

#include "hoodlet/unstable/text.h"

/* The same text as a terminal would get, which is UTF-8 without control characters. */
static void print_member(const char *name, const char *text, FILE *out)
{
    char *printable = hl_text_printable(text);
    fprintf(out, ",\"%s\":\"", name);
    for (const char *at = printable; *at; at++) {
        if (*at == '"' || *at == '\\')
            fputc('\\', out);
        fputc(*at, out);
    }
    fputc('"', out);
    free(printable);
}

void cli_log_print_json(const cli_log_line *line, FILE *out)
{
    static const char *const levels[] = {"debug", "info", "warning", "error"};
    struct timespec now;
    struct tm fields;
    char time[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(time, sizeof time, "%FT%T", gmtime_r(&now.tv_sec, &fields));

    /* Built aside, so that the line is one write. */
    char *text = NULL;
    size_t size = 0;
    FILE *object = open_memstream(&text, &size);
    if (!object)
        abort();
    fprintf(object, "{\"time\":\"%s.%03ldZ\",\"level\":\"%s\"", time, now.tv_nsec / 1000000, levels[line->level]);
    if (line->pipeline)
        print_member("pipeline", line->pipeline, object);
    print_member("message", line->message, object);
    fprintf(object, "%s%s}\n", line->members ? "," : "", line->members ? line->members : "");
    fclose(object);
    fwrite(text, 1, size, out);
    free(text);
}
