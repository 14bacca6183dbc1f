#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "tools/files/files.h"

json_t *mp_file_text(const json_t *input, const char *key, mp_error *err)
{
    json_t *text = json_object_get(input, key);
    if (json_is_string(text) && strlen(json_string_value(text)) == json_string_length(text))
        return text;
    mp_error_set(err, MP_INVALID_ARGUMENT, "`%s` must be a string with no NUL", key);
    return NULL;
}

/* A path is only a key here. But an application may write these files to a disk or into a URL, and
 * there another spelling of a dot or a slash would lead somewhere. */
static bool is_plain(const char *path)
{
    static const char *const encoded[] = {"%2e", "%2f", "%5c", "%25", "%00", "%c0"};
    for (const char *at = path, *end = strchr(path, '\0'); at < end;) {
        for (size_t i = 0; *at == '%' && i < MP_COUNT(encoded); i++) {
            if (strncasecmp(at, encoded[i], strlen(encoded[i])) == 0)
                return false;
        }
        int32_t c = mp_text_next(&at, end);
        if (c == '\\' || mp_is_control(c))
            return false;
    }
    return true;
}

/* Without empty names and ".". False if one is "..". */
static bool add_names(mp_buf *path, const char *given)
{
    for (size_t size = 0; *(given += strspn(given, "/")); given += size) {
        size = strcspn(given, "/");
        if (size > 2 || strspn(given, ".") < size)
            mp_buf_printf(path, "/%.*s", (int)size, given);
        else if (size == 2)
            return false;
    }
    return true;
}

json_t *mp_file_path(const json_t *input, const char *key, mp_error *err)
{
    const char *given = json_string_value(mp_file_text(input, key, err));
    if (!given)
        return NULL;
    mp_buf path = {0};
    json_t *result = NULL;
    bool is_sound = *given == '/' && is_plain(given) && add_names(&path, given);
    const char *text = mp_buf_text(&path);
    bool is_inside =
        strcmp(text, MP_FILES_ROOT) == 0 || mp_text_starts_with(text, MP_FILES_ROOT "/");
    if (!path.failed && !(is_sound && is_inside))
        mp_error_set(err, MP_INVALID_ARGUMENT,
                     "`%s` must be inside " MP_FILES_ROOT ", with no \"..\", backslash, control "
                     "character or percent-encoding",
                     key);
    else if (!path.failed && mp_text_length(text, path.size) >= MP_REF_LENGTH)
        mp_error_set(err, MP_INVALID_ARGUMENT, "`%s` must be under %d characters", key,
                     MP_REF_LENGTH);
    else if (path.failed || !(result = mp_json_from_buf(&path)))
        mp_no_memory(err);
    mp_buf_free(&path);
    return result;
}
