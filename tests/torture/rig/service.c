#include "torture/rig/service.h"

#include <stdio.h>

#include "support/host.h"
#include "torture/rig/heap.h"

#define ATOM                                                                                       \
    "'id':'" STAGE_ID "','atom_id':'" STAGE_ID "','content':'Likes tea','domain':'" STAGE_PIN      \
    "','concepts':['tea'],'provenance':{'agent':'b'},'metadata':{'k':'v'},'relevance':0.5"
#define STRAY "'atom_id':'b','content':'Bystander','domain':'ben'"
#define ROOM "'room_id':'r','address':'xroom:r','name':'Launch','role':'owner','scope':'read'"
#define DOCUMENT "{'id':'d','content':'Likes tea','metadata':{'mempin_json':'{}','k':'v'}}"
#define STORED "{'stored':true,'atom_id':'a'}"

/* The first whose `url` is part of the request's. With `if_empty`, only for FINDS_NOTHING.
 * No body is a 404. */
static const struct {
    const char *url;
    const char *body;
    bool if_empty;
} answers[] = {
    {"/memory/read", "{'items':[]}", true},
    {"/memory/recent", "{'items':[]}", true},
    {"/memory/write-batch", "{'results':[" STORED "," STORED "]}", false},
    {"/memory/write", STORED, false},
    {"/memory/read", "{'items':[{" ATOM "},{" STRAY "}]}", false},
    {"/memory/recent", "{'items':[{" ATOM "},{" STRAY "}]}", false},
    {"/memory/atoms", "{" ATOM ",'deleted':1}", false},
    {"/memory/domain", "{'deleted':2}", false},
    {"/memory/stats", "{'total_atoms':1,'domains':['a','Ana-5521'],'episodes':1}", false},
    {"/memory/feedback", "{'updated_count':1,'avg_valence':0.5}", false},
    {"/memory/graph",
     "{'nodes':[{'concept':'tea','degree':1}],'truncated':false,'min_weight_applied':0,'edges':"
     "[{'source':'tea','target':'mug','weight':1,'valence':0,'count':1,'updated_at':'2026-03-02'}]"
     "}",
     false},
    {"/invites", "{'share_message':'Join me','code':'c','scope':'read'}", false},
    {"GET http://127.0.0.1/memory/rooms", "[{" ROOM "}]", false},
    {"/memory/rooms", "{" ROOM "}", false},
    {"/vault/secrets", "{'secrets':[{'alias':'a','context':'b','concepts':['c']}]}", false},

    {"/v1/recall", "{'results':[]}", true},
    {"/v1/ingest/batch", "{'items':[{'sourceId':'a'},{'sourceId':'b'}]}", false},
    {"/v1/ingest", "{'sourceId':'a'}", false},
    {"/v1/recall",
     "{'results':[{'content':'Likes tea','artifact':{'kind':'claim'},"
     "'sources':[{'sourceId':'s','label':'l','excerpts':['e'],'metadata':{'k':'v'}}]}]}",
     false},
    {"/v1/data-points", "{'ids':['a']}", false},
    {"/v1/audiences", "{'audiences':[{'slug':'a'}]}", false},
    {"/v1/identities", "{'identities':[{'id':'a'}],'hasMore':true,'endCursor':'c'}", false},

    {"/search", "{'results':[]}", true},
    {"/document/batch", "{'results':[{'id':'a'},{'id':'b'}]}", false},
    {"/document/", NULL, true},
    {"/search", "{'results':[{'chunk':'Likes tea','included':{'document':" DOCUMENT "}}]}", false},
    {"/list/documents", "{'pagination':{'totalItems':1},'documents':[{'id':'d'}]}", false},
    {"DELETE ", "{'count':1,'deletedDocumentsCount':1}", false},
    {"/ns/", DOCUMENT, false},
    {"?page=", "{'namespaces':[{'namespace':'a','documentCount':1}]}", false},
};

static const char error_body[] = "{'error':'" STAGE_KEY " is bad','message':'" STAGE_KEY " is bad',"
                                 "'detail':[{'loc':['body'],'msg':'" STAGE_KEY " is bad'}]}";

/* The second chat has the quotes of all, and the first only one of them. */
static const char proposals[] =
    "{'facts':[{'quote':'keep 3 hives','text':'Keeps 3 hives of bees.','expires':'2099-01-01'},"
    "{'quote':'gave up tea','text':'Drinks no tea.','standing':true,'replaces':[1]}],"
    "'retracts':[{'n':2,'quote':'gave up tea'}]}";

static json_t *vectors_of(const json_t *texts, const char *key)
{
    json_t *vectors = json_array();
    for (size_t i = 0; i < json_array_size(texts); i++) {
        int size = (int)json_string_length(json_array_get(texts, i));
        json_t *vector = json_pack("[i,f,i]", 1, 0.5, size);
        json_array_append_new(vectors, key ? json_pack("{s:o}", key, vector) : vector);
    }
    return vectors;
}

static json_t *with_body(int status, const char *body)
{
    mp_buf text = {0};
    for (; *body; body++)
        mp_buf_add(&text, *body == '\'' ? "\"" : body, 1);
    json_t *answer = json_pack("{s:i,s:{s:s},s:s}", "status", status, "headers", "x-request-id",
                               "r1", "body", text.data);
    mp_buf_free(&text);
    return answer;
}

static json_t *embeddings(const json_t *request)
{
    mp_buf body = {0};
    json_t *asked = json_loads(text_at(request, "body"), 0, NULL);
    json_t *data = json_pack("{s:o}", "data", vectors_of(at(asked, "input"), "embedding"));
    mp_json_dump(&body, data);
    json_t *answer = with_body(200, body.data);
    mp_buf_free(&body);
    json_decref(data);
    json_decref(asked);
    return answer;
}

static json_t *extracted(bool is_by_host)
{
    json_t *answer = with_body(200, proposals);
    json_t *content = json_incref(at(answer, "body"));
    if (is_by_host) {
        json_decref(answer);
        return json_pack("{s:o}", "answer", content);
    }
    json_t *completion = json_pack("{s:[{s:{s:o}}]}", "choices", "message", "content", content);
    mp_buf body = {0};
    mp_json_dump(&body, completion);
    json_object_set_new(answer, "body", mp_json_from_buf(&body));
    mp_buf_free(&body);
    json_decref(completion);
    return answer;
}

static json_t *answer_to(const stage *on, const json_t *request)
{
    char address[500];
    (void)snprintf(address, sizeof address, "%s %s", text_at(request, "method"),
                   text_at(request, "url"));
    if (at(request, "texts"))
        return json_pack("{s:o}", "vectors", vectors_of(at(request, "texts"), NULL));
    if (strstr(address, "/embeddings"))
        return embeddings(request);
    if (at(request, "schema") || strstr(address, "/chat/completions"))
        return extracted(at(request, "schema"));
    if (on->service_complains)
        return with_body(422, error_body);
    for (size_t i = 0; i < MP_COUNT(answers); i++) {
        if (strstr(address, answers[i].url) && (on->service_is_empty || !answers[i].if_empty))
            return answers[i].body ? with_body(200, answers[i].body)
                                   : with_body(404, "{'error':'Document not found'}");
    }
    ck_abort_msg("add an answer for %s", address);
}

void service_answer(const stage *on, const char *event, transcript *out, mp_buf *feed)
{
    heap_look_away(true);
    size_t size = strlen(out->requests);
    require(size + strlen(event) + 1 < TRANSCRIPT_SIZE);
    (void)snprintf(out->requests + size, TRANSCRIPT_SIZE - size, "%s\n", event);
    json_t *whole = json_loads(event, 0, NULL);
    const json_t *request = json_object_iter_value(json_object_iter(whole));
    json_t *answer = answer_to(on, request);
    json_object_set(answer, "request", at(request, "request"));
    mp_json_dump(feed, answer);
    json_decref(answer);
    json_decref(whole);
    heap_look_away(false);
}
