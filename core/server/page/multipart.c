/* multipart/form-data, as browsers write it. Nothing is copied of a file, or written to disk. */
#include <stdio.h>

#include "server/page/form.h"

typedef struct {
    const char *start, *end; /* NULL for none. */
} span;

static size_t size_of(span text)
{
    return (size_t)(text.end - text.start);
}

static const char *find(span text, const char *wanted)
{
    return memmem(text.start, size_of(text), wanted, strlen(wanted));
}

/* A browser writes a quote inside the value as %22. */
static span quoted_after(span headers, const char *opening)
{
    const char *found = find(headers, opening);
    const char *start = found ? found + strlen(opening) : NULL;
    const char *end = start ? find((span){start, headers.end}, "\"") : NULL;
    return end ? (span){start, end} : (span){0};
}

static json_t *as_text(span text)
{
    return text.start && !memchr(text.start, '\0', size_of(text))
               ? json_stringn(text.start, size_of(text))
               : NULL;
}

static bool read_part(page_form *form, span part)
{
    const char *blank_line = find(part, "\r\n\r\n");
    if (!blank_line)
        return false;
    span headers = {part.start, blank_line}, value = {blank_line + strlen("\r\n\r\n"), part.end};
    span file_name = quoted_after(headers, "; filename=\"");
    if (file_name.start && form->file)
        return false;
    if (file_name.start) {
        form->file = value.start;
        form->file_size = size_of(value);
    }
    json_t *name = as_text(quoted_after(headers, "; name=\""));
    bool is_read = json_object_set_new(form->fields, json_string_value(name),
                                       as_text(file_name.start ? file_name : value)) == 0;
    json_decref(name);
    return is_read;
}

static bool read_parts(page_form *form, span rest, const char *delimiter)
{
    const char *first = delimiter + strlen("\r\n");
    if (find(rest, first) != rest.start)
        return false;
    rest.start += strlen(first);
    for (size_t count = 0; count <= FORM_MAX_FIELDS; count++) {
        if (size_of(rest) >= 2 && memcmp(rest.start, "--", 2) == 0)
            return true;
        const char *end = find(rest, delimiter);
        if (!end || !read_part(form, (span){rest.start, end}))
            return false;
        rest.start = end + strlen(delimiter);
    }
    return false;
}

page_form form_read_parts(const char *type, const char *body, size_t size)
{
    enum { LONGEST_BOUNDARY = 70 };
    const char *parameter = strstr(type, "boundary=");
    const char *boundary = parameter ? parameter + strlen("boundary=") : "";
    boundary += *boundary == '"';
    size_t length = strcspn(boundary, "\";");
    if (!length || length > LONGEST_BOUNDARY)
        return (page_form){0};
    char delimiter[sizeof "\r\n--" + LONGEST_BOUNDARY];
    snprintf(delimiter, sizeof delimiter, "\r\n--%.*s", (int)length, boundary);
    page_form form = {.fields = json_object()};
    if (read_parts(&form, (span){body, body + size}, delimiter))
        return form;
    json_decref(form.fields);
    return (page_form){0};
}
