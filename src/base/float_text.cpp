#include "base/float_text.h"

#include <charconv>

namespace
{

template <typename Number> size_t print_shortest(Number value, std::chars_format form, char *out)
{
    char *end = std::to_chars(out, out + HL_FLOAT_TEXT_SIZE - 1, value, form).ptr;
    *end = '\0';
    return static_cast<size_t>(end - out);
}

} // namespace

size_t hl_double_shortest(double value, char out[HL_FLOAT_TEXT_SIZE])
{
    return print_shortest(value, std::chars_format::scientific, out);
}

size_t hl_float_shortest(float value, char out[HL_FLOAT_TEXT_SIZE])
{
    return print_shortest(value, std::chars_format::scientific, out);
}

size_t hl_double_shortest_plain(double value, char out[HL_FLOAT_TEXT_SIZE])
{
    return print_shortest(value, std::chars_format::fixed, out);
}
