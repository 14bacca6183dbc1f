/* Outcomes, errors, numbers and dates as a visitor reads them.
 *
 * Outside Connect the page is for people who are no developers. It says "space" for a domain,
 * "chat" for a thread, "message" for a turn, "starred" for standing and "outdated" for superseded.
 */
#ifndef SRV_PAGE_WORDS_H
#define SRV_PAGE_WORDS_H

#include "server/members.h"

const char *words_for_page(const char *template);

/* "" for NULL or an unknown name, so that no cookie can put words on the page. An import's has its
 * counts: "imported.NEW.KNOWN.SKIPPED". */
json_t *words_for_notice(const char *done);

const char *words_for_status(unsigned status);

/* `{text, detail}`, where `detail` is the error's own message if that is for a developer, or "".
 * An error that has a `plain` member is told in those words. */
json_t *words_for_error(unsigned status, const json_t *error, bool is_signup);

/* "2,000", "1 message" and "2 memories". */
json_t *words_for_number(long long number);
json_t *words_for_count(long long count, const char *one, const char *several);
json_t *words_for_memories(long long count);

/* `{iso, text}` for a <time>, from an ISO 8601 time, or null. */
json_t *words_for_date(const char *timestamp);

/* About the first `size` bytes, and "…" if there was more. */
json_t *words_cut(const char *text, size_t size);

/* One of the library's clauses, with a capital and a full stop. */
json_t *words_as_sentence(const char *clause);

#endif
