/* Importing a file. Its bytes go to `upload`, which has no argument that could name a path. */
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/page/handlers.h"
#include "server/parse.h"

#define HELP "Under “If the file is not read properly”, "

long long page_largest_file(const srv_exchange *x)
{
    enum {
        REST_OF_FORM = 2048,
        LARGEST_BODY = 23 * 1024 * 1024, /* In Base64 it fits one call to the library. */
    };
    long long most = is_signup(x->key) ? SIGNUP_BODY : LARGEST_BODY;
    long long body = x->server->settings.max_body < most ? x->server->settings.max_body : most;
    return body > REST_OF_FORM ? body - REST_OF_FORM : 0;
}

/* The importer's messages name arguments and flags. Each of these words tells one kind. */
static const char *cause_in_message(const char *message)
{
    static const char *const causes[][2] = {
        {"ZIP archive", "It is a ZIP archive. Unzip it, and choose the file inside, such as "
                        "conversations.json."},
        {"is compressed", "It is compressed. Unpack it first."},
        {"is a workbook", "It is a spreadsheet. Save its sheet as CSV, and choose that file."},
        {"an Office file", "It is an Office file. Save it as CSV or as plain text first."},
        {"formatted document", "It is a formatted document. Save it as plain text first."},
        {"binary", "It is not a text file."},
        {"is a database", "It is not a text file."},
        {"`encoding`", "Some of its letters could not be read. " HELP
                       "choose its alphabet, or save the file as UTF-8."},
        {"`column`", "It is not clear which column holds the text. " HELP "name that column."},
        {"`date_order`", "Its dates can be read in more than one way. " HELP "choose their order."},
        {"`format`", "It is not clear what kind of file it is. " HELP "say how to read it."},
        {"cut short", "It was cut short. Try exporting it again."},
        {"JSON", "It is damaged. Try exporting it again."},
    };
    for (size_t i = 0; i < COUNT(causes); i++) {
        if (strstr(message, causes[i][0]))
            return causes[i][1];
    }
    return "It holds something that could not be read as a memory.";
}

/* NULL if the file is not at fault. */
static const char *cause_of(const json_t *error)
{
    static const char *const causes[][2] = {
        {"limit_reached", "There is no room for all of it. Delete something, or split the file."},
        {"too_large", "A part of it is too large. Split it into smaller ones."},
        {"invalid_domain", "It holds the memories of several people or spaces, which must not be "
                           "mixed. Import each one's apart."},
        {"conflict",
         "It has another text for a memory that is here already, or earlier in the file."},
    };
    for (size_t i = 0; i < COUNT(causes); i++) {
        if (same_text(error_code(error), causes[i][0]))
            return causes[i][1];
    }
    return same_text(error_code(error), "invalid_argument") ? cause_in_message(error_message(error))
                                                            : NULL;
}

static void on_not_imported(srv_exchange *x, json_t *error)
{
    const char *message = error_message(error), *cause = cause_of(error);
    const char *place = strstr(message, "line ");
    long long line = place ? strtoll(place + strlen("line "), NULL, 10) : 0;
    char where[48] = "";
    if (line > 1 && !same_text(error_code(error), "limit_reached"))
        snprintf(where, sizeof where, " See line %lld.", line);
    bool is_partial = strncmp(message, "stopped after", strlen("stopped after")) == 0;
    json_t *told = json_copy(error);
    if (cause)
        json_object_set_new(told, "plain",
                            json_sprintf("%s %s%s",
                                         is_partial ? "Only a part of the file was imported."
                                                    : "The file was not imported.",
                                         cause, where));
    exchange_refuse(x, 0, told);
}

static void on_imported(srv_exchange *x, json_t *result)
{
    char done[80];
    snprintf(done, sizeof done, "imported.%lld.%lld.%lld", count_of(result, "imported"),
             count_of(result, "duplicates") + count_of(result, "updated"),
             count_of(result, "skipped"));
    view_redirect(x, "/memories", done);
}

/* Each line may become a memory. In UTF-16, which has NULs, a byte cannot be taken for a quote. */
static size_t count_values(const char *file, size_t size)
{
    bool is_wide = memchr(file, '\0', size) != NULL;
    size_t count = is_wide ? 0 : parse_count_values(file, size);
    for (const char *c = file; c < file + size; c++)
        count += *c == '\n' || (is_wide && (*c == ',' || *c == '[' || *c == '{'));
    return count;
}

static json_t *as_base64(const char *bytes, size_t size)
{
    size_t room = sodium_base64_encoded_len(size, sodium_base64_VARIANT_ORIGINAL);
    char *text = malloc(room);
    if (!text)
        return NULL;
    sodium_bin2base64(text, room, (const unsigned char *)bytes, size,
                      sodium_base64_VARIANT_ORIGINAL);
    json_t *value = json_stringn_nocheck(text, room - 1);
    free(text);
    return value;
}

static void upload(srv_exchange *x)
{
    const page_form *form = &view_of(x)->form;
    page_retry_on_data(x);
    if (!form->file_size) {
        exchange_refuse(x, 0, error_new("invalid_argument", "choose a file that is not empty"));
        return;
    }
    if (!exchange_admit_values(x, count_values(form->file, form->file_size)))
        return;
    view_set(x, "may_need_help", json_true());
    view_try(x, "upload",
             json_pack("{soss*ss*ss*ss*ss*}", "data", as_base64(form->file, form->file_size),
                       "name", view_field(x, "file"), "format", view_field(x, "format"), "encoding",
                       view_field(x, "encoding"), "column", view_field(x, "column"), "date_order",
                       view_field(x, "date_order")),
             on_imported, on_not_imported);
}

void page_import(srv_exchange *x)
{
    view_enter(x, upload);
}
