#include "decode/json.h"

#include <simdjson.h>
#include <vector>

namespace ondemand = simdjson::ondemand;
using simdjson::error_code;

static_assert(HL_TOKEN_PADDING <= simdjson::SIMDJSON_PADDING);

struct hl_json_parser {
    ondemand::parser parser;
    std::vector<char> padded;
    std::vector<hl_token> tokens;
    size_t token_count = 0;
    bool has_escapes = false; /* If not, every string can be used where it lies. */
};

namespace
{

/* simdjson's view of a token runs on to the start of the next. */
hl_view trimmed(std::string_view token)
{
    size_t size = token.size();
    if (token[size - 1] > ' ') [[likely]]
        return {token.data(), token.size()};
    while (size > 1 &&
           (token[size - 1] == ' ' || token[size - 1] == '\n' || token[size - 1] == '\r' || token[size - 1] == '\t'))
        size--;
    token.remove_suffix(token.size() - size);
    return {token.data(), token.size()};
}

hl_view unquoted(std::string_view token)
{
    size_t end = token.size() - 1;
    while (token[end] != '"') [[unlikely]]
        end--;
    return {token.data() + 1, end - 1};
}

bool is_word(hl_view text, std::string_view word)
{
    return std::string_view(text.data, text.size) == word;
}

simdjson_inline error_code read_number(ondemand::value &value, hl_token &token)
{
    ondemand::number number;
    const bool is_read = !value.get_number().get(number);
    if (is_read && number.is_int64()) {
        token.kind = HL_TOKEN_INTEGER;
        token.integer = number.get_int64();
    } else if (is_read && number.is_double() && number.get_double() != 0) { /* Zero may stand for too small. */
        token.kind = HL_TOKEN_REAL;
        token.real = number.get_double();
    } else {
        token.kind = HL_TOKEN_NUMBER;
        return is_read || hl_token_spells_number(token.text) ? simdjson::SUCCESS : simdjson::NUMBER_ERROR;
    }
    return simdjson::SUCCESS;
}

simdjson_inline error_code read_plain(const hl_json_parser &self, ondemand::value &value, std::string_view raw,
                                      hl_token &token)
{
    token.span = 1;
    if (raw[0] == '"') {
        token.kind = HL_TOKEN_STRING;
        token.text = unquoted(raw);
        if (!self.has_escapes)
            return value.get_raw_json_string().error();
        SIMDJSON_TRY(value.get_string().get(raw));
        token.text = {raw.data(), raw.size()};
        return simdjson::SUCCESS;
    }
    token.text = trimmed(raw);
    if (raw[0] == '-' || (raw[0] >= '0' && raw[0] <= '9'))
        return read_number(value, token);
    if (is_word(token.text, "null"))
        token.kind = HL_TOKEN_NULL;
    else if (is_word(token.text, "true") || is_word(token.text, "false"))
        token.kind = HL_TOKEN_BOOLEAN;
    else if (hl_token_spells_number(token.text))
        token.kind = HL_TOKEN_NUMBER;
    else
        return simdjson::TAPE_ERROR;
    return simdjson::SUCCESS;
}

error_code read_container(hl_json_parser &self, ondemand::value value, bool is_object, int depth);

simdjson_inline error_code read_value(hl_json_parser &self, ondemand::value value, hl_view name, int depth)
{
    if (self.token_count == self.tokens.size()) [[unlikely]] {
        if (self.token_count >= HL_MAX_RECORD_VALUES)
            return simdjson::CAPACITY;
        self.tokens.resize(std::min<size_t>(2 * self.token_count + 64, HL_MAX_RECORD_VALUES));
    }
    hl_token &token = self.tokens[self.token_count++];
    token.name = name;
    const std::string_view raw = value.raw_json_token();
    if (raw.empty())
        return simdjson::TAPE_ERROR;
    if (raw[0] == '{' || raw[0] == '[')
        return read_container(self, value, raw[0] == '{', depth + 1);
    return read_plain(self, value, raw, token);
}

/* Fills the last token, and appends those inside it. */
error_code read_container(hl_json_parser &self, ondemand::value value, bool is_object, int depth)
{
    const size_t index = self.token_count - 1;
    if (depth > HL_MAX_RECORD_NESTING)
        return simdjson::DEPTH_ERROR;
    if (is_object) {
        ondemand::object object;
        SIMDJSON_TRY(value.get_object().get(object));
        for (auto result : object) {
            ondemand::field field;
            SIMDJSON_TRY(std::move(result).get(field));
            hl_view name = unquoted(field.key_raw_json_token());
            if (self.has_escapes) {
                std::string_view unescaped;
                SIMDJSON_TRY(field.unescaped_key().get(unescaped));
                name = {unescaped.data(), unescaped.size()};
            }
            SIMDJSON_TRY(read_value(self, field.value(), name, depth));
        }
    } else {
        ondemand::array array;
        SIMDJSON_TRY(value.get_array().get(array));
        for (auto result : array) {
            ondemand::value element;
            SIMDJSON_TRY(result.get(element));
            SIMDJSON_TRY(read_value(self, element, {}, depth));
        }
    }
    hl_token &token = self.tokens[index];
    token.kind = is_object ? HL_TOKEN_OBJECT : HL_TOKEN_ARRAY;
    token.text = {};
    token.span = static_cast<uint32_t>(self.token_count - index);
    return simdjson::SUCCESS;
}

error_code read_document(hl_json_parser &self, hl_view text)
{
    if (!text.size)
        return simdjson::EMPTY;
    if (self.padded.size() < text.size + simdjson::SIMDJSON_PADDING)
        self.padded.resize(text.size + text.size / 2 + simdjson::SIMDJSON_PADDING);
    memcpy(self.padded.data(), text.data, text.size);
    self.padded[text.size] = '\0'; /* So that the last message's bytes cannot finish a cut-off one. */
    self.has_escapes = memchr(text.data, '\\', text.size) != nullptr;
    self.token_count = 0;

    ondemand::document document;
    ondemand::json_type type;
    ondemand::value root;
    SIMDJSON_TRY(self.parser.iterate(self.padded.data(), text.size, self.padded.size()).get(document));
    SIMDJSON_TRY(document.type().get(type));
    if (type != ondemand::json_type::object)
        return simdjson::INCORRECT_TYPE;
    SIMDJSON_TRY(document.get_value().get(root));
    SIMDJSON_TRY(read_value(self, root, {}, 0));
    return document.at_end() ? simdjson::SUCCESS : simdjson::TRAILING_CONTENT;
}

const char *explain(error_code error)
{
    switch (error) {
    case simdjson::EMPTY:
        return "it is empty";
    case simdjson::INCORRECT_TYPE:
        return "it does not begin with {";
    case simdjson::UTF8_ERROR:
        return "it is not valid UTF-8";
    case simdjson::UNCLOSED_STRING:
        return "a string has no closing quote";
    case simdjson::UNESCAPED_CHARS:
        return "a string holds a raw control character";
    case simdjson::STRING_ERROR:
        return "a string holds a bad escape";
    case simdjson::NUMBER_ERROR:
        return "a number is malformed";
    case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
        return "it does not end with }";
    case simdjson::TRAILING_CONTENT:
        return "something follows the object";
    case simdjson::DEPTH_ERROR:
        return "it is nested more than 256 deep";
    case simdjson::CAPACITY:
        return "it holds more than 1,000,000 values";
    default:
        HL_ASSERT(error != simdjson::MEMALLOC);
        return "a quote, comma, colon or bracket is missing or out of place";
    }
}

} // namespace

hl_json_parser *hl_json_parser_new(void)
{
    return new hl_json_parser();
}

void hl_json_parser_free(hl_json_parser *parser)
{
    delete parser;
}

const char *hl_json_parse(hl_json_parser *parser, hl_view text, const hl_token **out)
{
    const error_code error = read_document(*parser, text);
    *out = parser->tokens.data();
    return error ? explain(error) : nullptr;
}

bool hl_is_utf8(hl_view text)
{
    return simdjson::validate_utf8(text.data, text.size);
}
