/* The page's routes, by their files in routes/. */
#ifndef SRV_PAGE_HANDLERS_H
#define SRV_PAGE_HANDLERS_H

#include "server/page/view.h"

/* visitor.c */
void page_welcome(srv_exchange *x);
void page_personal_url(srv_exchange *x);
void page_sign_up(srv_exchange *x);
void page_sign_in(srv_exchange *x);
void page_sign_out(srv_exchange *x);

/* Uses one of the address's sign-ups, or returns false having ended the exchange. */
bool page_may_make_key(srv_exchange *x);

/* For `create_key`. The new key gets the caps of `key`. */
json_t *page_key_arguments(const json_t *key);

/* account.c */
void page_connect(srv_exchange *x);
void page_new_key(srv_exchange *x);
void page_revoke_others(srv_exchange *x);
void page_close(srv_exchange *x);

/* domains.c */
void page_domains(srv_exchange *x);

/* memories.c */
void page_memories(srv_exchange *x);
void page_documents(srv_exchange *x);
void page_versions(srv_exchange *x);
void page_gather_profile(srv_exchange *x, page_step *then);

/* search.c. For an open view whose place has a `q`. */
void page_search(srv_exchange *x);

/* chats.c */
void page_chats(srv_exchange *x);
void page_chat(srv_exchange *x);
void page_delete_chat(srv_exchange *x);
void page_gather_chats(srv_exchange *x, int count, page_step *then);

/* edit.c */
void page_add(srv_exchange *x);
void page_edit(srv_exchange *x);
void page_save(srv_exchange *x);

/* change.c */
void page_star(srv_exchange *x);
void page_restore(srv_exchange *x);
void page_delete(srv_exchange *x);

/* recall.c */
void page_try(srv_exchange *x);

/* data.c */
void page_data(srv_exchange *x);
void page_erase(srv_exchange *x);

/* Has a failure shown on "Your data". */
void page_retry_on_data(srv_exchange *x);

/* download.c */
void page_download(srv_exchange *x);

/* import.c */
void page_import(srv_exchange *x);
void page_describe_import(srv_exchange *x); /* For its form. */

#endif
