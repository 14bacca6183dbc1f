#include "chat/words.h"

#include <string.h>
#include <utf8proc.h>

#include "base/text.h"

/* 0 unless it is part of a word. */
static int32_t plain(int32_t c)
{
    enum { MOST_PARTS = 4 };
    int32_t parts[MOST_PARTS] = {c};
    if (c < 0x80)
        return (c | 0x20) >= 'a' && (c | 0x20) <= 'z' ? c | 0x20 : c >= '0' && c <= '9' ? c : 0;
    utf8proc_category_t kind = utf8proc_category(c);
    if (kind < UTF8PROC_CATEGORY_LU || kind > UTF8PROC_CATEGORY_NO)
        return 0;
    if (c < 0x500)
        utf8proc_decompose_char(c, parts, MOST_PARTS, UTF8PROC_DECOMPOSE, &(int){0});
    return utf8proc_tolower(parts[0]);
}

bool mp_plain_word_next(const char **at, const char *end, mp_plain_word *word)
{
    word->span = (mp_span){0};
    word->size = 0;
    while (*at < end) {
        const char *next = *at;
        int32_t c = plain((unsigned char)*next < 0x80 ? *next++ : mp_text_next(&next, end));
        if (!c && word->span.start)
            break;
        if (c && !word->span.start)
            word->span.start = *at;
        if (c && c < 0x80 && word->size < MP_PLAIN_WORD_MAX)
            word->text[word->size++] = (char)c;
        else if (c && (c < 0x300 || c > 0x36F) && word->size + 4 <= MP_PLAIN_WORD_MAX)
            word->size += (size_t)utf8proc_encode_char(c, (uint8_t *)word->text + word->size);
        *at = next;
    }
    word->text[word->size] = '\0';
    word->span.size = word->span.start ? (size_t)(*at - word->span.start) : 0;
    return word->span.start != NULL;
}

bool mp_list_has(const char *list, const char *word)
{
    size_t size = strlen(word);
    for (const char *at = list; size && (at = strstr(at + 1, word));) {
        if (at[-1] == ' ' && at[size] == ' ')
            return true;
    }
    return false;
}
