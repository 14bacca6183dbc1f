/* Namespaces: their names, whether they exist, counting them and erasing them. */
#include <stdio.h>

#include "backends/supermemory/supermemory.h"
#include "base/ascii.h"
#include "base/text.h"

#define HASHED "mempin-"

mp_namespace mp_supermemory_namespace(const char *domain)
{
    static const char allowed[] = MP_ALPHANUMERIC "_:-";
    mp_namespace name;
    size_t size = strspn(domain, allowed);
    if (!domain[size] && size < sizeof name.text && !mp_text_starts_with(domain, HASHED))
        memcpy(name.text, domain, size + 1);
    else
        (void)snprintf(name.text, sizeof name.text, HASHED "%s", mp_digest_of(domain, NULL).text);
    return name;
}

/* The vendor's SDK and its API description disagree on where the list of namespaces is. The task's
 * phase says which is being tried. */
enum { SDK_ROUTE, DESCRIBED_ROUTE };

static mp_step list_namespaces(mp_task *task, int64_t page, int limit, mp_http http)
{
    return mp_http_send(task, http, "/%s?page=%s&limit=%s",
                        task->phase == SDK_ROUTE ? "ns" : "namespaces", mp_number_of(page).text,
                        mp_number_of(limit).text);
}

static bool try_other_route(mp_task *task)
{
    return mp_supermemory_was_missing(task) && task->phase++ == SDK_ROUTE;
}

static mp_step after_probe(mp_task *task, json_t *answer)
{
    if (!json_is_array(json_object_get(answer, "namespaces")))
        return mp_http_unreadable(task, "a list of `namespaces`");
    json_object_clear(answer); /* It names other domains, and the caller can ask to see it. */
    return task->after_detour(task);
}

static mp_step probe(mp_task *task);

static mp_step after_failed_probe(mp_task *task)
{
    /* A key that is limited to some namespaces may not list them, but the route is there. */
    if (task->err->code == MP_FORBIDDEN)
        return task->after_detour(task);
    return try_other_route(task) ? probe(task) : MP_STEP_FAILED;
}

static mp_step probe(mp_task *task)
{
    mp_http http = {"GET", MP_NO_BODY, MP_READ, after_probe, .otherwise = after_failed_probe};
    return list_namespaces(task, 1, 1, http);
}

mp_step mp_supermemory_if_missing(mp_task *task, mp_step (*as_empty)(mp_task *task))
{
    if (!mp_supermemory_was_missing(task))
        return MP_STEP_FAILED;
    task->phase = SDK_ROUTE;
    task->after_detour = as_empty;
    return probe(task);
}

mp_step mp_supermemory_count(mp_task *task, const char *domain, mp_http http)
{
    http.method = "POST";
    http.body = json_object();
    return mp_http_send(task, http, "/ns/%s/list/documents?limit=1",
                        mp_supermemory_namespace(domain).text);
}

int64_t mp_supermemory_total(const json_t *answer)
{
    const json_t *total = json_object_get(json_object_get(answer, "pagination"), "totalItems");
    return json_is_integer(total) && json_integer_value(total) <= UINT32_MAX
               ? json_integer_value(total)
               : -1;
}

/* For `stats`, the task's state is the result so far. */
static bool add_domain(mp_task *task, const char *name, json_int_t count)
{
    json_t *total = json_object_get(task->state, "memories");
    json_integer_set(total, json_integer_value(total) + count);
    return !count || mp_json_push(json_object_get(task->state, "domains"),
                                  json_pack("{s:s,s:I}", "name", name, "memories", count));
}

static mp_step finish_stats(mp_task *task)
{
    json_object_del(task->state, "page");
    return mp_task_finish(task, json_incref(task->state));
}

static mp_step take_count(mp_task *task, json_t *answer)
{
    int64_t total = mp_supermemory_total(answer);
    if (total < 0)
        return mp_http_unreadable(task, "`totalItems`");
    return add_domain(task, task->domain, total) ? finish_stats(task) : mp_task_finish(task, NULL);
}

static mp_step count_none(mp_task *task)
{
    return mp_supermemory_if_missing(task, finish_stats);
}

static mp_step list_page(mp_task *task);

static mp_step take_page(mp_task *task, json_t *answer)
{
    const json_t *namespaces = json_object_get(answer, "namespaces");
    json_t *page = json_object_get(task->state, "page");
    if (!json_is_array(namespaces))
        return mp_http_unreadable(task, "a list of `namespaces`");
    for (size_t i = 0; i < json_array_size(namespaces); i++) {
        const char *name = mp_json_text(json_array_get(namespaces, i), "namespace");
        int64_t count = mp_json_int(json_array_get(namespaces, i), "documentCount");
        if (!name || count < 0 || count > UINT32_MAX)
            return mp_http_unreadable(task, "each namespace's name and count");
        if (!add_domain(task, name, count))
            return mp_task_finish(task, NULL);
    }
    int64_t pages = mp_json_int(json_object_get(answer, "pagination"), "totalPages");
    if (!json_array_size(namespaces) || json_integer_value(page) >= pages)
        return finish_stats(task);
    json_integer_set(page, json_integer_value(page) + 1);
    return list_page(task);
}

static mp_step list_elsewhere(mp_task *task)
{
    return try_other_route(task) ? list_page(task) : MP_STEP_FAILED;
}

static mp_step list_page(mp_task *task)
{
    mp_http http = {"GET", MP_NO_BODY, MP_READ, take_page, .otherwise = list_elsewhere};
    return list_namespaces(task, mp_json_int(task->state, "page"), MP_SUPERMEMORY_PAGE, http);
}

mp_step mp_supermemory_stats(mp_task *task)
{
    task->state = json_pack("{s:i,s:[],s:i}", "memories", 0, "domains", "page", 1);
    if (!task->state)
        return mp_task_finish(task, NULL);
    if (!task->domain)
        return list_page(task);
    return mp_supermemory_count(task, task->domain,
                                (mp_http){.then = take_count, .otherwise = count_none});
}

static mp_step take_erasure(mp_task *task, json_t *answer)
{
    json_t *count = json_object_get(answer, "deletedDocumentsCount");
    if (!json_is_integer(count))
        return mp_http_unreadable(task, "`deletedDocumentsCount`");
    return mp_task_finish(task, json_pack("{s:O}", "erased", count));
}

static mp_step erased_nothing(mp_task *task)
{
    return mp_task_finish(task, json_pack("{s:i}", "erased", 0));
}

static mp_step after_failed_erasure(mp_task *task)
{
    return mp_supermemory_if_missing(task, erased_nothing);
}

mp_step mp_supermemory_erase(mp_task *task)
{
    mp_http http = {"DELETE", MP_NO_BODY, MP_REPEATABLE_CHANGE, take_erasure,
                    .otherwise = after_failed_erasure};
    return mp_http_send(task, http, "/ns/%s", MP_NAMESPACE_OF(task));
}
