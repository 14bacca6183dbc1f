/* The page's routes. */
#ifndef SRV_PAGE_HANDLERS_H
#define SRV_PAGE_HANDLERS_H

#include "server/page/view.h"

/* visitor.c. The service's state is the limiter of sign-ups. */
void page_welcome(srv_exchange *x);
void page_sign_up(srv_exchange *x);
void page_sign_in(srv_exchange *x);
void page_sign_out(srv_exchange *x);

/* These two only add a header. */
void page_keep_key(srv_exchange *x, const char *secret);
void page_forget_key(srv_exchange *x);

/* Uses one of the address's sign-ups, or returns false having ended the exchange. */
bool page_may_make_key(srv_exchange *x);

/* For `create_key`. The new key gets the caps of `key`. */
json_t *page_key_arguments(const json_t *key);

/* account.c */
void page_connect(srv_exchange *x);
void page_new_key(srv_exchange *x);
void page_revoke_others(srv_exchange *x);
void page_close(srv_exchange *x);

/* list.c */
void page_memories(srv_exchange *x);
void page_domains(srv_exchange *x);

/* change.c */
void page_add(srv_exchange *x);
void page_edit(srv_exchange *x);
void page_save(srv_exchange *x);
void page_delete(srv_exchange *x);

/* data.c */
void page_data(srv_exchange *x);
void page_download(srv_exchange *x);
void page_erase(srv_exchange *x);

#endif
