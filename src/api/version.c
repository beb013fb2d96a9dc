#include "hoodlet/version.h"

const char *hl_version(void)
{
    return HOODLET_VERSION;
}
