#include "base/zone_database.h"

#include <chrono>
#include <stdexcept>

bool hl_zone_database_period(const char *name, int64_t utc_seconds, int32_t *offset_seconds, int64_t *end_seconds)
{
    using namespace std::chrono;
    try {
        const sys_info period = locate_zone(name)->get_info(sys_seconds(seconds(utc_seconds)));
        *offset_seconds = static_cast<int32_t>(period.offset.count());
        *end_seconds = period.end.time_since_epoch().count();
        return true;
    } catch (const std::runtime_error &) {
        return false;
    }
}
