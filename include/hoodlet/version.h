#ifndef HOODLET_VERSION_H
#define HOODLET_VERSION_H

#include "hoodlet/error.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Of the library, as MAJOR.MINOR.PATCH. */
HL_PUBLIC const char *hl_version(void);

#ifdef __cplusplus
}
#endif

#endif
