#include "decode/float_parse.h"

#include <charconv>

namespace
{

template <typename Number> hl_number_fit parse(const char *text, size_t size, Number *out)
{
    const bool has_plus = size > 1 && text[0] == '+' && text[1] != '-';
    const auto [end, error] = std::from_chars(text + has_plus, text + size, *out);
    if (error == std::errc::invalid_argument || end != text + size)
        return HL_NUMBER_MALFORMED;
    return error == std::errc() ? HL_NUMBER_FITS : HL_NUMBER_OUT_OF_RANGE;
}

} // namespace

hl_number_fit hl_double_parse(const char *text, size_t size, double *out)
{
    return parse(text, size, out);
}

hl_number_fit hl_float_parse(const char *text, size_t size, float *out)
{
    return parse(text, size, out);
}
