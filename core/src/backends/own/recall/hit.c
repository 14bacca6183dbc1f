#include "backends/own/recall/hit.h"

#include <math.h>

#include "backends/own/embedding/embed.h"
#include "backends/own/learning/rating.h"
#include "search/text/passages.h"

static bool add_passage(const mp_ranking *ranking, json_t *memory, mp_hit hit)
{
    const json_t *content = json_object_get(memory, "content");
    mp_passages reader = mp_passages_of(json_string_value(content), json_string_length(content));
    mp_passage passage;
    size_t number = 0;
    if (!mp_memory_is_long(memory) || !mp_ranking_passage_of(ranking, hit, &number))
        return true;
    do {
        if (!mp_passages_next(&reader, &passage))
            return true;
    } while (passage.number < number);
    mp_buf heading = {0};
    mp_passage_heading(&passage, &heading);
    bool ok =
        mp_json_put(memory, "passage", json_stringn(passage.text.start, passage.text.size)) &&
        (!passage.heading_count || mp_json_put(memory, "heading", mp_json_from_buf(&heading)));
    mp_buf_free(&heading);
    return ok;
}

bool mp_hit_describe(mp_txn *txn, const mp_ranking *ranking, mp_hit hit, json_t *memory)
{
    if (json_object_get(memory, "score"))
        return true;
    return mp_rating_describe(txn, (mp_row_key){hit.domain_id, hit.seq}, memory) &&
           ((add_passage(ranking, memory, hit) &&
             mp_json_put(memory, "score", json_real(ceil(hit.score * 1e6) / 1e6))) ||
            mp_no_memory(txn->err));
}
