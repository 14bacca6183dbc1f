/* The page's routes. */
#ifndef SRV_PAGE_HANDLERS_H
#define SRV_PAGE_HANDLERS_H

#include "server/page/view.h"

/* visitor.c. The service's state is the limiter of sign-ups. */
void page_welcome(srv_exchange *x);
void page_sign_up(srv_exchange *x);
void page_sign_in(srv_exchange *x);
void page_sign_out(srv_exchange *x);
void page_connect(srv_exchange *x);
void page_forget_key(srv_exchange *x); /* Only adds a header. */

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
