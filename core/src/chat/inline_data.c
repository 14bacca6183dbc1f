/* Files inside a message: data URIs, and bare base64. */
#include <string.h>

#include "base/text.h"
#include "chat/cuts.h"

/* A shorter one may be an example, a key or a checksum, which people do say. */
enum { SHORTEST_PAYLOAD = 32, SHORTEST_OTHER_DATA = 200, NARROWEST_WRAP = 60 };

static bool is_between(char c, char first, char last)
{
    return c >= first && c <= last;
}

/* In the standard alphabet or the URL-safe one. */
static size_t base64_run(const char *text)
{
    const char *at = text;
    while (is_between(*at, 'A', 'Z') || is_between(*at, 'a', 'z') || is_between(*at, '/', '9') ||
           *at == '+' || *at == '-' || *at == '_')
        at++;
    return (size_t)(at - text);
}

/* Follows it over lines of one width, as mail and `base64` wrap it, and to the end of the last. */
static const char *base64_end(const char *text)
{
    size_t width = base64_run(text);
    const char *end = text + width;
    for (size_t line = width; width >= NARROWEST_WRAP && line == width;) {
        const char *next = end + (*end == '\r');
        if (*next++ != '\n')
            break;
        line = base64_run(next);
        size_t padded = line + strspn(next + line, "=");
        bool is_last = line && line < width && padded % 4 == 0 &&
                       (padded > line || strchr("\r\n\")", next[padded]));
        if (line != width && !is_last)
            break;
        end = next + line;
    }
    return end + strspn(end, "=");
}

/* Whether it mixes cases and digits as base64 does, unlike a path, a hex number or a gene. */
static bool looks_encoded(const char *at, const char *end)
{
    size_t size = (size_t)(end - at);
    size_t upper = 0;
    size_t lower = 0;
    size_t digits = 0;
    for (; at < end; at++) {
        upper += is_between(*at, 'A', 'Z');
        lower += is_between(*at, 'a', 'z');
        digits += is_between(*at, '0', '9');
    }
    return size >= SHORTEST_OTHER_DATA && upper >= size / 4 && lower && digits;
}

/* NULL unless one starts here that is worth cutting. */
static const char *data_uri_end(const char *text)
{
    enum { LONGEST_TYPE = 200 };
    static const char base64[] = ";base64";
    if (!mp_text_starts_with(text, "data:"))
        return NULL;
    const char *comma = text;
    while (comma - text < LONGEST_TYPE && !strchr(", \t\r\n", *comma))
        comma++;
    size_t size = (size_t)(comma - text);
    if (*comma != ',')
        return NULL;
    if (size > strlen(base64) && mp_text_starts_with(comma - strlen(base64), base64)) {
        const char *end = base64_end(comma + 1);
        return end - comma > SHORTEST_PAYLOAD ? end : NULL;
    }
    if (!memchr(text, '/', size))
        return NULL;
    const char *end = comma + strcspn(comma, " \t\r\n\")");
    return end - comma > SHORTEST_OTHER_DATA ? end : NULL;
}

void mp_cut_inline_data(mp_cutter *cutter, mp_voice voice)
{
    (void)voice;
    for (const char *at = cutter->rest; *at;) {
        const char *uri_end = data_uri_end(at);
        const char *end = uri_end ? uri_end : base64_end(at);
        if (uri_end || looks_encoded(at, end)) {
            mp_cut(cutter, at, end);
            end = cutter->rest;
        }
        at = end > at ? end : at + 1;
    }
}
