#ifndef HL_CLI_REPORT_H
#define HL_CLI_REPORT_H

/* Reports that people see in a form of their own, and programs as plain rows. */

#include "command.h"
#include "hoodlet/arrow.h"

/* A row of flat columns, valid during the visit. */
typedef struct cli_row cli_row;

/* The column must be there and of that type. A null gives "", 0 or false. Text is safe for a terminal. */
bool cli_row_has(const cli_row *row, const char *column);
const char *cli_row_text(cli_row *row, const char *column);
uint64_t cli_row_count(const cli_row *row, const char *column);
bool cli_row_is_true(const cli_row *row, const char *column);

/* As cli_row_text, but keeping the line breaks of text that has several lines. */
void cli_row_print_lines(const cli_row *row, const char *column);

bool cli_row_is_first(const cli_row *row);

/* Whether the report is for people: on a terminal, unless another output is asked for, or as `--output table`. */
bool cli_report_is_for_people(const cli_call *call);

/* Takes `rows`. For people, `show` prints each; otherwise they are printed in the format of `--output`. */
hl_status cli_report_print(const cli_call *call, struct ArrowArrayStream *rows,
                           void (*show)(void *context, cli_row *row), void *context, hl_error *err);

#endif
