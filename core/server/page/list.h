/* What the lists share: their pages, and their rows as the templates want them. */
#ifndef SRV_PAGE_LIST_H
#define SRV_PAGE_LIST_H

#include "server/page/view.h"

enum { LIST_PAGE = 25, LIST_PREVIEW = 4 };

/* Takes `args`, and adds what asks for the place's page of `size` rows. */
json_t *list_page_arguments(srv_exchange *x, json_t *args, int size);

/* Sets the links `newer` and `older`, around a page of `size` that has come to `result`. */
void list_set_pages(srv_exchange *x, const json_t *result, bool has_more, int size);

/* Describes the memories in `result`, and sets them as `name`. */
void list_set_memories(srv_exchange *x, const char *name, const json_t *result);

static inline size_t list_length(const json_t *result)
{
    return json_array_size(json_object_get(result, "items"));
}

static inline bool list_shows(srv_exchange *x, const char *what)
{
    return same_text(place_part(x, "show"), what);
}

static inline bool list_is_at_start(srv_exchange *x)
{
    return !place_offset(x) && !place_part(x, "cursor");
}

#endif
