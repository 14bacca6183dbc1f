#include "search/ranking/diversity.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "search/text/question.h"

/* Memories are compared by their first characters. */
enum { COMPARED_LENGTH = 1000, SMALLEST_POOL = 50, LARGEST_POOL = 200 };

typedef struct {
    mp_question words;
    size_t size; /* How many words. */
    double score;
    double similarity; /* To the most similar of those picked. */
    bool is_picked;
} option;

size_t mp_diversity_pool(size_t limit, double diversity)
{
    if (diversity <= 0 || limit >= LARGEST_POOL)
        return limit;
    size_t pool = 4 * limit;
    return pool < SMALLEST_POOL ? SMALLEST_POOL : pool > LARGEST_POOL ? LARGEST_POOL : pool;
}

static bool read_option(option *o, const json_t *hit, mp_error *err)
{
    const json_t *content = json_object_get(hit, "content");
    const char *text = json_string_value(content);
    mp_buf start = {0};
    mp_buf_add(&start, text, mp_text_prefix(text, json_string_length(content), COMPARED_LENGTH));
    bool ok = (!start.failed || mp_no_memory(err)) &&
              mp_question_read(&o->words, mp_buf_text(&start), 0, err);
    mp_buf_free(&start);
    o->size = mp_question_overlap(&o->words, &o->words);
    o->score = json_number_value(json_object_get(hit, "score"));
    return ok;
}

static void pick_one(option *options, size_t count, double diversity)
{
    option *best = options;
    double best_worth = -INFINITY;
    for (option *o = options; o < options + count; o++) {
        double worth = (1 - diversity) * o->score - diversity * o->similarity;
        if (!o->is_picked &&
            (worth > best_worth || (worth == best_worth && o->score > best->score))) {
            best = o;
            best_worth = worth;
        }
    }
    best->is_picked = true;
    for (option *o = options; best->size && o < options + count; o++) {
        if (!o->is_picked && o->size)
            o->similarity =
                fmax(o->similarity, (double)mp_question_overlap(&o->words, &best->words) /
                                        sqrt((double)(o->size * best->size)));
    }
}

bool mp_diversify(json_t *hits, size_t limit, double diversity, mp_error *err)
{
    size_t count = json_array_size(hits);
    if (count <= limit)
        return true;
    option *options = calloc(count, sizeof *options);
    if (!options)
        return mp_no_memory(err);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = read_option(&options[i], json_array_get(hits, i), err);
    for (size_t i = 0; ok && i < limit; i++)
        pick_one(options, count, diversity);
    for (size_t i = count; i-- > 0;) {
        if (!options[i].is_picked)
            json_array_remove(hits, i);
        mp_question_free(&options[i].words);
    }
    free(options);
    return ok;
}
