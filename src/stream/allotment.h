#ifndef HL_STREAM_ALLOTMENT_H
#define HL_STREAM_ALLOTMENT_H

/* One `--memory` among many pipelines. Each gets a fixed part, so that none can starve another or wait for it. */

#include "base/options.h"

/* Sets `memory` and `threads` in the options of each. HL_BAD_OPTION, naming what is needed, if `whole` has too little.
 */
HL_MUST_USE hl_status hl_allot(const hl_options *whole, hl_options *const *pipelines, size_t count, hl_error *err);

#endif
