#include <stdlib.h>

#include "support/host.h"
#include "support/starve.h"

static mempin_client *open_source(const char **key)
{
    mempin_client *source = open_client("{'path':':memory:','vault_key':'%s'}", repeated("1f", 32));
    const char *id = text_at(run(source, "write", "{'content':'Vim','concepts':['a','b']}"), "id");
    run(source, "write", "{'content':'Helix','supersedes':['%s']}", id);
    run(source, "feedback", "{'ids':['%s'],'outcome':1}", id);
    run(source, "put_secret", "{'alias':'stripe','value':'sk'}");
    run(source, "invite_to_room", "{'room_id':'%s'}",
        text_at(run(source, "create_room", "{'name':'Launch'}"), "room_id"));
    *key = text_at(run(source, "create_key", "{'domain':'home','max_memories':5}"), "key");
    return source;
}

typedef json_t *sender(mempin_client *client, const char *op, const char *args);

static json_t *send_plainly(mempin_client *client, const char *op, const char *args)
{
    return run(client, op, "%s", args);
}

static long allocations_to_parse(const char *text)
{
    mp_error err;
    allocations_left = 0;
    json_set_alloc_funcs(failing_once, free);
    json_decref(mp_json_parse(text, strlen(text), NULL, MP_INVALID_REQUEST, &err));
    json_set_alloc_funcs(malloc, free);
    return -allocations_left;
}

/* Fails each allocation after the parser's in turn. Whatever succeeds meanwhile must say the same.
 */
static json_t *send_starving(mempin_client *client, const char *op, const char *args)
{
    const char *request = jsonf("{'op':'%s','args':%s}", op, args);
    mempin_queue *queue = mempin_queue_new();
    json_t *first = NULL;
    bool was_starved = true;
    for (long allowed = allocations_to_parse(request) + 1; was_starved; allowed++) {
        allocations_left = allowed;
        json_set_alloc_funcs(failing_once, free);
        bool was_taken = mempin_submit(queue, client, request, strlen(request)) != 0;
        mempin_event *event = was_taken ? mempin_wait(queue, -1) : NULL;
        json_set_alloc_funcs(malloc, free);
        was_starved = allocations_left <= 0;
        json_t *result = event ? at(consume(event), "result") : NULL;
        ck_assert(result || was_starved);
        first = first ? first : result;
        if (result && at(result, "parts"))
            ck_assert_str_eq(dumped(result), dumped(first));
        if (result)
            ck_assert_int_eq(mp_json_int(result, "refused"), 0);
    }
    mempin_queue_free(queue);
    return first;
}

/* With no target, it only gathers the parts. One item a part makes every cursor count. */
static json_t *copy(mempin_client *source, mempin_client *target, sender *send)
{
    json_t *parts = parsed("[]");
    json_t *cursor = NULL;
    do {
        json_t *page = send(source, "copy_out",
                            jsonf("{'limit':1,'cursor':%s}", cursor ? dumped(cursor) : "null"));
        json_array_extend(parts, at(page, "parts"));
        if (target && at(page, "parts.0"))
            send(target, "copy_in", jsonf("{'part':%s}", dumped(at(page, "parts.0"))));
        cursor = at(page, "next_cursor");
    } while (!json_is_null(cursor));
    return parts;
}

START_TEST(an_old_key_works_in_the_target_even_if_memory_ran_out)
{
    const char *key = NULL;
    mempin_client *source = open_source(&key);
    mempin_client *target = open_client("{'path':':memory:'}");
    json_t *sent = copy(source, target, _i ? send_starving : send_plainly);
    ck_assert_str_eq(joined(sent, "kind"),
                     "keys|claims|rooms|members|invites|secrets|memories|memories");
    ck_assert_str_eq(dumped(copy(target, NULL, send_plainly)), dumped(sent));
    ck_assert_str_eq(dumped(run(target, "check_key", "{'key':'%s','exclusive':true}", key)),
                     dumped(run(source, "check_key", "{'key':'%s'}", key)));
    require_intact(target);
}
END_TEST

/* Returns the erasures that the source calls for. */
static json_t *compare(mempin_client *source, mempin_client *target, sender *send)
{
    json_t *erasures = parsed("[]");
    json_t *cursor = NULL;
    do {
        json_t *page =
            send(target, "copy_out",
                 jsonf("{'ids_only':true,'cursor':%s}", cursor ? dumped(cursor) : "null"));
        for (size_t i = 0; i < json_array_size(at(page, "parts")); i++) {
            const char *part = dumped(json_array_get(at(page, "parts"), i));
            json_t *answer = send(source, "copy_out", jsonf("{'compare':%s}", part));
            if (at(answer, "part"))
                json_array_append(erasures, at(answer, "part"));
        }
        cursor = at(page, "next_cursor");
    } while (!json_is_null(cursor));
    return erasures;
}

START_TEST(erasures_follow_even_if_memory_ran_out_but_only_from_a_related_source)
{
    const char *key = NULL;
    sender *send = _i ? send_starving : send_plainly;
    mempin_client *source = open_source(&key);
    mempin_client *target = open_client("{'path':':memory:'}");
    const char *id = text_at(run(source, "write", "{'content':'Tea'}"), "id");
    run(source, "write", "{'content':'Lyon','domain':'ana'}");
    copy(source, target, send_plainly);
    run(source, "forget", "{'id':'%s'}", id);
    run(source, "erase", "{'domain':'ana'}");
    run(source, "delete_secret", "{'alias':'stripe'}");
    json_t *erasures = compare(source, target, send);
    ck_assert_str_eq(joined(erasures, "of"), "secrets|memories|domain|leftovers");
    for (size_t i = 0; i < 3; i++) {
        const char *part = dumped(json_array_get(erasures, i));
        ck_assert_str_eq(text_at(run_failing(target, "copy_in", "{'part':%s}", part), "code"),
                         "conflict");
        send(target, "copy_in", jsonf("{'part':%s,'shared':2}", part));
    }
    ck_assert_str_eq(dumped(copy(target, NULL, send_plainly)),
                     dumped(copy(source, NULL, send_plainly)));
    require_intact(target);
}
END_TEST

/* Six, each character escaped, would be over the limit of a request. */
START_TEST(a_part_holds_few_of_the_largest_memories)
{
    mempin_client *source = open_client("{'path':':memory:'}");
    for (int i = 0; i < 3; i++)
        run(source, "write", "{'content':'%d%s'}", i, repeated(".", (1 << 20) - 1));
    json_t *page = run(source, "copy_out", "{}");
    ck_assert_str_eq(joined(at(page, "parts"), "kind"), "memories");
    ck_assert_uint_eq(json_array_size(at(page, "parts.0.items")), 2);
    page = run(source, "copy_out", "{'cursor':%s}", dumped(at(page, "next_cursor")));
    ck_assert_int_eq(json_integer_value(at(page, "parts.0.items.0.seq")), 2);
}
END_TEST

START_TEST(neither_a_pin_nor_a_model_can_copy)
{
    const char *key = NULL;
    const char *part = dumped(at(copy(open_source(&key), NULL, send_plainly), "0"));
    mempin_client *pinned = open_client("{'path':'" STORE "','domain':'home'}");
    const char *const calls[][2] = {
        {"copy_out", "{}"},
        {"copy_in", jsonf("{'part':%s}", part)},
        {"backup", "{'path':'copy.db'}"},
    };
    write_numbered(pinned, "Note", 1);
    for (size_t i = 0; i < MP_COUNT(calls); i++) {
        ck_assert_str_eq(text_at(run_failing(pinned, calls[i][0], "%s", calls[i][1]), "code"),
                         "unsupported");
        ck_assert(mp_json_flag(call_tool(open_store(), calls[i][0], "%s", calls[i][1]), "isError"));
    }
    const char *question = jsonf("{'ask':'copy','to':{'path':'new.db'}}");
    json_t *answer = consume(mempin_client_ask(pinned, question, strlen(question)));
    ck_assert_str_eq(text_at(answer, "error.code"), "unsupported");
    ck_assert_str_eq(dumped(run(open_store(), "list_keys", "{}")), "{\"keys\":[]}");
    ck_assert(!exists("copy.db"));
}
END_TEST

#define MEMORIES "'kind':'memories','domain':'d',"
#define MEMORY "'memory':{'id':'0194c2f0-5b1e-7c3a-9d42-6f0e8a71b5c9','content':'x'}"
static const char *const altered_parts[] = {
    "'kind':'account','items':[]",
    "'kind':'memories','items':[]",
    "'kind':'erasure','of':'domain','items':[]",
    "'kind':'erasure','of':'rooms','items':[]",
    "'kind':'erasure','of':'keys','items':[7]",
    "'kind':'claims','domain':'d','items':[]",
    "'kind':'claims','items':[['00']]",
    "'kind':'claims','items':[['00','ana'],['0g','ana']]",
    "'kind':'claims','items':[['00',null]]",
    "'kind':'claims','items':[['00','a\\u0000b']]",
    "'kind':'members','items':[['r','ana',1,1,1,'yes']]",
    (MEMORIES "'items':[7]"),
    (MEMORIES "'items':[{'memory':{'content':'x'}}]"),
    (MEMORIES "'items':[{" MEMORY ",'seq':-1}]"),
    (MEMORIES "'items':[{" MEMORY ",'vectors':['7f']}]"),
    (MEMORIES "'spaces':[{'model':'m','dimensions':2}],'items':[{" MEMORY ",'vectors':['7f']}]"),
};

START_TEST(an_altered_part_stores_nothing)
{
    mempin_client *target = open_client("{'path':':memory:'}");
    json_t *error = run_failing(target, "copy_in", "{'shared':1,'part':{'account':'default',%s}}",
                                altered_parts[_i]);
    ck_assert_str_eq(text_at(error, "code"), "invalid_argument");
    ck_assert_str_eq(dumped(at(run(target, "copy_out", "{'all_accounts':true}"), "parts")), "[]");
}
END_TEST

START_TEST(a_member_cannot_copy_in_words_as_another_s)
{
    mempin_client *ana = open_client("{'path':'" STORE "','account':'ana'}");
    mempin_client *ben = open_client("{'path':'" STORE "','account':'ben'}");
    json_t *room = run(ana, "create_room", "{'name':'Launch'}");
    json_t *invitation = run(ana, "invite_to_room", "{'room_id':'%s'}", text_at(room, "room_id"));
    const char *args =
        jsonf("{'domain':'%s','part':{'account':'ben'," MEMORIES "'items':[{'memory':"
              "{'id':'0194c2f0-5b1e-7c3a-9d42-6f0e8a71b5c9','content':'x',"
              "'writer':'ana'}}]}}",
              text_at(room, "address"));
    ck_assert_str_eq(text_at(run_failing(ben, "copy_in", "%s", args), "code"), "forbidden");
    run(ben, "join_room", "{'code':'%s'}", text_at(invitation, "code"));
    run(ben, "copy_in", "%s", args);
    json_t *page = run(ana, "recent", "{'domain':'%s'}", text_at(room, "address"));
    ck_assert_str_eq(joined(at(page, "items"), "writer"), "ben");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("copy");
    TCase *tests = add_case(suite, "copy");
    tcase_add_loop_test(tests, an_old_key_works_in_the_target_even_if_memory_ran_out, 0, 2);
    tcase_add_loop_test(
        tests, erasures_follow_even_if_memory_ran_out_but_only_from_a_related_source, 0, 2);
    tcase_add_test(tests, a_part_holds_few_of_the_largest_memories);
    tcase_add_test(tests, neither_a_pin_nor_a_model_can_copy);
    tcase_add_loop_test(tests, an_altered_part_stores_nothing, 0, MP_COUNT(altered_parts));
    tcase_add_test(tests, a_member_cannot_copy_in_words_as_another_s);
    return suite;
}
