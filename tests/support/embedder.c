#include "support/embedder.h"

#include "base/hash.h"
#include "search/vectors/vector.h"

enum { TOPICS = 4 };

fake_embedder fake = {.dimensions = 384};

json_t *vector_of(const char *text)
{
    static const char *const topics[TOPICS][2] = {
        {"editor", "Neovim"}, {"pet", "beagle"}, {"drink", "oolong"}, {"city", "Porto"}};
    uint64_t seed = mp_hash(fake.weights, text, strlen(text));
    static uint64_t chance = 1;
    json_t *vector = json_array();
    for (size_t i = 0; i < fake.dimensions; i++) {
        bool is_topic = i < TOPICS && (strstr(text, topics[i][0]) || strstr(text, topics[i][1]));
        double noise =
            (draw(&seed, 201) - 100) / 1000.0 + fake.jitter * (draw(&chance, 201) - 100) / 100;
        json_array_append_new(vector, json_real(is_topic + noise + (i == TOPICS) * fake.bias));
    }
    return vector;
}

void feed(mempin_queue *queue, uint64_t id, const char *answer)
{
    mempin_feed(queue, id, answer, strlen(answer));
}

void answer(mempin_queue *queue, uint64_t id, const json_t *request)
{
    const json_t *texts = at(request, "texts");
    json_t *vectors = json_array();
    int number = (int)mp_json_int(request, "request");
    fake.requests++;
    mp_buf_puts(&fake.seen, dumped(texts));
    for (size_t i = 0; i < json_array_size(texts); i++)
        json_array_append_new(vectors, vector_of(json_string_value(json_array_get(texts, i))));
    if (fake.is_down || (fake.rejects && strstr(dumped(texts), fake.rejects)))
        feed(queue, id, jsonf("{'request':%d,'failure':'cut_off','message':'no model'}", number));
    else
        feed(queue, id, jsonf("{'request':%d,'vectors':%s}", number, dumped(vectors)));
    json_decref(vectors);
}

json_t *next_event(mempin_queue *queue)
{
    return consume(mempin_wait(queue, -1));
}

json_t *serve(mempin_queue *queue, uint64_t id)
{
    json_t *event = next_event(queue);
    for (; at(event, "embed"); event = next_event(queue))
        answer(queue, id, at(event, "embed"));
    return event;
}

json_t *request(mempin_client *client, const char *text)
{
    mempin_queue *queue = mempin_queue_new();
    json_t *event = serve(queue, submit(queue, client, text));
    mempin_queue_free(queue);
    return event;
}

json_t *op(mempin_client *client, const char *name, const char *args)
{
    json_t *event = request(client, jsonf("{'op':'%s','args':%s}", name, args));
    ck_assert_msg(at(event, "result"), "%s", dumped(event));
    return at(event, "result");
}

mempin_client *open_with(const char *model, const char *options)
{
    return open_client("{'path':'" STORE "','embedder':{'host':true,'model':'%s'}%s}", model,
                       options);
}

mempin_client *open_fake(void)
{
    return open_with("fake", ",'timeout_ms':100000,'deadline_ms':200000");
}

json_t *remember(mempin_client *client, const char *content)
{
    return op(client, "write", jsonf("{'content':'%s'}", content));
}

json_t *search(mempin_client *client, const char *query)
{
    return op(client, "search", jsonf("{'query':'%s'}", query));
}

const char *found(mempin_client *client, const char *query)
{
    json_t *result = search(client, query);
    return mp_json_flag(result, "degraded") ? "(degraded)" : joined(at(result, "items"), "content");
}

void import_filler(mempin_client *client, int count)
{
    make_records("filler.jsonl", count);
    op(client, "import", "{'path':'filler.jsonl'}");
}

mempin_client *open_filled(void)
{
    mempin_client *client = open_fake();
    import_filler(client, 40);
    op(client, "reindex", "{}");
    remember(client, "Switched to Neovim");
    return client;
}

bool store_holds_vector(const char *text)
{
    int8_t bytes[384];
    json_t *vector = vector_of(text);
    mp_buf all = read_store();
    bool holds =
        mp_vector_quantize(vector, bytes) && memmem(all.data, all.size, bytes, sizeof bytes);
    json_decref(vector);
    mp_buf_free(&all);
    return holds;
}
