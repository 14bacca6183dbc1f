/* Where passages end decides what is stored in the index, so it is part of the format. */
#include "search/text/passages.h"

#include "base/sentences.h"

enum {
    WORTH_A_PASSAGE = 200, /* Less does not end at a paragraph or a line. */
    HEADINGS_SIZE = 160,   /* Each passage repeats its headings in the index. */

    /* A heading ends even the shortest passage, but not in a text that is little else. */
    FREE_PASSAGES = 64,
    LEAST_MEAN_SIZE = 128,
};

/* A passage as far as it has been read, and the reader after it. */
typedef struct {
    mp_passages reader;
    const char *end;
    size_t sentence_count;
    mp_opening next_opens;
} draft;

mp_passages mp_passages_of(const char *text, size_t size)
{
    return (mp_passages){text, .sentences = mp_sentences_of(text, size > MP_LONG_TEXT ? size : 0)};
}

static void note_heading(mp_passages *reader, const mp_sentence *heading)
{
    for (int level = heading->level; level <= MP_HEADING_LEVELS; level++)
        reader->outline[level - 1] = level == heading->level ? heading->title : (mp_span){0};
}

static void take_headings(const mp_passages *reader, mp_passage *passage)
{
    size_t first = MP_HEADING_LEVELS;
    for (size_t count = 0, size = 0; first > 0; first--) {
        count += reader->outline[first - 1].size > 0;
        size += reader->outline[first - 1].size;
        if (count > MP_PASSAGE_HEADINGS || size > HEADINGS_SIZE)
            break;
    }
    for (; first < MP_HEADING_LEVELS; first++) {
        if (reader->outline[first].size)
            passage->headings[passage->heading_count++] = reader->outline[first];
    }
}

/* At its first sentence that is no heading. Those before it leave its text, if it stands under all
 * of them. */
static void begin_body(draft *now, mp_passage *passage, const char *body)
{
    size_t own = 0;
    take_headings(&now->reader, passage);
    for (size_t i = 0; i < passage->heading_count; i++)
        own += passage->headings[i].start >= passage->text.start;
    if (own == now->sentence_count) {
        now->sentence_count = 0;
        passage->text.start = body;
    }
}

static bool may_end_at_heading(const draft *now)
{
    size_t offset = (size_t)(now->end - now->reader.text);
    return now->reader.count <= FREE_PASSAGES + offset / LEAST_MEAN_SIZE;
}

/* What ends in a colon belongs with the list or the code that it introduces. */
static void note_ending(const draft *now, const mp_passage *passage, draft *best)
{
    if (now->next_opens >= best->next_opens && now->end - passage->text.start >= WORTH_A_PASSAGE &&
        now->end[-1] != ':')
        *best = *now;
}

static void add_sentence(draft *now, mp_passage *passage, mp_span sentence)
{
    if (now->sentence_count < MP_PASSAGE_SENTENCES)
        passage->sentences[now->sentence_count++] = sentence;
    now->end = sentence.start + sentence.size;
}

/* Reads on until the passage ends. */
static void read_passage(draft *now, mp_passage *passage)
{
    draft best = {0};
    bool has_body = false;
    bool is_last = now->reader.count == MP_PASSAGES_MAX;
    mp_sentence next;
    for (mp_sentences ahead = now->reader.sentences; mp_sentences_next(&ahead, &next);
         now->reader.sentences = ahead) {
        if (!now->end)
            passage->text.start = next.text.start;
        if (has_body && next.level && !is_last && may_end_at_heading(now))
            return;
        now->next_opens = next.opens;
        if (has_body) {
            note_ending(now, passage, &best);
        } else if (!next.level) {
            begin_body(now, passage, next.text.start);
            has_body = true;
        }
        if (next.text.start + next.text.size - passage->text.start > MP_PASSAGE_MAX && !is_last) {
            *now = best.end ? best : *now;
            return;
        }
        if (next.level)
            note_heading(&now->reader, &next);
        add_sentence(now, passage, next.text);
    }
}

bool mp_passages_next(mp_passages *reader, mp_passage *passage)
{
    draft now = {.reader = *reader};
    *passage = (mp_passage){.number = now.reader.count++};
    read_passage(&now, passage);
    if (!now.end)
        return false;
    mp_span *last = &passage->sentences[now.sentence_count - 1];
    last->size = (size_t)(now.end - last->start);
    passage->text.size = (size_t)(now.end - passage->text.start);
    passage->sentence_count = now.sentence_count;
    *reader = now.reader;
    return true;
}

void mp_passage_heading(const mp_passage *passage, mp_buf *out)
{
    for (size_t i = 0; i < passage->heading_count; i++) {
        mp_buf_puts(out, i ? " > " : "");
        mp_buf_add(out, passage->headings[i].start, passage->headings[i].size);
    }
}
