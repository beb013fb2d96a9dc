#ifndef HOODLET_UNSTABLE_GENERATE_H
#define HOODLET_UNSTABLE_GENERATE_H

#include "hoodlet/options.h"

/* Gets whole lines, borrowed for the call. Anything but HL_OK, with `err` filled, ends the run. */
typedef hl_status (*hl_lines_handler)(void *context, const char *lines, size_t size, hl_error *err);

/* Makes sample messages of a `kind`: "trips", "orders" or "dns". With the options `brokers` and `topic` they go to
 * Kafka, and HL_OK means that it has confirmed every one; `handler` may then be NULL. Otherwise they go to `handler`.
 */
HL_MUST_USE hl_status hl_generate(const char *kind, const hl_options *options, hl_lines_handler handler, void *context,
                                  hl_error *err);

#endif
