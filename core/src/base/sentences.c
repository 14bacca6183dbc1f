/* Where sentences end decides what is stored in the index, so it is part of the format. */
#include "base/sentences.h"

#include <string.h>
#include <utf8proc.h>

#include "base/ascii.h"
#include "base/text.h"

enum { HEADING_MAX = 160 };

static bool is_among(int32_t c, const int32_t *set)
{
    while (*set && *set != c)
        set++;
    return *set != 0;
}

/* Of Armenian, Arabic, Urdu, the Indic scripts, Tibetan, Burmese, Ethiopic, Khmer and CJK. These
 * end a sentence with no space after them. */
static bool is_full_stop(int32_t c)
{
    static const int32_t stops[] = {0x589,  0x61F,  0x6D4,  0x964,  0x965,  0xF0D,  0x104B,
                                    0x1362, 0x17D4, 0x3002, 0xFF01, 0xFF1F, 0xFF61, 0};
    return c >= stops[0] && is_among(c, stops);
}

static bool may_be_stop(int32_t c)
{
    return c == '.' || c == '!' || c == '?' || c == 0x2026;
}

static bool is_closer(int32_t c)
{
    static const int32_t closers[] = {'"',    '\'',   ')',    ']',    '*',    '_',    0xBB, 0x2019,
                                      0x201C, 0x201D, 0x300D, 0x300F, 0x3011, 0xFF09, 0};
    return is_among(c, closers);
}

static bool is_wide_comma(int32_t c)
{
    return c == 0x3001 || c == 0xFF0C || c == 0xFF1B;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static bool is_word_byte(char c)
{
    return mp_is_digit(c) || mp_is_letter(c) || (unsigned char)c >= 0x80;
}

static int32_t peek(const char *at, const char *end)
{
    return at < end ? mp_text_next(&at, end) : '\n';
}

static bool is_lower(int32_t c)
{
    return c > 0 && utf8proc_category(c) == UTF8PROC_CATEGORY_LL;
}

static const char *skip(const char *at, const char *end, char c)
{
    while (at < end && *at == c)
        at++;
    return at;
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}

static mp_span trimmed(const char *start, const char *end)
{
    return mp_span_trim((mp_span){start, (size_t)(end - start)});
}

/* Where the line ends, or NULL if it is too long for a heading. */
static const char *short_line_end(const char *at, const char *end)
{
    size_t left = (size_t)(end - at);
    const char *line_break = memchr(at, '\n', left < HEADING_MAX ? left : HEADING_MAX);
    return line_break || left >= HEADING_MAX ? line_break : end;
}

/* Whether the dot at `dot` is that of "Dr.", "J.", "e.g.", "etc. and", "3. Mai" or an item "1.". */
static bool abbreviates(const char *start, const char *dot, int32_t next)
{
    const char *word = dot;
    while (word > start && is_word_byte(word[-1]))
        word--;
    size_t length = mp_text_length(word, (size_t)(dot - word));
    if (!length || length > 4)
        return false;
    if (length == 4 || (length == 3 && !is_lower(next)))
        return memcmp(word, "Prof", 4) == 0 || memcmp(word, "Mrs.", 4) == 0;
    int32_t first = peek(word, dot);
    if (mp_is_digit(*word))
        return word == start || word[-1] == ' ';
    if (is_lower(first))
        return length == 1 || is_lower(next);
    return utf8proc_category(first) == UTF8PROC_CATEGORY_LU &&
           (length == 1 || is_lower(peek(dot - 1, dot)));
}

/* Whether a sentence that was wrapped goes on after the line break at `at`. */
static bool is_wrapped(const char *start, const char *at, const char *end)
{
    int32_t next = peek(skip_blanks(at + 1, end), end);
    at -= at > start && at[-1] == '\r';
    return is_lower(next) ||
           (at > start && at[-1] == ',' && next < 0x80 && is_word_byte((char)next));
}

/* Past further stops, and the quotes and brackets that close there. */
static const char *skip_closers(const char *at, const char *limit, const char *end)
{
    while (at < end) {
        int32_t c = peek(at, end);
        const char *next = at + mp_grapheme_size(at, (size_t)(end - at));
        if (next > limit || !(may_be_stop(c) || is_full_stop(c) || is_closer(c)))
            break;
        at = next;
    }
    return at;
}

/* The places at which a sentence that is too long could be parted, the best first. */
enum { AT_CLAUSE, AT_SPACE, AT_SIGN, AT_GRAPHEME, PARTINGS };

static const char *best_parting(const char *start, const char *const partings[PARTINGS])
{
    size_t kind = 0;
    while (kind < AT_GRAPHEME && partings[kind] - start < MP_SENTENCE_MAX / 3)
        kind++;
    return partings[kind];
}

static const char *sentence_end(const char *start, const char *end, bool is_code)
{
    const char *limit = end - start > MP_SENTENCE_MAX ? start + MP_SENTENCE_MAX : end;
    const char *partings[PARTINGS] = {start, start, start, start};
    for (const char *at = start; at < end; partings[AT_GRAPHEME] = at) {
        const char *here = at;
        int32_t c = peek(at, end);
        at += mp_grapheme_size(at, (size_t)(end - at));
        if (at > limit)
            return best_parting(start, partings);
        if (c < 0x80 && is_word_byte((char)c))
            continue;
        if (at[-1] == '\n' && (is_code || !is_wrapped(start, at - 1, end)))
            return here;
        if (!is_code && (is_full_stop(c) || may_be_stop(c))) {
            at = skip_closers(at, limit, end);
            bool is_before_space = mp_is_space(peek(at, end));
            if (is_full_stop(c) || (is_before_space && c != '.') ||
                (is_before_space && !abbreviates(start, here, peek(skip_blanks(at, end), end))))
                return at;
        }
        if (is_wide_comma(c) || ((c == ',' || c == ';') && mp_is_space(peek(at, end))))
            partings[AT_CLAUSE] = at;
        else if (mp_is_space(c))
            partings[AT_SPACE] = at;
        else if (c < 0x80)
            partings[AT_SIGN] = at;
    }
    return end;
}

/* The three forms of a heading. Each gives its level or 0, and sets the title. */
static int read_hashes(mp_span line, mp_span *title)
{
    const char *end = line.start + line.size;
    const char *text = skip(line.start, end, '#');
    if (text == end || text - line.start >= MP_HEADING_LEVELS || !is_blank(*text))
        return 0;
    const char *closing = end;
    while (closing[-1] == '#')
        closing--;
    *title = trimmed(text, is_blank(closing[-1]) ? closing : end);
    return (int)(text - line.start);
}

static int read_bold(mp_span line, mp_span *title)
{
    size_t size = line.size - (line.start[line.size - 1] == ':');
    if (size <= 4 || memcmp(line.start, "**", 2) != 0 ||
        memchr(line.start + 2, '*', size - 2) != line.start + size - 2 ||
        line.start[size - 1] != '*')
        return 0;
    *title = trimmed(line.start + 2, line.start + size - 2 - (line.start[size - 3] == ':'));
    return MP_HEADING_LEVELS;
}

/* Also moves `*line_end` past the underline. */
static int read_underline(const char **line_end, const char *end)
{
    const char *at = *line_end + (*line_end < end);
    const char *rule_end = short_line_end(at, end);
    if (!rule_end || at == end || (*at != '=' && *at != '-'))
        return 0;
    const char *past = skip(at, rule_end, *at);
    if (past - at < 3 || skip_blanks(past, rule_end) != rule_end)
        return 0;
    *line_end = rule_end;
    return *at == '=' ? 1 : 2;
}

static bool read_heading(mp_sentences *reader, mp_sentence *sentence)
{
    const char *line_end = short_line_end(reader->at, reader->end);
    if (!line_end)
        return false;
    mp_span title = trimmed(reader->at, line_end);
    mp_span line = title;
    int level = read_hashes(line, &title);
    level = level ? level : read_bold(line, &title);
    if (!level && sentence->opens == MP_OPENS_PARAGRAPH)
        level = read_underline(&line_end, reader->end);
    if (!level || !title.size)
        return false;
    *sentence = (mp_sentence){trimmed(reader->at, line_end), MP_OPENS_PARAGRAPH, level, title};
    reader->at = line_end;
    return true;
}

/* At the start of a line. Whether it opens or closes a block of code. */
static bool read_fence(mp_sentences *reader, mp_sentence *sentence)
{
    const char *at = reader->at;
    const char *line_end = *at == '`' || *at == '~' ? short_line_end(at, reader->end) : NULL;
    if (!line_end)
        return false;
    const char *past = skip(at, line_end, *at);
    size_t size = (size_t)(past - at);
    if (size < 3 || memchr(past, *at, (size_t)(line_end - past)))
        return false;
    if (!reader->fence.size) {
        reader->fence = (mp_span){at, size};
        sentence->opens = MP_OPENS_PARAGRAPH;
    } else if (*at == *reader->fence.start && size >= reader->fence.size) {
        reader->fence.size = 0;
        reader->next_opens = MP_OPENS_PARAGRAPH;
        sentence->opens = MP_OPENS_NOTHING;
    }
    return true;
}

static mp_opening skip_space(mp_sentences *reader)
{
    size_t line_breaks = 0;
    for (const char *next = reader->at; next < reader->end; reader->at = next) {
        int32_t c = mp_text_next(&next, reader->end);
        if (!mp_is_space(c))
            break;
        line_breaks += c == '\n';
    }
    if (line_breaks > 1 && !reader->fence.size)
        return MP_OPENS_PARAGRAPH;
    return line_breaks ? MP_OPENS_LINE : MP_OPENS_NOTHING;
}

mp_sentences mp_sentences_of(const char *text, size_t size)
{
    return (mp_sentences){text, text + size, .next_opens = MP_OPENS_PARAGRAPH};
}

bool mp_sentences_next(mp_sentences *reader, mp_sentence *sentence)
{
    mp_opening opens = skip_space(reader);
    if (reader->at == reader->end)
        return false;
    *sentence = (mp_sentence){.opens = opens > reader->next_opens ? opens : reader->next_opens};
    reader->next_opens = MP_OPENS_NOTHING;
    bool opens_line = sentence->opens != MP_OPENS_NOTHING;
    bool is_code = (opens_line && read_fence(reader, sentence)) || reader->fence.size;
    if (!is_code && opens_line && read_heading(reader, sentence))
        return true;
    const char *start = reader->at;
    sentence->text = trimmed(start, sentence_end(start, reader->end, is_code));
    reader->at = start + sentence->text.size;
    return true;
}
