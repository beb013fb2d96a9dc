#include "decode/evidence.h"

#include <stdio.h>
#include <strings.h>

#include "decode/numeral.h"
#include "decode/value.h"

enum {
    HAS_POINT = 1 << 0,
    BEYOND_INT = 1 << 1,
    BEYOND_LONG = 1 << 2,
    BEYOND_DOUBLE = 1 << 3, /* A double would lose digits of it. */
    NEEDS_DOUBLE = 1 << 4,  /* Only set for a field that has a type. */
    /* No double needs more to be told from its neighbours, so further digits were meant. */
    DOUBLE_DIGITS = 17,
};

#define LARGEST_EXACT_INTEGER (INT64_C(1) << 53)

static bool is_exact_as_double(int64_t integer)
{
    return integer >= -LARGEST_EXACT_INTEGER && integer <= LARGEST_EXACT_INTEGER;
}

static void add_digits(hl_evidence *evidence, int64_t whole, int64_t fraction)
{
    evidence->whole_digits = HL_MAX(evidence->whole_digits, whole);
    evidence->fraction_digits = HL_MAX(evidence->fraction_digits, fraction);
}

/* Also true of a longer number that is only a double printed to many places, such as 0.10000000000000000555. */
static bool survives_as_double(const hl_numeral *numeral, hl_view text)
{
    double real;
    if (numeral->digit_count <= DOUBLE_DIGITS && llabs(numeral->exponent) < 280)
        return true;
    if (numeral->digit_count > HL_MAX_DECIMAL_PRECISION ||
        hl_double_parse(text.data, text.size, &real) != HL_NUMBER_FITS)
        return false;
    char printed[64];
    hl_numeral again;
    snprintf(printed, sizeof printed, "%.*e", (int)numeral->digit_count - 1, real);
    return numeral->digit_count <= DOUBLE_DIGITS ||
           (hl_numeral_parse(hl_view_of(printed), &again) && again.digits == numeral->digits);
}

static void add_numeral(hl_evidence *evidence, const hl_numeral *numeral, hl_view text)
{
    int64_t whole = numeral->digit_count + numeral->exponent;
    int64_t integer;
    add_digits(evidence, whole, -numeral->exponent);
    if (!numeral->is_plain_integer) {
        evidence->traits |=
            HAS_POINT | ((evidence->traits & BEYOND_DOUBLE) || survives_as_double(numeral, text) ? 0 : BEYOND_DOUBLE);
    } else if (hl_numeral_to_integer(numeral, 0, INT64_MIN, INT64_MAX, &integer) != HL_NUMBER_FITS) {
        evidence->traits |= BEYOND_LONG | BEYOND_DOUBLE;
    } else if (!is_exact_as_double(integer)) {
        evidence->traits |= BEYOND_DOUBLE;
    }
}

/* Most reals are short and have no exponent, and need no closer look. */
static bool add_short_real(hl_evidence *evidence, hl_view text)
{
    const char *start = text.data + (*text.data == '-');
    size_t size = text.size - (size_t)(start - text.data);
    const char *point = memchr(start, '.', size);
    if (size > DOUBLE_DIGITS + 1 || !point || memchr(start, 'e', size) || memchr(start, 'E', size))
        return false;
    add_digits(evidence, point - start, start + size - point - 1);
    evidence->traits |= HAS_POINT;
    return true;
}

static void add_number(hl_evidence *evidence, const hl_token *token)
{
    hl_numeral numeral;
    if (token->kind == HL_TOKEN_REAL && add_short_real(evidence, token->text))
        return;
    if (token->kind == HL_TOKEN_INTEGER) {
        add_digits(evidence, (int64_t)token->text.size - (token->integer < 0), 0);
        evidence->traits |= is_exact_as_double(token->integer) ? 0 : BEYOND_DOUBLE;
    } else if (hl_numeral_parse(token->text, &numeral)) {
        add_numeral(evidence, &numeral, token->text);
    } else {
        add_digits(evidence, INT32_MAX, 0); /* NaN or infinity, which no decimal holds. */
        evidence->traits |= HAS_POINT;
    }
}

static bool is_word(hl_view text, const char *word)
{
    return text.size == strlen(word) && strncasecmp(text.data, word, text.size) == 0;
}

static unsigned kind_of_cell(hl_evidence *evidence, const hl_input_rules *rules, const hl_token *cell)
{
    hl_view text = hl_value_trim(cell->text);
    char room[HL_COMMA_NUMBER_SIZE];
    hl_numeral numeral;
    hl_written_time time;
    if (evidence->kinds & HL_SEEN_STRING || !text.size)
        return 0;
    hl_time_fit fit = hl_value_parse_time(rules, text, &time);
    if (fit <= HL_TIME_IS_TIMESTAMP)
        return fit == HL_TIME_IS_DATE ? HL_SEEN_DATE : HL_SEEN_TIMESTAMP;
    hl_view number = hl_value_number_text(rules, cell, room);
    if (hl_numeral_parse(number, &numeral) && !numeral.has_padding) {
        add_numeral(evidence, &numeral, number);
        return HL_SEEN_NUMBER;
    }
    if (!rules->has_decimal_comma && hl_numeral_parse(hl_numeral_swap_comma(text, room), &numeral) &&
        !numeral.has_padding)
        return HL_SEEN_COMMA_NUMBER;
    if (fit == HL_TIME_AMBIGUOUS && !memchr(text.data, '.', text.size)) /* With dots it is more likely a version. */
        return HL_SEEN_AMBIGUOUS_DATE;
    return is_word(text, "true") || is_word(text, "false") ? HL_SEEN_BOOLEAN : HL_SEEN_STRING;
}

void hl_evidence_add(hl_evidence *evidence, const hl_input_rules *rules, const hl_token *token)
{
    static const unsigned kinds[HL_TOKEN_LOCAL_TIME + 1] = {
        [HL_TOKEN_BOOLEAN] = HL_SEEN_BOOLEAN, [HL_TOKEN_INTEGER] = HL_SEEN_NUMBER, [HL_TOKEN_REAL] = HL_SEEN_NUMBER,
        [HL_TOKEN_NUMBER] = HL_SEEN_NUMBER,   [HL_TOKEN_STRING] = HL_SEEN_STRING,  [HL_TOKEN_OBJECT] = HL_SEEN_OBJECT,
        [HL_TOKEN_ARRAY] = HL_SEEN_ARRAY,
    };
    unsigned kind = kinds[token->kind];
    if (token->kind == HL_TOKEN_CELL)
        kind = kind_of_cell(evidence, rules, token);
    else if (kind == HL_SEEN_NUMBER)
        add_number(evidence, token);
    evidence->kinds |= kind;
}

void hl_evidence_merge(hl_evidence *evidence, const hl_evidence *other)
{
    evidence->kinds |= other->kinds;
    evidence->traits |= other->traits;
    add_digits(evidence, other->whole_digits, other->fraction_digits);
}

static hl_type number_type(const hl_evidence *evidence, bool is_key)
{
    if (!(evidence->traits & (HAS_POINT | BEYOND_LONG)))
        return HL_TYPE_LONG;
    /* As numbers, the keys 1.1 and 1.10 would be one. */
    if (is_key && evidence->traits & HAS_POINT)
        return HL_TYPE_STRING;
    if (!(evidence->traits & BEYOND_DOUBLE))
        return HL_TYPE_DOUBLE;
    return evidence->whole_digits + evidence->fraction_digits <= HL_MAX_DECIMAL_PRECISION ? HL_TYPE_DECIMAL
                                                                                          : HL_TYPE_STRING;
}

hl_field hl_evidence_field(const hl_evidence *evidence, const char *name, bool is_key)
{
    hl_field field = hl_field_make(name, HL_TYPE_STRING);
    if (evidence->kinds == HL_SEEN_BOOLEAN)
        field.type = HL_TYPE_BOOLEAN;
    else if (evidence->kinds == HL_SEEN_NUMBER)
        field.type = number_type(evidence, is_key);
    else if (evidence->kinds == HL_SEEN_DATE)
        field.type = HL_TYPE_DATE;
    else if ((evidence->kinds & ~(unsigned)HL_SEEN_DATE) == HL_SEEN_TIMESTAMP)
        field.type = HL_TYPE_TIMESTAMP;
    if (field.type == HL_TYPE_DECIMAL) {
        field.precision = HL_MAX_DECIMAL_PRECISION;
        field.scale = (int)evidence->fraction_digits;
    }
    return field;
}

const char *hl_evidence_doubt(const hl_evidence *evidence)
{
    if (evidence->kinds == HL_SEEN_AMBIGUOUS_DATE)
        return "the order of day and month is ambiguous; --date-format or --timestamp-format declares it";
    if ((evidence->kinds & ~(unsigned)HL_SEEN_NUMBER) == HL_SEEN_COMMA_NUMBER)
        return "its numbers hold a comma; give --decimal-comma if that is what it is";
    return NULL;
}

void hl_evidence_add_for_type(hl_evidence *evidence, const hl_input_rules *rules, hl_type type, const hl_token *token)
{
    hl_numeral numeral;
    int64_t integer;
    float narrow;
    double wide;
    if (type < HL_TYPE_INT || type > HL_TYPE_FLOAT || (type == HL_TYPE_LONG && token->kind == HL_TOKEN_INTEGER))
        return;
    char room[HL_COMMA_NUMBER_SIZE];
    hl_view text = hl_value_number_text(rules, token, room);
    if (!hl_numeral_parse(text, &numeral))
        return;
    bool is_too_narrow;
    if (type == HL_TYPE_FLOAT) {
        is_too_narrow = hl_float_parse(text.data, text.size, &narrow) != HL_NUMBER_FITS;
    } else {
        hl_number_fit fit = hl_numeral_to_integer(&numeral, 0, INT64_MIN, INT64_MAX, &integer);
        evidence->traits |= fit == HL_NUMBER_FITS && integer != (int32_t)integer ? BEYOND_INT : 0;
        /* A whole number beyond a long is left to be refused, since a double would round it. */
        is_too_narrow = fit != HL_NUMBER_FITS && !numeral.is_plain_integer;
    }
    if (is_too_narrow && hl_double_parse(text.data, text.size, &wide) == HL_NUMBER_FITS)
        evidence->traits |= NEEDS_DOUBLE;
}

hl_type hl_evidence_promote(const hl_evidence *evidence, hl_type type)
{
    if (evidence->traits & NEEDS_DOUBLE)
        return HL_TYPE_DOUBLE;
    return evidence->traits & BEYOND_INT ? HL_TYPE_LONG : type;
}
