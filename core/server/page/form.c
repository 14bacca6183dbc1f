#include "server/page/form.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "server/buffer.h"
#include "server/http/routes.h"

/* A browser sends each line break as CR LF. */
static json_t *decode(const char *text, size_t size)
{
    char *plain = malloc(size + 1);
    if (!plain)
        return NULL;
    size_t used = 0;
    for (size_t i = 0; i < size; i++) {
        if (strncasecmp(text + i, "%0D%0A", strlen("%0D%0A")) == 0)
            i += strlen("%0D");
        plain[used++] = (char)(text[i] == '+' ? ' ' : text[i]);
    }
    json_t *decoded = url_decode(plain, used);
    free(plain);
    return decoded;
}

static bool read_field(json_t *form, const char *text, size_t size)
{
    size_t name_size = strcspn(text, "=&");
    size_t value_at = name_size < size ? name_size + 1 : size;
    json_t *name = decode(text, name_size);
    json_t *value = decode(text + value_at, size - value_at);
    bool is_read = json_object_set_new(form, json_string_value(name), value) == 0;
    json_decref(name);
    return is_read;
}

static json_t *read_fields(const char *body, size_t size)
{
    json_t *form = strlen(body) == size ? json_object() : NULL;
    for (size_t at = 0, count = 0; form && at < size; count++) {
        size_t field_size = strcspn(body + at, "&");
        if (count == FORM_MAX_FIELDS || !read_field(form, body + at, field_size)) {
            json_decref(form);
            return NULL;
        }
        at += field_size + 1;
    }
    return form;
}

page_form form_read(const char *type, const char *body, size_t size)
{
    static const char multipart[] = "multipart/form-data";
    if (type && strncasecmp(type, multipart, strlen(multipart)) == 0)
        return form_read_parts(type, body, size);
    return (page_form){.fields = read_fields(body, size)};
}

static bool add_field(srv_buffer *query, const char *name, const char *value)
{
    bool is_whole = buffer_add(query, query->size ? "&" : "?", 1) &&
                    buffer_add(query, name, strlen(name)) && buffer_add(query, "=", 1);
    for (const unsigned char *c = (const unsigned char *)value; is_whole && *c; c++) {
        char encoded[sizeof "%FF"];
        bool is_plain = *c < 0x80 && (isalnum(*c) || strchr("-._~", *c));
        snprintf(encoded, sizeof encoded, is_plain ? "%c" : "%%%02X", *c);
        is_whole = buffer_add(query, encoded, strlen(encoded));
    }
    return is_whole;
}

json_t *query_from(json_t *fields)
{
    srv_buffer query = {0};
    bool is_whole = fields != NULL;
    const char *name;
    json_t *value;
    json_object_foreach (fields, name, value) {
        is_whole = is_whole && add_field(&query, name, json_string_value(value));
    }
    json_t *text = is_whole ? json_string(buffer_data(&query)) : NULL;
    buffer_free(&query);
    json_decref(fields);
    return text;
}
