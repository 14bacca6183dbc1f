#include "tools/block.h"

#include <stdlib.h>
#include <string.h>

#include "backends/backend.h"
#include "base/text.h"
#include "chat/frame.h"
#include "tools/excerpt.h"
#include "tools/print.h"

static const char opening[] = "<" MP_BLOCK_TAG ">\n" MP_BLOCK_HEADING "\n";
static const char profile_opening[] = "<" MP_BLOCK_TAG ">\n" MP_PROFILE_HEADING "\n";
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
} line_size;

static void write_line(mp_buf *line, const json_t *memory)
{
    mp_buf_truncate(line, 0);
    mp_print_memory(line, memory, 0);
    defuse_tags(line);
}

static bool measure(json_t *hit, size_t number, mp_buf *line, line_size *taken)
{
    json_t *shown = mp_hit_excerpt(hit, NULL, SIZE_MAX);
    json_t *bare = mp_json_shallow_copy(hit);
    bool ok = shown && mp_json_put(bare, "content", json_string(""));
    if (ok) {
        const json_t *text = json_object_get(shown, "content");
        write_line(line, bare);
        size_t heading = utf16_length(line->data, line->size);
        write_line(line, shown);
        taken->length = utf16_length(line->data, line->size) - heading;
        taken->heading = heading + strlen("1. ") + (number > 9) + (number > 99);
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
static bool all_fit(const line_size *sizes, size_t count, size_t cap, mp_block_budget budget)
{
    size_t length = strlen(opening) + strlen(closing);
    size_t cost = 0;
    for (const line_size *next = sizes; next < sizes + count; next++) {
        length +=
            next->heading + (next->cost <= cap ? next->length : smaller(next->length + 2, cap));
        cost += smaller(next->cost, cap);
    }
    return length <= budget.length && cost <= budget.cost;
}

/* The highest that fits, up to what a tool shows of a text, or 0 if none does. */
static size_t find_cap(const line_size *sizes, size_t count, mp_block_budget budget)
{
    size_t low = 0;
    for (size_t high = MP_CONTENT_LENGTH; low < high;) {
        size_t middle = (low + high + 1) / 2;
        if (all_fit(sizes, count, middle, budget))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* The best memory is cut further rather than dropped, since no lesser one can stand in for it. */
static size_t share_out(const line_size *sizes, size_t *count, mp_block_budget budget)
{
    while (*count > 1 && !all_fit(sizes, *count, FAIR_COST, budget))
        --*count;
    budget.cost = budget.cost < LEAST_WORTH_SHOWING ? LEAST_WORTH_SHOWING : budget.cost;
    size_t cap = find_cap(sizes, *count, budget);
    *count = cap < LEAST_WORTH_SHOWING ? 0 : *count;
    return cap;
}

json_t *mp_block_lines(const json_t *memories, const char *query, mp_block_budget budget)
{
    size_t count = json_array_size(memories);
    line_size *sizes = calloc(count + 1, sizeof *sizes);
    json_t *lines = json_array();
    mp_buf line = {0};
    bool ok = sizes && lines;
    for (size_t i = 0; ok && i < count; i++)
        ok = measure(json_array_get(memories, i), i + 1, &line, &sizes[i]);
    size_t cap = ok ? share_out(sizes, &count, budget) : 0;
    for (size_t i = 0; ok && i < count; i++) {
        json_t *shown = mp_hit_excerpt(json_array_get(memories, i), query,
                                       sizes[i].cost <= cap ? SIZE_MAX : cap);
        if (shown)
            write_line(&line, shown);
        ok = shown && mp_json_push(lines, mp_json_from_buf(&line));
        json_decref(shown);
    }
    mp_buf_free(&line);
    free(sizes);
    return mp_json_keep_if(ok, lines);
}

/* It goes with every request, so a line has no more than the day. */
static void write_fact(mp_buf *line, const json_t *fact)
{
    mp_buf_truncate(line, 0);
    mp_buf_printf(line, "[%.*s] ", MP_DATE_SIZE, mp_json_text(fact, mp_memory_date_key(fact)));
    mp_print_text(line, mp_json_text(fact, "content"), MP_CONTENT_LENGTH);
    mp_buf_puts(line, "\n");
    defuse_tags(line);
}

json_t *mp_profile_lines(const json_t *facts, size_t length)
{
    json_t *lines = json_array();
    size_t used = strlen(profile_opening) + strlen(closing);
    mp_buf line = {0};
    bool ok = lines != NULL;
    for (size_t i = 0; ok && i < json_array_size(facts); i++) {
        const json_t *fact = json_array_get(facts, i);
        write_fact(&line, fact);
        size_t more = strlen("- ") + utf16_length(line.data, line.size);
        /* An older fact must not stand alone where a newer one has had no room. */
        if (used + more > length && !mp_json_flag(fact, "standing"))
            break;
        ok = mp_json_push(lines, used + more <= length ? mp_json_from_buf(&line) : json_null());
        used += used + more <= length ? more : 0;
    }
    ok = ok && !line.failed;
    mp_buf_free(&line);
    return mp_json_keep_if(ok, lines);
}

static json_t *frame(const char *start, const json_t *lines, bool is_numbered)
{
    mp_buf text = {0};
    for (size_t i = 0; i < json_array_size(lines); i++) {
        mp_buf_puts(&text, i ? "" : start);
        if (is_numbered)
            mp_buf_printf(&text, "%zu. ", i + 1);
        else
            mp_buf_puts(&text, "- ");
        mp_buf_puts(&text, mp_json_text(json_array_get(lines, i), "text"));
    }
    mp_buf_puts(&text, text.size ? closing : "");
    json_t *framed = mp_json_from_buf(&text);
    mp_buf_free(&text);
    return framed;
}

json_t *mp_block_frame(const json_t *lines)
{
    return frame(opening, lines, true);
}

json_t *mp_profile_frame(const json_t *lines)
{
    return frame(profile_opening, lines, false);
}
