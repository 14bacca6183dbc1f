#include <stdlib.h>

#include "api/runtime.h"

static const char out_of_memory[] = MP_NO_MEMORY_EVENT;

static mempin_event spare;

mempin_event *mp_event_from(mp_buf *text)
{
    mempin_event *event = calloc(1, sizeof *event);
    if (!event) {
        mp_buf_free(text);
        return &spare;
    }
    event->text = *text;
    return event;
}

static bool has_text(const mempin_event *event)
{
    return event && event->text.size && !event->text.failed;
}

uint64_t mempin_event_id(const mempin_event *event)
{
    return event ? event->id : 0;
}

const char *mempin_event_json(const mempin_event *event)
{
    return has_text(event) ? event->text.data : out_of_memory;
}

size_t mempin_event_size(const mempin_event *event)
{
    return has_text(event) ? event->text.size : sizeof out_of_memory - 1;
}

void mempin_event_free(mempin_event *event)
{
    if (!event || event == &spare)
        return;
    mp_buf_free(&event->text);
    free(event);
}
