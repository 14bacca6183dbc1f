#include "server/page/template.h"

#include <stdio.h>

#include "server/page/files.h"

typedef struct scope {
    const json_t *value;
    const struct scope *outer;
} scope;

typedef struct {
    char kind; /* One of "#^/>", or 0 for a value. */
    char name[32];
} tag;

static bool render_file(const char *name, const scope *in, srv_buffer *out);
static const char *render(const char *text, const char *section, const scope *in, srv_buffer *out);

const char *file_text(const char *name)
{
    const page_file *file = page_files;
    while (file->name && !same_text(file->name, name))
        file++;
    return file->text;
}

static const json_t *look_up(const scope *in, const char *name)
{
    if (same_text(name, "."))
        return in->value;
    while (in->outer && !json_object_get(in->value, name))
        in = in->outer;
    return json_object_get(in->value, name);
}

static bool is_present(const json_t *value)
{
    return json_is_true(value) || json_is_object(value) || json_integer_value(value) ||
           json_string_length(value) || json_array_size(value);
}

static bool add_text(srv_buffer *out, const char *text)
{
    return buffer_add(out, text, strlen(text));
}

static bool add_escaped(srv_buffer *out, const char *text, size_t size)
{
    static const char special[] = "&<>\"'"; /* And its NUL, which HTML cannot hold. */
    static const char *const escapes[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;", "&#xFFFD;"};
    for (const char *end = text + size; text < end; text++) {
        size_t plain = strcspn(text, special);
        if (!buffer_add(out, text, plain))
            return false;
        text += plain;
        if (text < end && !add_text(out, escapes[strchr(special, *text) - special]))
            return false;
    }
    return true;
}

static bool add_value(srv_buffer *out, const json_t *value)
{
    if (json_is_string(value))
        return add_escaped(out, json_string_value(value), json_string_length(value));
    char digits[24] = "";
    if (json_is_integer(value))
        snprintf(digits, sizeof digits, "%lld", json_integer_value(value));
    return add_text(out, digits);
}

/* `text` follows the opening braces. Returns what follows the closing ones, or NULL. */
static const char *read_tag(const char *text, tag *found)
{
    *found = (tag){0};
    if (*text && strchr("#^/>", *text))
        found->kind = *text++;
    const char *end = strstr(text, "}}");
    if (!end || (size_t)(end - text) >= sizeof found->name)
        return NULL;
    memcpy(found->name, text, (size_t)(end - text));
    return end + strlen("}}");
}

static const char *render_section(const char *body, const tag *opening, const scope *in,
                                  srv_buffer *out)
{
    const json_t *value = look_up(in, opening->name);
    if (!out || is_present(value) != (opening->kind == '#'))
        return render(body, opening->name, in, NULL);
    if (!json_array_size(value))
        return render(body, opening->name, &(scope){value, in}, out);
    const char *end = body;
    for (size_t i = 0; end && i < json_array_size(value); i++)
        end = render(body, opening->name, &(scope){json_array_get(value, i), in}, out);
    return end;
}

static bool render_tag(const tag *found, const scope *in, srv_buffer *out)
{
    if (!found->kind)
        return add_value(out, look_up(in, found->name));
    const char *name = found->name;
    name = *name == '*' ? json_string_value(look_up(in, name + 1)) : name;
    return name && render_file(name, in, out);
}

/* Goes to the end of `section`, or of the text if that is NULL, and returns what follows, or NULL.
 * With no `out` it only skips. */
static const char *render(const char *text, const char *section, const scope *in, srv_buffer *out)
{
    for (const char *braces; (braces = strstr(text, "{{"));) {
        tag found;
        if (out && !buffer_add(out, text, (size_t)(braces - text)))
            return NULL;
        text = read_tag(braces + strlen("{{"), &found);
        if (found.kind == '/')
            return same_text(found.name, section) ? text : NULL;
        if (text && (found.kind == '#' || found.kind == '^'))
            text = render_section(text, &found, in, out);
        else if (text && out && !render_tag(&found, in, out))
            return NULL;
        if (!text)
            return NULL;
    }
    return !section && add_text(out, text) ? text + strlen(text) : NULL;
}

static bool render_file(const char *name, const scope *in, srv_buffer *out)
{
    char file[64];
    snprintf(file, sizeof file, "%s.html", name);
    const char *text = file_text(file);
    return text && render(text, NULL, in, out);
}

bool template_render(const char *name, const json_t *data, srv_buffer *out)
{
    return render_file(name, &(scope){data, NULL}, out);
}
