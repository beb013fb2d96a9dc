#ifndef HL_CLI_DEMO_LIVE_H
#define HL_CLI_DEMO_LIVE_H

/* `demo --metrics`: a pipeline with traffic that rises and falls, for the status page to show. */

#include "hoodlet/options.h"

/* Until a signal. `options` name the broker, and are added to. */
HL_MUST_USE hl_status cli_demo_stream_on(const char *table, const char *topic, hl_options *options, hl_error *err);

#endif
