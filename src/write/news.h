#ifndef HL_WRITE_NEWS_H
#define HL_WRITE_NEWS_H

/* What other writers have done between two looks at the timeline. */

#include "write/index.h"

/* A zeroed one is no news. */
typedef struct hl_news {
    hl_time instant;     /* Of one of the changes to the table's files; not set if there is none. */
    bool is_everywhere;  /* There is no telling which partitions changed. */
    hl_names partitions; /* Otherwise, these did. */
    bool ends_plan;      /* Which may have held groups of other partitions too. */
} hl_news;

HL_MUST_USE hl_status hl_news_gather(hl_table *table, const hl_timeline *before, const hl_timeline *now, hl_news *out,
                                     hl_error *err);

/* Whether the rows of the commit in progress might have been routed otherwise, had this been known. */
bool hl_news_concern(const hl_news *news, const hl_index *index);

/* Whether all that the index knows of other partitions still holds. */
bool hl_news_are_confined(const hl_news *news, const hl_index *index);

void hl_news_free(hl_news *news);

#endif
