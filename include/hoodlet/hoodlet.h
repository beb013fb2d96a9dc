#ifndef HOODLET_HOODLET_H
#define HOODLET_HOODLET_H

/* All of the library. A program compiled against these headers keeps working with later releases: structs that the
 * caller provides never change, and those that the library provides only grow at their end. */

#include "hoodlet/catalog.h"
#include "hoodlet/ingest.h"
#include "hoodlet/inspect.h"
#include "hoodlet/log.h"
#include "hoodlet/options.h"
#include "hoodlet/output.h"
#include "hoodlet/read.h"
#include "hoodlet/split.h"
#include "hoodlet/sql.h"
#include "hoodlet/upkeep.h"
#include "hoodlet/verify.h"
#include "hoodlet/version.h"
#include "hoodlet/write.h"

#endif
