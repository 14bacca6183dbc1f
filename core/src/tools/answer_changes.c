/* Answers that report a change, or a count. */
#include <inttypes.h>

#include "tools/diagnostics.h"
#include "tools/print.h"
#include "tools/sanitize.h"

static const char *memories(int64_t count)
{
    return count == 1 ? "memory" : "memories";
}

void mp_print_write(mp_answer *answer)
{
    const char *id = mp_json_text(answer->result, "id");
    const char *reason = mp_json_text(answer->result, "reason");
    bool is_stored = mp_json_flag(answer->result, "stored");
    if (is_stored)
        mp_buf_puts(&answer->text, "Stored");
    else if (id)
        mp_buf_puts(&answer->text, "Not stored again: this is already remembered");
    else
        mp_buf_puts(&answer->text, "Not stored: near repeats of a memory are refused, so do not "
                                   "send it again as it is");
    mp_print_figure(&answer->text, ", novelty ", json_object_get(answer->result, "importance"));
    if (reason && !is_stored) {
        mp_buf_puts(&answer->text, ", reason ");
        mp_print_name(&answer->text, reason);
    }
    if (id) {
        mp_buf_puts(&answer->text, ", with id ");
        mp_print_id(&answer->text, id);
    }
    size_t replaced = json_array_size(json_object_get(answer->result, "superseded"));
    if (replaced)
        mp_buf_printf(&answer->text, ". It supersedes %zu %s.", replaced,
                      memories((int64_t)replaced));
    if (!is_stored)
        mp_answer_note_since(answer, 0);
}

bool mp_answer_write(mp_answer *answer)
{
    const json_t *result = answer->result;
    json_t *outcome = json_pack(
        "{s:b,s:O?,s:O*,s:O*,s:O*}", "stored", mp_json_flag(result, "stored"), "memory_id",
        json_object_get(result, "id"), "reason", json_object_get(result, "reason"), "importance",
        json_object_get(result, "importance"), "superseded", json_object_get(result, "superseded"));
    mp_print_write(answer);
    answer->structured = mp_sanitized(outcome);
    json_decref(outcome);
    return answer->structured != NULL;
}

bool mp_answer_forget(mp_answer *answer)
{
    int64_t erased = mp_json_int(answer->result, "erased");
    int64_t asked = (int64_t)json_array_size(json_object_get(answer->args, "ids"));
    mp_buf_printf(&answer->text, "Forgot %" PRId64 " %s.", erased, memories(erased));
    if (erased < asked) {
        mp_buf_printf(&answer->text, " %" PRId64 " %s not found: unknown, or already forgotten.",
                      asked - erased, asked - erased == 1 ? "id was" : "ids were");
        mp_answer_note_since(answer, 0);
    }
    answer->structured = json_pack("{s:I}", "erased", (json_int_t)erased);
    return answer->structured != NULL;
}

static void print_domain(mp_buf *text, const json_t *domain)
{
    mp_print_name(text, mp_json_text(domain, "name"));
    if (json_object_get(domain, "memories"))
        mp_buf_printf(text, ": %" PRId64, mp_json_int(domain, "memories"));
}

/* Those that the backend has. */
static bool add_figures(mp_answer *answer)
{
    static const struct {
        const char *key;
        const char *label;
    } figures[] = {
        {"episodes", "Episodes: "},
        {"prototypes", "Prototypes: "},
        {"hebbian_edges", "Links between concepts: "},
        {"avg_valence", "Average rating: "},
        {"avg_importance", "Average novelty: "},
    };
    for (size_t i = 0; i < MP_COUNT(figures); i++) {
        const json_t *figure = json_object_get(answer->result, figures[i].key);
        if (json_is_integer(figure))
            mp_buf_printf(&answer->text, "%s%" JSON_INTEGER_FORMAT, figures[i].label,
                          json_integer_value(figure));
        else
            mp_print_figure(&answer->text, figures[i].label, figure);
        mp_buf_puts(&answer->text, figure ? "\n" : "");
        if (!mp_json_carry(answer->structured, figures[i].key, answer->result, figures[i].key))
            return false;
    }
    return true;
}

/* Where the backend gives them, and the total does not already say it. */
static bool add_counts(mp_answer *answer, const json_t *domains)
{
    if (json_array_size(domains) < 2 || !json_object_get(json_array_get(domains, 0), "memories"))
        return true;
    json_t *counts = json_array();
    bool ok = mp_json_put(answer->structured, "counts", counts);
    for (size_t i = 0; ok && i < json_array_size(domains); i++) {
        const json_t *domain = json_array_get(domains, i);
        ok = mp_json_push(counts,
                          json_pack("{s:O,s:I}", "domain", json_object_get(domain, "name"),
                                    "memory_count", (json_int_t)mp_json_int(domain, "memories")));
    }
    return ok;
}

bool mp_answer_stats(mp_answer *answer)
{
    const json_t *domains = json_object_get(answer->result, "domains");
    int64_t total = mp_json_int(answer->result, "memories");
    size_t count = json_array_size(domains);
    answer->structured = json_pack("{s:I,s:[]}", "memory_count", (json_int_t)total, "domains");
    json_t *names = json_object_get(answer->structured, "domains");
    for (size_t i = 0; i < count; i++) {
        if (json_array_append(names, json_object_get(json_array_get(domains, i), "name")) != 0)
            return false;
    }
    mp_buf_printf(&answer->text, "%" PRId64 " %s in %zu domain%s.\n", total, memories(total), count,
                  count == 1 ? "" : "s");
    mp_print_list(&answer->text, domains, print_domain);
    mp_explain_private(answer);
    return names && add_figures(answer) && add_counts(answer, domains);
}
