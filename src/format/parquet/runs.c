#include "format/parquet/runs.h"

enum {
    GROUP = 8,
    /* The longest packed run whose header is one byte. Other writers stop there too. */
    BLOCK = 63 * GROUP,
};

void hl_runs_add_repeated(hl_runs *runs, uint16_t number, size_t count)
{
    if (!runs->rest.count && (!runs->first_count || runs->first == number)) {
        runs->first = number;
        runs->first_count += count;
        return;
    }
    hl_vec_reserve(&runs->rest, runs->rest.count + count);
    for (size_t i = 0; i < count; i++)
        runs->rest.items[runs->rest.count + i] = number;
    runs->rest.count += count;
}

static void append_run(uint16_t number, size_t count, unsigned width, hl_buf *out)
{
    if (!count)
        return;
    size_t header = count << 1;
    for (; header >= 0x80; header >>= 7)
        hl_buf_append_byte(out, (int)(header & 0x7f) | 0x80);
    hl_buf_append_byte(out, (int)header);
    hl_buf_append(out, &number, (width + 7) / 8);
}

static uint64_t pack_four(const uint16_t *numbers, unsigned width)
{
    return numbers[0] | (uint64_t)numbers[1] << width | (uint64_t)numbers[2] << 2 * width |
           (uint64_t)numbers[3] << 3 * width;
}

/* Writes 16 bytes, of which `width` count. */
static void pack_group(const uint16_t numbers[GROUP], unsigned width, char *out)
{
    __extension__ unsigned __int128 bits = pack_four(numbers + 4, width);
    bits = bits << 4 * width | pack_four(numbers, width);
    memcpy(out, &bits, sizeof bits);
}

static void append_packed(const uint16_t *numbers, size_t count, unsigned width, hl_buf *out)
{
    size_t groups = (count + GROUP - 1) / GROUP;
    hl_buf_append_byte(out, (int)(groups << 1 | 1));
    char *at = hl_buf_reserve(out, groups * width + 16);
    for (; count >= GROUP; count -= GROUP, numbers += GROUP, at += width)
        pack_group(numbers, width, at);
    if (count) {
        uint16_t padded[GROUP] = {0};
        memcpy(padded, numbers, count * sizeof *numbers);
        pack_group(padded, width, at);
    }
    out->size += groups * width;
}

/* Runs shorter than a block are left to the page's compression. */
void hl_runs_encode(const hl_runs *runs, uint16_t largest, hl_buf *out)
{
    unsigned width = hl_runs_bit_width(largest);
    uint16_t number = runs->first;
    size_t repeats = runs->first_count;
    for (size_t start = 0; start < runs->rest.count; start += BLOCK) {
        const uint16_t *block = runs->rest.items + start;
        size_t count = HL_MIN(runs->rest.count - start, BLOCK);
        bool is_uniform = memcmp(block, block + 1, (count - 1) * sizeof *block) == 0;
        if (!is_uniform || block[0] != number) {
            append_run(number, repeats, width, out);
            number = block[0];
            repeats = 0;
        }
        if (is_uniform)
            repeats += count;
        else
            append_packed(block, count, width, out);
    }
    append_run(number, repeats, width, out);
}
