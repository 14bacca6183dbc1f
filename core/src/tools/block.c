#include "tools/block.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "chat/frame.h"
#include "tools/excerpt.h"
#include "tools/print.h"

static const char opening[] = "<" MP_BLOCK_TAG ">\n" MP_BLOCK_HEADING "\n";
static const char closing[] = "</" MP_BLOCK_TAG ">";

static size_t utf16_length(const char *text, size_t size)
{
    size_t length = mp_text_length(text, size);
    for (size_t i = 0; i < size; i++)
        length += (unsigned char)text[i] >= 0xF0;
    return length;
}

/* Reads on from a '<' as a model might: past slashes, gaps and what is invisible, in any case. */
static bool spells_tag(const char *at, const char *end)
{
    const char *wanted = MP_BLOCK_TAG;
    for (int32_t c = 0, before = 0; *wanted && at < end; before = c) {
        c = mp_text_next(&at, end);
        bool is_line_break = before == '\\' && c == 'n';
        if (c == *wanted || c == *wanted - 'a' + 'A')
            wanted++;
        else if (c != '/' && c != '\\' && !is_line_break && !mp_is_space(c) && !mp_is_format(c))
            break;
    }
    return !*wanted;
}

/* Whatever a model might take for the frame's own tag gets a round bracket instead. */
static void defuse_tags(mp_buf *line)
{
    for (char *at = line->data; at && (at = strchr(at, '<')); at++) {
        if (spells_tag(at + 1, line->data + line->size))
            *at = '(';
    }
}

/* A longer memory is cut down to this before a lesser one is dropped for it. */
enum { FAIR_COST = 240, LEAST_WORTH_SHOWING = 40 };

/* What a memory would take of the block. */
typedef struct {
    size_t heading; /* The length of all but its text. */
    size_t length;
    size_t cost;
} claim;

static void write_line(mp_buf *line, size_t number, const json_t *memory)
{
    mp_buf_truncate(line, 0);
    mp_buf_printf(line, "%zu. ", number);
    mp_print_memory(line, memory, 0);
    defuse_tags(line);
}

static bool measure(json_t *hit, size_t number, mp_buf *line, claim *taken)
{
    json_t *shown = mp_hit_excerpt(hit, NULL, SIZE_MAX);
    json_t *bare = mp_json_shallow_copy(hit);
    bool ok = shown && mp_json_put(bare, "content", json_string(""));
    if (ok) {
        const json_t *text = json_object_get(shown, "content");
        write_line(line, number, bare);
        taken->heading = utf16_length(line->data, line->size);
        write_line(line, number, shown);
        taken->length = utf16_length(line->data, line->size) - taken->heading;
        taken->cost = mp_text_cost(json_string_value(text), json_string_length(text));
    }
    json_decref(shown);
    json_decref(bare);
    return ok && !line->failed;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* With no text costing more than `cap`. */
static bool all_fit(const claim *claims, size_t count, size_t cap, mp_block_budget budget)
{
    size_t length = strlen(opening) + strlen(closing);
    size_t cost = 0;
    for (const claim *next = claims; next < claims + count; next++) {
        length +=
            next->heading + (next->cost <= cap ? next->length : smaller(next->length + 2, cap));
        cost += smaller(next->cost, cap);
    }
    return length <= budget.length && cost <= budget.cost;
}

/* The highest that fits, up to what a tool shows of a text, or 0 if none does. */
static size_t find_cap(const claim *claims, size_t count, mp_block_budget budget)
{
    size_t low = 0;
    for (size_t high = MP_CONTENT_LENGTH; low < high;) {
        size_t middle = (low + high + 1) / 2;
        if (all_fit(claims, count, middle, budget))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* The best memory is cut further rather than dropped, since no lesser one can stand in for it. */
static size_t share_out(const claim *claims, size_t *count, mp_block_budget budget)
{
    while (*count > 1 && !all_fit(claims, *count, FAIR_COST, budget))
        --*count;
    budget.cost = budget.cost < LEAST_WORTH_SHOWING ? LEAST_WORTH_SHOWING : budget.cost;
    size_t cap = find_cap(claims, *count, budget);
    *count = cap < LEAST_WORTH_SHOWING ? 0 : *count;
    return cap;
}

size_t mp_block_write(mp_buf *out, const json_t *memories, const char *query,
                      mp_block_budget budget)
{
    size_t count = json_array_size(memories);
    claim *claims = calloc(count + 1, sizeof *claims);
    mp_buf line = {0};
    bool ok = claims != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = measure(json_array_get(memories, i), i + 1, &line, &claims[i]);
    size_t cap = ok ? share_out(claims, &count, budget) : 0;
    mp_buf_puts(out, count ? opening : "");
    for (size_t i = 0; ok && i < count; i++) {
        json_t *shown = mp_hit_excerpt(json_array_get(memories, i), query,
                                       claims[i].cost <= cap ? SIZE_MAX : cap);
        ok = shown != NULL;
        if (ok)
            write_line(&line, i + 1, shown);
        mp_buf_add(out, line.data, line.size);
        json_decref(shown);
    }
    mp_buf_puts(out, count ? closing : "");
    out->failed |= !ok || line.failed;
    mp_buf_free(&line);
    free(claims);
    return count;
}
