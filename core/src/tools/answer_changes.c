/* Answers that report a change, or a count. */
#include <inttypes.h>

#include "tools/answer.h"
#include "tools/print.h"

static const char *memories(int64_t count)
{
    return count == 1 ? "memory" : "memories";
}

void mp_print_write(mp_answer *answer)
{
    mp_buf_puts(&answer->text, mp_json_flag(answer->result, "stored")
                                   ? "Stored, with id "
                                   : "Not stored again: this is already remembered, with id ");
    mp_print_text(&answer->text, mp_json_text(answer->result, "id"), SIZE_MAX);
}

bool mp_answer_write(mp_answer *answer)
{
    mp_print_write(answer);
    answer->structured = json_pack("{s:b,s:s?}", "stored", mp_json_flag(answer->result, "stored"),
                                   "memory_id", mp_json_text(answer->result, "id"));
    return answer->structured != NULL;
}

bool mp_answer_forget(mp_answer *answer)
{
    int64_t erased = mp_json_int(answer->result, "erased");
    int64_t asked = (int64_t)json_array_size(json_object_get(answer->args, "ids"));
    mp_buf_printf(&answer->text, "Forgot %" PRId64 " %s.", erased, memories(erased));
    if (erased < asked)
        mp_buf_printf(&answer->text, " %" PRId64 " %s not found: unknown, or already forgotten.",
                      asked - erased, asked - erased == 1 ? "id was" : "ids were");
    answer->structured = json_pack("{s:I}", "erased", (json_int_t)erased);
    return answer->structured != NULL;
}

bool mp_answer_stats(mp_answer *answer)
{
    enum { DOMAINS_SHOWN = 100 };
    const json_t *domains = json_object_get(answer->result, "domains");
    int64_t total = mp_json_int(answer->result, "memories");
    size_t count = json_array_size(domains);
    answer->structured = json_pack("{s:I,s:[]}", "memory_count", (json_int_t)total, "domains");
    json_t *names = json_object_get(answer->structured, "domains");
    mp_buf_printf(&answer->text, "%" PRId64 " %s in %zu domain%s.\n", total, memories(total), count,
                  count == 1 ? "" : "s");
    for (size_t i = 0; i < count; i++) {
        const json_t *domain = json_array_get(domains, i);
        if (json_array_append(names, json_object_get(domain, "name")) != 0)
            return false;
        if (i >= DOMAINS_SHOWN)
            continue;
        mp_buf_puts(&answer->text, "- ");
        mp_print_name(&answer->text, mp_json_text(domain, "name"));
        mp_buf_printf(&answer->text, ": %" PRId64 "\n", mp_json_int(domain, "memories"));
    }
    if (count > DOMAINS_SHOWN)
        mp_buf_printf(&answer->text, "%zu more domains exist.\n", count - DOMAINS_SHOWN);
    return names != NULL;
}
