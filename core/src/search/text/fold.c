#include "search/text/fold.h"

#include <utf8proc.h>

#include "base/bytes.h"
#include "base/text.h"

#define HIGH_BITS UINT64_C(0x8080808080808080)

enum { LONGEST_EXPANSION = 32, PENDING_SIZE = 256 };

/* Characters that wait to be composed again, so that Korean and kana keep their syllables. */
typedef struct {
    int32_t chars[PENDING_SIZE];
    size_t count;
} pending;

/* Marks that writers leave out at will. Those of Indic scripts and Thai are part of the word. */
static bool is_optional_mark(int32_t c)
{
    bool in_range = (c >= 0x0300 && c <= 0x036F) || (c >= 0x0483 && c <= 0x06FF) ||
                    (c >= 0x1AB0 && c <= 0x1AFF) || (c >= 0x1DC0 && c <= 0x20FF) ||
                    (c >= 0xFE00 && c <= 0xFE2F);
    return in_range && (utf8proc_category(c) == UTF8PROC_CATEGORY_MN ||
                        utf8proc_category(c) == UTF8PROC_CATEGORY_ME);
}

/* What people type for characters that Unicode does not decompose. */
static const char *plain_spelling(int32_t c)
{
    static const struct {
        int32_t c;
        char plain[4];
    } spellings[] = {
        {0x00E6, "ae"}, {0x00F0, "d"}, {0x00F8, "o"}, {0x00FE, "th"}, {0x0111, "d"},
        {0x0127, "h"},  {0x0131, "i"}, {0x0142, "l"}, {0x0153, "oe"}, {0x02BC, "'"},
        {0x061F, "?"},  {0x0640, ""},  {0x2010, "-"}, {0x2019, "'"},
    };
    for (size_t i = 0; i < MP_COUNT(spellings) && spellings[i].c <= c; i++) {
        if (spellings[i].c == c)
            return spellings[i].plain;
    }
    return NULL;
}

static void keep(pending *held, int32_t c)
{
    enum { CYRILLIC_I = 0x0438, BREVE = 0x0306 };
    /* Short i is a letter of its own, and Russian endings depend on it. */
    bool is_short_i = c == BREVE && held->count && held->chars[held->count - 1] == CYRILLIC_I;
    const char *plain = plain_spelling(c);
    if (plain) {
        while (*plain)
            held->chars[held->count++] = (unsigned char)*plain++;
    } else if (is_short_i || !is_optional_mark(c)) {
        held->chars[held->count++] = c;
    }
}

static void decompose(pending *held, int32_t c)
{
    enum { ZERO_WIDTH_SPACE = 0x200B, TRADE_MARK = 0x2122 };
    int32_t parts[LONGEST_EXPANSION];
    int unused = 0;
    if (c < 0 || c == ZERO_WIDTH_SPACE || c == TRADE_MARK)
        c = ' ';
    utf8proc_ssize_t count = utf8proc_decompose_char(
        c, parts, LONGEST_EXPANSION,
        UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE, &unused);
    for (utf8proc_ssize_t i = 0; i < count && count <= LONGEST_EXPANSION; i++)
        keep(held, parts[i]);
}

/* Writes all but the last `spare` characters, which may yet combine with what follows. */
static void release(pending *held, size_t spare, mp_buf *out)
{
    utf8proc_ssize_t composed = utf8proc_normalize_utf32(held->chars, (utf8proc_ssize_t)held->count,
                                                         UTF8PROC_COMPOSE | UTF8PROC_STABLE);
    held->count = 0;
    for (utf8proc_ssize_t i = 0; i < composed; i++) {
        uint8_t bytes[4];
        if ((size_t)(composed - i) <= spare)
            held->chars[held->count++] = held->chars[i];
        else
            mp_buf_add(out, bytes, (size_t)utf8proc_encode_char(held->chars[i], bytes));
    }
}

void mp_fold(mp_buf *out, const char *text, size_t size)
{
    const char *end = text + size;
    pending held;
    held.count = 0;
    while (text < end) {
        const char *ascii = text;
        while (end - text >= 8 && !(mp_little_endian((const uint8_t *)text) & HIGH_BITS))
            text += 8;
        while (text < end && (unsigned char)*text < 0x80)
            text++;
        mp_buf_add(out, ascii, (size_t)(text - ascii));
        while (text < end && (unsigned char)*text >= 0x80) {
            if (held.count > PENDING_SIZE - 2 * LONGEST_EXPANSION)
                release(&held, 1, out);
            decompose(&held, mp_text_next(&text, end));
        }
        release(&held, 0, out);
    }
}
