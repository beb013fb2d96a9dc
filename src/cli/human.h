#ifndef HL_CLI_HUMAN_H
#define HL_CLI_HUMAN_H

/* Quantities as people read them. The text is returned by value: printf("%s", cli_size(bytes).text). */

#include <stdint.h>

typedef struct cli_quantity {
    char text[32];
} cli_quantity;

cli_quantity cli_count(uint64_t count);    /* 1,234,567 */
cli_quantity cli_size(uint64_t bytes);     /* 812 B, 1.5 MiB */
cli_quantity cli_duration(double seconds); /* 85 ms, 2.4 s, 3 min 20 s, 5 h 2 min */

/* A clock for durations, which never goes back. */
double cli_seconds(void);

#endif
