/* Importing a file. Its bytes go to `upload`, which has no argument that could name a path. */
#include <ctype.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/page/handlers.h"
#include "server/parse.h"

#define HELP "Under “If the file is not read properly”, "

/* Each writes commas and brackets as ASCII does. Any other could hide them from count_values(). */
static const char *const alphabets[][2] = {
    {"", "Any (Unicode)"},
    {"windows-1252", "Western European"},
    {"windows-1250", "Central European"},
    {"windows-1251", "Cyrillic"},
    {"shift_jis", "Japanese"},
    {"gb18030", "Chinese"},
};

static bool is_offered(const char *encoding)
{
    size_t i = 0;
    while (i < COUNT(alphabets) && !same_text(alphabets[i][0], encoding))
        i++;
    return i < COUNT(alphabets);
}

static long long largest_file(const srv_exchange *x)
{
    enum {
        REST_OF_FORM = 2048,
        LARGEST_BODY = 23 * 1024 * 1024, /* In Base64 it fits one call to the library. */
    };
    long long most = is_signup(x->key) ? SIGNUP_BODY : LARGEST_BODY;
    long long body = x->server->settings.max_body < most ? x->server->settings.max_body : most;
    return body > REST_OF_FORM ? body - REST_OF_FORM : 0;
}

void page_describe_import(srv_exchange *x)
{
    enum { KB = 1000, MB = 1000 * KB };
    long long bytes = largest_file(x);
    view_set(x, "largest_bytes", json_integer(bytes));
    view_set(x, "largest",
             bytes >= MB ? json_sprintf("%lld MB", bytes / MB)
                         : json_sprintf("%lld KB", bytes / KB));
    json_t *offered = json_array();
    for (size_t i = 0; i < COUNT(alphabets); i++) {
        json_t *option = json_pack("{ssss}", "encoding", alphabets[i][0], "name", alphabets[i][1]);
        view_of(x)->is_whole &= json_array_append_new(offered, option) == 0;
    }
    view_set(x, "alphabets", offered);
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
        {"or binary;", "It is not a text file."},
        {"binary character", "It is not a text file."},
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

static bool is_in_prose(const char *comma, const char *end)
{
    return end - comma > 2 && comma[1] == ' ' &&
           (isalpha((unsigned char)comma[2]) || (unsigned char)comma[2] >= 0x80);
}

/* Each line may become a memory. Quotes do not always hide values, since the importer reads JSON
 * in a table's cell and in a string, so a second count ignores them. */
static size_t count_values(const char *file, size_t size)
{
    size_t unquoted = parse_count_values(file, size), anywhere = 0, feeds = 0, returns = 0;
    for (const char *c = file, *end = file + size; c < end; c++) {
        anywhere += *c == '[' || *c == '{' || (*c == ',' && !is_in_prose(c, end));
        feeds += *c == '\n';
        returns += *c == '\r';
    }
    return (unquoted > anywhere ? unquoted : anywhere) + (feeds > returns ? feeds : returns);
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
    if (view_field(x, "encoding") && !is_offered(view_field(x, "encoding"))) {
        exchange_refuse(x, 0, error_new("invalid_argument", "choose an alphabet from the list"));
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
