#ifndef HL_WRITE_MERGE_CHOICE_H
#define HL_WRITE_MERGE_CHOICE_H

/* Hudi 0.x leaves a copy-on-write table's merge rule to each job, and does not record it. */

#include "hoodlet/options.h"
#include "table/config.h"

/* Gives such a table the rule that the options name, before they are recalled. With `says`, it logs which rule holds
 * and why. */
void hl_merge_choice_make(hl_table_config *config, const hl_options *options, bool says);

#endif
