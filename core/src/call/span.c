/* A call as a span of OpenTelemetry's GenAI memory conventions. The host makes the span itself. */
#include <stdlib.h>

#include "call/flow.h"

static const char *name_of(const char *operation)
{
    static const struct {
        const char *name;
        const char *operations[8];
    } spans[] = {
        {"search_memory", {"search", "context", "profile", "recent", "get", "list_items"}},
        {"create_memory", {"write", "write_many", "append_items", "import"}},
        {"update_memory", {"update", "rename", "restore"}},
        {"upsert_memory", {"put", "capture", "extract"}},
        {"delete_memory", {"forget", "pop_items", "clear_items"}},
        {"delete_memory_store", {"erase"}},
    };
    for (size_t i = 0; i < MP_COUNT(spans); i++) {
        for (const char *const *each = spans[i].operations; *each; each++) {
            if (strcmp(*each, operation) == 0)
                return spans[i].name;
        }
    }
    return NULL;
}

static const char *operation_of(const mp_call *call)
{
    const char *name = call->tool ? call->tool->operation : mp_json_text(call->request, "op");
    if (!name || strcmp(name, "file_command") != 0)
        return name;
    const json_t *input = json_object_get(json_object_get(call->request, "args"), "input");
    const json_t *command = json_object_get(input, "command");
    return mp_json_is(command, "view") ? "get" : mp_json_is(command, "delete") ? "forget" : "put";
}

/* A domain's name is often an e-mail address, so a span has a hash of it. */
static bool add_store(const mp_call *call, json_t *attributes)
{
    const char *account = call->config->target.account;
    const char *domain = call->config->pin    ? call->config->pin
                         : call->first.domain ? call->first.domain
                                              : call->task.domain;
    if (!domain)
        domain =
            mp_json_text(json_array_get(json_object_get(call->task.args, "items"), 0), "domain");
    if (!domain)
        return true;
    mp_id id = mp_id_derive_text(mp_id_derive_text((mp_id){{0}}, account), domain);
    return mp_json_put_text(attributes, "gen_ai.memory.store.id", mp_id_format(id).text);
}

static bool add_service(const mp_target *target, json_t *attributes)
{
    if (!target->backend->service)
        return true;
    const char *host = strstr(target->base_url, "//") + 2;
    size_t size = *host == '[' ? strcspn(++host, "]") : strcspn(host, ":/");
    const char *rest = host + size + (host[size] == ']');
    long port = *rest == ':' ? strtol(rest + 1, NULL, 10) : target->base_url[4] == ':' ? 80 : 443;
    return mp_json_put_text(attributes, "gen_ai.provider.name", target->backend->name) &&
           mp_json_put(attributes, "server.address", json_stringn(host, size)) &&
           mp_json_put(attributes, "server.port", json_integer(port));
}

/* As JSON text, since an attribute cannot be a list of objects in every language. */
static bool add_texts(const mp_call *call, const json_t *memories, json_t *attributes)
{
    json_t *records = json_array();
    bool ok = records != NULL;
    for (size_t i = 0; ok && i < json_array_size(memories); i++) {
        const json_t *memory = json_array_get(memories, i);
        json_t *content = json_object_get(memory, "content");
        ok = !json_is_string(content) || mp_json_flag(memory, "hidden") ||
             mp_json_push(records, json_pack("{s:o,s:O*,s:O*}", "content",
                                             mp_target_redact(&call->config->target, content), "id",
                                             json_object_get(memory, "id"), "score",
                                             json_object_get(memory, "score")));
    }
    mp_buf text = {0};
    mp_json_dump(&text, records);
    ok = ok && (!json_array_size(records) ||
                mp_json_put(attributes, "gen_ai.memory.records", mp_json_from_buf(&text)));
    mp_buf_free(&text);
    json_decref(records);
    return ok;
}

/* What a search gave, or what a write tried to store. */
static bool add_records(const mp_call *call, bool is_search, json_t *attributes)
{
    const mp_task *task = call->tool && call->first.args ? &call->first : &call->task;
    json_t *result = call->tool ? task->result : call->result;
    json_t *changes = json_object_get(task->args, "changes");
    json_t *source = is_search ? result : changes ? changes : task->args;
    json_t *memories = json_incref(json_object_get(source, "items"));
    if (!memories && json_object_get(source, "content") && !(memories = json_pack("[O]", source)))
        return false;
    json_t *query =
        json_object_get(json_object_get(result, "query") ? result : task->args, "query");
    /* Only the store's own ids, since a caller's may be any text. */
    const char *id = mp_json_text(json_object_get(result, "id") ? result : task->args, "id");
    bool ok = mp_json_carry(attributes, "gen_ai.memory.record.count", result, "erased") &&
              (!json_is_array(memories) ||
               mp_json_put(attributes, "gen_ai.memory.record.count",
                           json_integer((json_int_t)json_array_size(memories)))) &&
              (!id || !mp_id_parse(id, &(mp_id){{0}}) ||
               mp_json_put_text(attributes, "gen_ai.memory.record.id", id)) &&
              (!call->config->traces_content ||
               (add_texts(call, memories, attributes) &&
                (!json_string_length(query) ||
                 mp_json_put(attributes, "gen_ai.memory.query.text",
                             mp_target_redact(&call->config->target, query)))));
    json_decref(memories);
    return ok;
}

json_t *mp_call_span(const mp_call *call)
{
    const char *operation = operation_of(call);
    const char *name = operation ? name_of(operation) : NULL;
    if (!name)
        return NULL;
    const mp_target *target = &call->config->target;
    bool is_remote = target->backend->service || target->backend->is_database_server;
    json_t *span =
        json_pack("{s:s,s:s,s:{s:s,s:s}}", "name", name, "kind", is_remote ? "client" : "internal",
                  "attributes", "gen_ai.operation.name", name, "mempin.operation",
                  call->tool ? call->tool->name : mp_json_text(call->request, "op"));
    json_t *attributes = json_object_get(span, "attributes");
    if (span && add_store(call, attributes) && add_service(target, attributes) &&
        (call->result ? add_records(call, strcmp(name, "search_memory") == 0, attributes)
                      : mp_json_put_text(attributes, "error.type", mp_code_name(call->err.code))))
        return span;
    json_decref(span);
    return NULL;
}
