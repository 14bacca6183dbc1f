#include "import/span.h"

#include <string.h>

#include "base/json.h"

static int peek_within_limit(mp_source *source, size_t at)
{
    return at < MP_JSON_MAX_SIZE ? mp_source_peek(source, at) : -1;
}

static bool is_space(int c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static mp_span_state ran_out(size_t at)
{
    return at < MP_JSON_MAX_SIZE ? MP_SPAN_CUT : MP_SPAN_TOO_LARGE;
}

size_t mp_span_skip_space(mp_source *source, size_t at)
{
    while (is_space(peek_within_limit(source, at)))
        at++;
    return at;
}

/* A line break ends the search, so that one missing quote does not swallow the file. */
static mp_span_state pass_string(mp_source *source, size_t *at)
{
    for (++*at;;) {
        int c = peek_within_limit(source, *at);
        if (c < 0)
            return ran_out(*at);
        if (c == '\n' || c == '\r')
            return MP_SPAN_BROKEN;
        *at += c == '\\' ? 2 : 1;
        if (c == '"')
            return MP_SPAN_WHOLE;
        if (*at < mp_source_ready(source))
            *at += strcspn(mp_source_text(source) + *at, "\"\\\n\r");
    }
}

static mp_span_state pass_container(mp_source *source, size_t *at)
{
    int depth = 0;
    int previous = ':';
    do {
        *at = mp_span_skip_space(source, *at);
        int c = peek_within_limit(source, *at);
        if (c < 0)
            return ran_out(*at);
        /* A missing brace shows when the next record opens where no value can stand. */
        if (c == '{' && previous != ':' && previous != ',' && previous != '[')
            return MP_SPAN_BROKEN;
        if (c == '"') {
            mp_span_state state = pass_string(source, at);
            if (state != MP_SPAN_WHOLE)
                return state;
        } else {
            depth += (c == '{' || c == '[') - (c == '}' || c == ']');
            ++*at;
        }
        previous = c;
    } while (depth > 0);
    return MP_SPAN_WHOLE;
}

static mp_span_state pass_word(mp_source *source, size_t *at)
{
    for (size_t start = *at;; ++*at) {
        int c = peek_within_limit(source, *at);
        if (c < 0)
            return ran_out(*at);
        if (is_space(c) || c == ',' || c == '}' || c == ']')
            return *at > start ? MP_SPAN_WHOLE : MP_SPAN_BROKEN;
    }
}

mp_span mp_span_value(mp_source *source, size_t at)
{
    mp_span span = {.start = at, .end = at};
    int first = peek_within_limit(source, at);
    if (first == '"')
        span.state = pass_string(source, &span.end);
    else if (first == '{' || first == '[')
        span.state = pass_container(source, &span.end);
    else
        span.state = pass_word(source, &span.end);
    return span;
}

bool mp_span_member(mp_source *source, size_t at, mp_member *member)
{
    at = mp_span_skip_space(source, at);
    if (peek_within_limit(source, at) == ',')
        at = mp_span_skip_space(source, at + 1);
    if (peek_within_limit(source, at) != '"')
        return false;
    member->key = mp_span_value(source, at);
    if (member->key.state != MP_SPAN_WHOLE)
        return false;
    at = mp_span_skip_space(source, member->key.end);
    if (peek_within_limit(source, at) != ':')
        return false;
    member->value_start = mp_span_skip_space(source, at + 1);
    return true;
}
