/* One line for each request, on stderr. None of it is a client's own text: a path may hold a key,
 * so the line shows the route that it matched. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "server/http/wire.h"
#include "server/stderr.h"

typedef struct {
    char text[512]; /* What any pipe takes in one piece. */
    size_t size;
} line;

static void add(line *l, const char *format, ...) PRINTF_LIKE(2);
static void add(line *l, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(l->text + l->size, sizeof l->text - l->size, format, arguments);
    va_end(arguments);
    for (; l->text[l->size]; l->size++) {
        if (iscntrl((unsigned char)l->text[l->size]))
            l->text[l->size] = ' ';
    }
}

const char *log_method_of(const srv_request *r)
{
    const char *known[] = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"};
    for (size_t i = 0; i < COUNT(known); i++) {
        if (same_text(known[i], json_string_value(r->method)))
            return known[i];
    }
    return "-";
}

static void put(srv_http *http, line *l)
{
    l->text[l->size++] = '\n';
    bool is_written = stderr_write(l->text, l->size);
    http->lines_lost = is_written ? 0 : http->lines_lost + 1;
    http->lines_ever_lost += !is_written;
}

void log_request(const srv_request *r)
{
    line l;
    struct tm utc;
    time_t now = time(NULL);
    l.size = strftime(l.text, sizeof l.text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    add(&l, " %s %s %s%s", r->address, log_method_of(r), r->match.secret ? "/{key}" : "",
        r->match.pattern ? r->match.pattern : "-");
    add(&l, r->status ? " %u" : " -", r->status);
    add(&l, " %lldms", (long long)(clock_ms() - r->started));
    if (text_of(r->x.key, "id"))
        add(&l, " key=%s", text_of(r->x.key, "id"));
    if (r->x.note)
        add(&l, " call=%s", r->x.note);
    if (r->http->lines_lost)
        add(&l, " lines_lost=%zu", r->http->lines_lost);
    if (r->failure)
        add(&l, " error=%s", error_code(r->failure));
    if (error_is_the_stores(r->failure))
        add(&l, ": %s", error_message(r->failure));
    put(r->http, &l);
}

void exchange_log_failure(srv_exchange *x, const json_t *error)
{
    srv_request *r = request_of(x);
    json_decref(r->failure);
    r->failure = json_incref((json_t *)error);
    if (r->connection && !r->status)
        return;
    log_request(r);
    json_decref(r->failure);
    r->failure = NULL;
}
