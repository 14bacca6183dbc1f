/* A doubly linked list whose links live inside its members. Zeros are an empty list. */
#ifndef SRV_LIST_H
#define SRV_LIST_H

#include <stddef.h>

typedef struct srv_link {
    struct srv_link *previous, *next;
} srv_link;

typedef struct {
    srv_link *first, *last;
    size_t count;
} srv_list;

/* The member that holds `link`, which is not NULL. */
#define LIST_MEMBER(link, type, field) ((type *)(void *)((char *)(link)-offsetof(type, field)))

static inline void list_append(srv_list *list, srv_link *link)
{
    *link = (srv_link){.previous = list->last};
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
    list->count++;
}

static inline void list_remove(srv_list *list, srv_link *link)
{
    *(link == list->first ? &list->first : &link->previous->next) = link->next;
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it imagines links that disagree. */
    *(link->next ? &link->next->previous : &list->last) = link->previous;
    list->count--;
}

#endif
