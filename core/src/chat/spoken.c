#include "chat/spoken.h"

#include <string.h>

#include "base/text.h"
#include "chat/cuts.h"
#include "chat/frame.h"

void mp_cut(mp_cutter *cutter, const char *from, const char *to)
{
    mp_buf *out = cutter->out;
    mp_buf_add(out, cutter->rest, (size_t)(from - cutter->rest));
    const char *last = out->size ? &out->data[out->size - 1] : "\n";
    if (*last == '\n')
        to += strspn(to, " \t\r\n");
    else if (*last == ' ')
        to += strspn(to, " \t");
    else if (!strchr(" \t\r\n.,;:!?)\"'", *to))
        mp_buf_puts(out, " ");
    cutter->rest = to;
}

/* Wherever it stands, even in quotes or cut short: what was recalled is never stored again. */
static void cut_recall_blocks(mp_cutter *cutter, mp_voice voice)
{
    static const char opening[] = "<" MP_BLOCK_TAG ">";
    static const char closing[] = "</" MP_BLOCK_TAG ">";
    (void)voice;
    for (const char *start, *at = cutter->rest; (start = strstr(at, opening));) {
        at = start + strlen(opening);
        const char *heading = at + strspn(at, " \r\n");
        if (!mp_text_starts_with(heading, MP_BLOCK_HEADING) &&
            !mp_text_starts_with(heading, MP_PROFILE_HEADING))
            continue;
        const char *end = strstr(at, closing);
        mp_cut(cutter, start, end ? end + strlen(closing) : at + strlen(at));
        at = cutter->rest;
    }
}

void mp_spoken_add(mp_buf *out, const char *text, size_t size, mp_voice voice)
{
    static void (*const passes[])(mp_cutter *, mp_voice) = {cut_recall_blocks, mp_cut_blocks,
                                                            mp_cut_envelope, mp_cut_inline_data};
    mp_buf words = {0};
    mp_buf_add(&words, text, size);
    for (size_t i = 0; i < words.size; i++) {
        if (!words.data[i])
            words.data[i] = ' ';
    }
    bool was_cut = false;
    for (size_t i = 0; i < MP_COUNT(passes) && !words.failed; i++) {
        mp_buf kept = {0};
        mp_cutter cutter = {&kept, mp_buf_text(&words)};
        passes[i](&cutter, voice);
        if (cutter.rest == mp_buf_text(&words))
            continue;
        mp_buf_puts(&kept, cutter.rest);
        mp_buf_free(&words);
        words = kept;
        was_cut = true;
    }
    size = words.size;
    text = was_cut ? mp_text_trim(mp_buf_text(&words), &size) : mp_buf_text(&words);
    mp_buf_add(out, text, size);
    out->failed |= words.failed;
    mp_buf_free(&words);
}
