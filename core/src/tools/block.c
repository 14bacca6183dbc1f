#include "tools/block.h"

#include <string.h>

#include "base/text.h"
#include "chat/frame.h"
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

/* The best memory is cut rather than dropped, since no lesser one can stand in for it. */
static void cut_to_fit(mp_buf *line, size_t room)
{
    static const char mark[] = " [cut]\n";
    enum { LEAST_WORTH_SHOWING = 60 };
    if (room < LEAST_WORTH_SHOWING)
        return;
    room -= strlen(mark);
    size_t size = mp_text_prefix(line->data, line->size, room);
    while (utf16_length(line->data, size) > room) {
        size_t over = (utf16_length(line->data, size) - room + 1) / 2;
        size = mp_text_prefix(line->data, size, mp_text_length(line->data, size) - over);
    }
    mp_buf_truncate(line, size);
    mp_buf_puts(line, mark);
}

size_t mp_block_write(mp_buf *out, const json_t *memories, size_t max_length)
{
    size_t frame = strlen(opening) + strlen(closing);
    size_t room = max_length > frame ? max_length - frame : 0;
    size_t count = 0;
    mp_buf line = {0};
    for (; count < json_array_size(memories); count++) {
        mp_buf_truncate(&line, 0);
        mp_buf_printf(&line, "%zu. ", count + 1);
        mp_print_memory(&line, json_array_get(memories, count), 0);
        defuse_tags(&line);
        if (!count && utf16_length(line.data, line.size) > room)
            cut_to_fit(&line, room);
        size_t length = utf16_length(line.data, line.size);
        if (length > room)
            break;
        room -= length;
        mp_buf_puts(out, count ? "" : opening);
        mp_buf_add(out, line.data, line.size);
    }
    mp_buf_puts(out, count ? closing : "");
    out->failed |= line.failed;
    mp_buf_free(&line);
    return count;
}
