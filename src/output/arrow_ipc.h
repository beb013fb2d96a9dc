#ifndef HL_OUTPUT_ARROW_IPC_H
#define HL_OUTPUT_ARROW_IPC_H

/* Arrow's IPC stream format, through libarrow. */

#ifdef __cplusplus
extern "C" {
#endif

#include "columns/batch_stream.h"
#include "storage/storage.h"

HL_MUST_USE hl_status hl_arrow_ipc_print(hl_stream_reader *rows, hl_output *output, hl_error *err);

#ifdef __cplusplus
}
#endif

#endif
