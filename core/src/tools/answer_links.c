/* Answers about ratings, and the links between concepts. */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/diagnostics.h"
#include "tools/print.h"

/* Ample for one link and its two nodes. */
enum { LINK_LENGTH = 2000 };

bool mp_answer_feedback(mp_answer *answer)
{
    mp_buf *text = &answer->text;
    int64_t rated = mp_json_int(answer->result, "updated_count");
    int64_t asked = (int64_t)json_array_size(json_object_get(answer->args, "ids"));
    if (rated) {
        mp_buf_printf(text, "Rated %" PRId64 " %s", rated, rated == 1 ? "memory" : "memories");
        mp_print_figure(text, " with ", json_object_get(answer->args, "outcome"));
        mp_print_figure(text, ", for an average rating of ",
                        json_object_get(answer->result, "avg_valence"));
        mp_buf_puts(text, ".");
    } else {
        mp_buf_puts(text, "Nothing was rated.");
    }
    if (rated < asked)
        mp_buf_printf(text, " %" PRId64 " %s not found: mistyped or forgotten%s.", asked - rated,
                      asked - rated == 1 ? "id was" : "ids were",
                      answer->is_pinned ? "" : ", or in a room whose address was not given");
    else if (rated > asked)
        mp_buf_puts(text, " That count is the store's, and is more than the ids sent.");
    if (rated != asked)
        mp_answer_note_since(answer, 0);
    answer->structured = json_deep_copy(answer->result);
    return answer->structured != NULL;
}

static void print_edge(mp_buf *text, const json_t *edge)
{
    mp_print_name(text, mp_json_text(edge, "source"));
    mp_buf_puts(text, " and ");
    mp_print_name(text, mp_json_text(edge, "target"));
    mp_print_figure(text, ": weight ", json_object_get(edge, "weight"));
    mp_print_figure(text, ", rating ", json_object_get(edge, "valence"));
    mp_buf_printf(text, ", count %" PRId64, mp_json_int(edge, "count"));
    if (mp_json_time(edge, "updated_at", MP_TIME_MIN) != MP_TIME_MIN)
        mp_buf_printf(text, ", changed %.10s", mp_json_text(edge, "updated_at"));
}

typedef struct {
    double weight;
    size_t index;
} ranked;

static int heaviest_first(const void *left, const void *right)
{
    const ranked *a = left;
    const ranked *b = right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    return (a->index > b->index) - (a->index < b->index);
}

static json_t *by_weight(const json_t *edges)
{
    size_t count = json_array_size(edges);
    ranked *order = calloc(count + 1, sizeof *order);
    if (!order)
        return NULL;
    for (size_t i = 0; i < count; i++)
        order[i] =
            (ranked){json_number_value(json_object_get(json_array_get(edges, i), "weight")), i};
    qsort(order, count, sizeof *order, heaviest_first);
    json_t *sorted = json_array();
    for (size_t i = 0; sorted && i < count; i++) {
        if (json_array_append(sorted, json_array_get(edges, order[i].index)) != 0) {
            json_decref(sorted);
            sorted = NULL;
        }
    }
    free(order);
    return sorted;
}

/* Moves a concept's node from `unused` to `nodes`, and adds its characters to `*length`. */
static bool add_node(json_t *nodes, json_t *unused, const char *concept, size_t *length)
{
    for (size_t i = 0; i < json_array_size(unused); i++) {
        json_t *node = json_array_get(unused, i);
        if (mp_json_is(json_object_get(node, "concept"), concept)) {
            *length += mp_json_length(node);
            return json_array_append(nodes, node) == 0 && json_array_remove(unused, i) == 0;
        }
    }
    return true;
}

/* The strongest links that fit in an answer, with their nodes. */
static bool keep_strongest(mp_answer *answer, const json_t *strongest_first)
{
    json_t *unused = json_incref(json_object_get(answer->structured, "nodes"));
    bool ok = mp_json_put(answer->structured, "nodes", json_array()) &&
              mp_json_put(answer->structured, "edges", json_array());
    json_t *nodes = json_object_get(answer->structured, "nodes");
    json_t *edges = json_object_get(answer->structured, "edges");
    size_t count = json_array_size(strongest_first);
    size_t kept = 0;
    for (size_t length = 0; ok && kept < count && length < MP_ANSWER_LENGTH - LINK_LENGTH; kept++) {
        json_t *edge = json_array_get(strongest_first, kept);
        length += mp_json_length(edge);
        ok = json_array_append(edges, edge) == 0 &&
             add_node(nodes, unused, mp_json_text(edge, "source"), &length) &&
             add_node(nodes, unused, mp_json_text(edge, "target"), &length);
    }
    json_decref(unused);
    if (!ok || kept == count)
        return ok;
    mp_buf_printf(&answer->note, "%zu weaker links are not shown.\n", count - kept);
    return mp_json_put(answer->structured, "truncated", json_true());
}

bool mp_answer_graph(mp_answer *answer)
{
    mp_buf *text = &answer->text;
    const json_t *floor = json_object_get(answer->result, "min_weight_applied");
    json_t *edges = by_weight(json_object_get(answer->result, "edges"));
    size_t count = json_array_size(edges);
    if (!edges)
        return false;
    if (count) {
        mp_warn_of_room(answer);
        mp_buf_printf(text, "%zu link%s", count, count == 1 ? "" : "s, strongest first,");
    } else {
        mp_buf_puts(text, "No links");
    }
    mp_buf_printf(text, " within depth %" PRId64, mp_json_int(answer->args, "depth"));
    if (json_number_value(floor) > 0)
        mp_print_figure(text, ", leaving out weights under ", floor);
    mp_buf_puts(text, mp_json_flag(answer->result, "truncated")
                          ? ". The walk was cut short, so more may exist.\n"
                          : ".\n");
    mp_print_list(text, edges, print_edge);
    if (!count) {
        mp_answer_note_since(answer, 0);
        mp_explain_private(answer);
    }
    answer->structured = json_deep_copy(answer->result);
    bool ok = answer->structured && (mp_json_length(answer->structured) <= MP_ANSWER_LENGTH ||
                                     keep_strongest(answer, edges));
    json_decref(edges);
    return ok;
}
