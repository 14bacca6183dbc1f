/* Hosts trim, summarise and rewrite a history, and a word such as "yes" stands in many places. So a
 * match needs evidence, and where there is none the list is appended, which loses nothing. */
#include "backends/own/threads/place.h"

/* An answer is rarely the same twice, so it says more than a user's message does. */
enum { WORTH_OF_A_MESSAGE = 2, WORTH_OF_AN_ANSWER = 3, WORTH_OF_AN_ID = 1000, LOOK_BACK = 8 };

typedef struct {
    mp_trail *trail;
    const mp_placing *list;
    ptrdiff_t head;
} placer;

static const mp_mark *mark_at(const placer *p, ptrdiff_t at)
{
    return mp_mark_at(p->trail, at);
}

static mp_message_key key_at(const placer *p, size_t i)
{
    return p->list->messages[i].key;
}

static bool both_have_ids(mp_message_key a, mp_message_key b)
{
    return a.is_users && a.id_hash && b.id_hash;
}

static bool are_one_message(mp_message_key a, mp_message_key b)
{
    return a.is_users == b.is_users &&
           (both_have_ids(a, b) ? a.id_hash == b.id_hash : a.text_hash == b.text_hash);
}

/* At the end of the list, other words under the same id are an edit. */
static bool matches(const placer *p, ptrdiff_t at, size_t i)
{
    mp_message_key known = mark_at(p, at)->key;
    return are_one_message(known, key_at(p, i)) &&
           (i < p->list->end || known.text_hash == key_at(p, i).text_hash);
}

static ptrdiff_t matching_child(const placer *p, ptrdiff_t parent, size_t i)
{
    ptrdiff_t found = MP_NO_MARK;
    for (ptrdiff_t at = parent + 1; i < p->list->count && at < mp_mark_count(p->trail); at++) {
        if (mark_at(p, at)->parent != parent || !matches(p, at, i))
            continue;
        if (mark_at(p, at)->flags & MP_MARK_IS_LIVE)
            return at;
        found = at;
    }
    return found;
}

/* The live one, or else the latest. */
static ptrdiff_t usual_child(const placer *p, ptrdiff_t parent, bool is_users)
{
    ptrdiff_t found = MP_NO_MARK;
    for (ptrdiff_t at = parent + 1; at < mp_mark_count(p->trail); at++) {
        if (mark_at(p, at)->parent != parent)
            continue;
        bool fits = mark_at(p, at)->key.is_users == is_users;
        if (mark_at(p, at)->flags & MP_MARK_IS_LIVE)
            return fits ? at : MP_NO_MARK;
        found = fits ? at : found;
    }
    return found;
}

/* A list may leave the answers out. */
static ptrdiff_t past_answers(const placer *p, ptrdiff_t at)
{
    for (ptrdiff_t next; (next = usual_child(p, at, false)) != MP_NO_MARK;)
        at = next;
    return at;
}

/* The mark of message `i` after the mark `*at`, which it moves past any answers on the way. */
static ptrdiff_t follower(const placer *p, ptrdiff_t *at, size_t i)
{
    ptrdiff_t found = matching_child(p, *at, i);
    if (found != MP_NO_MARK || i == p->list->count || !key_at(p, i).is_users)
        return found;
    *at = past_answers(p, *at);
    return matching_child(p, *at, i);
}

static ptrdiff_t user_at_or_above(const placer *p, ptrdiff_t at)
{
    while (at != MP_NO_MARK && !mark_at(p, at)->key.is_users)
        at = mark_at(p, at)->parent;
    return at;
}

static bool is_first_user(const placer *p, ptrdiff_t at)
{
    return user_at_or_above(p, mark_at(p, at)->parent) == MP_NO_MARK;
}

/* Whether it is one of the messages that the thread's last answer is for, or is yet to be for. */
static bool is_in_last_run(const placer *p, ptrdiff_t wanted)
{
    ptrdiff_t at = user_at_or_above(p, p->head);
    while (at > wanted && mark_at(p, at)->key.is_users)
        at = mark_at(p, at)->parent;
    return at == wanted;
}

/* How much of what comes before message `i` agrees with what comes before a mark. */
static int worth_before(const placer *p, ptrdiff_t at, size_t i)
{
    int worth = 0;
    at = mark_at(p, at)->parent;
    for (int steps = 0; i && at != MP_NO_MARK && steps < 2 * LOOK_BACK; steps++) {
        mp_message_key said = key_at(p, --i);
        if (said.is_users) {
            at = user_at_or_above(p, at);
            if (at == MP_NO_MARK || !are_one_message(mark_at(p, at)->key, said))
                break;
            worth += WORTH_OF_A_MESSAGE;
        } else if (mark_at(p, at)->key.is_users) {
            continue;
        } else if (are_one_message(mark_at(p, at)->key, said)) {
            worth += WORTH_OF_AN_ANSWER;
        }
        at = mark_at(p, at)->parent;
    }
    return worth;
}

/* The same for its answer and the user's next message. */
static int worth_after(const placer *p, ptrdiff_t at, size_t i, bool *is_answered_alike)
{
    size_t next = i + 1;
    ptrdiff_t answer = next < p->list->count && !key_at(p, next).is_users
                           ? matching_child(p, at, next)
                           : MP_NO_MARK;
    *is_answered_alike = answer != MP_NO_MARK;
    at = *is_answered_alike ? answer : at;
    while (next < p->list->count && !key_at(p, next).is_users)
        next++;
    return *is_answered_alike * WORTH_OF_AN_ANSWER +
           (follower(p, &at, next) != MP_NO_MARK) * WORTH_OF_A_MESSAGE;
}

static bool has_user_before(const placer *p, size_t i)
{
    while (i && !key_at(p, i - 1).is_users)
        i--;
    return i > 0;
}

/* For the first message of the end, when no history has been recognised. With none at all, the
 * list is a late retry, a fresh start in the same thread, or from a host that never sends any. */
static bool may_be_repeat(const placer *p, ptrdiff_t at, size_t i, int after,
                          bool is_answered_alike)
{
    bool has_history = has_user_before(p, i);
    if (is_in_last_run(p, at))
        return !has_history || p->list->is_under_way || is_answered_alike ||
               mark_at(p, p->head)->key.is_users;
    bool sends_history = mark_at(p, p->head)->flags & MP_MARK_HAD_HISTORY;
    bool next_is_alike = after > is_answered_alike * WORTH_OF_AN_ANSWER;
    return next_is_alike ||
           (is_answered_alike && !has_history && sends_history && is_first_user(p, at));
}

/* How sure it is that a mark with its words is that of the user's message `i`. 0 for not. */
static int worth_of(const placer *p, ptrdiff_t at, size_t i)
{
    bool is_answered_alike = false;
    int after = worth_after(p, at, i, &is_answered_alike);
    int around = worth_before(p, at, i) + after;
    if (both_have_ids(mark_at(p, at)->key, key_at(p, i)))
        return WORTH_OF_AN_ID + matches(p, at, i) * WORTH_OF_AN_ID + around;
    bool is_plausible = i >= p->list->end ? may_be_repeat(p, at, i, after, is_answered_alike)
                                          : around || is_in_last_run(p, at) ||
                                                (is_first_user(p, at) && !has_user_before(p, i));
    return is_plausible ? WORTH_OF_A_MESSAGE + around : 0;
}

/* Of two that are as sure, it takes the live one, and then the later. */
static ptrdiff_t best_mark(const placer *p, size_t i)
{
    enum { MOST_TRIED = 32 };
    ptrdiff_t best = MP_NO_MARK;
    int most = 1;
    int tried = 0;
    for (ptrdiff_t at = mp_mark_count(p->trail); key_at(p, i).is_users && at-- > 0;) {
        if (!are_one_message(mark_at(p, at)->key, key_at(p, i)))
            continue;
        int worth = 2 * worth_of(p, at, i) + !!(mark_at(p, at)->flags & MP_MARK_IS_LIVE);
        best = worth > most ? at : best;
        most = worth > most ? worth : most;
        if (++tried == MOST_TRIED)
            break;
    }
    return best;
}

/* A short window may hold no earlier message but an answer: the last one, or the one before it if
 * the last messages are sent again or edited. */
static ptrdiff_t answer_before_end(const placer *p)
{
    size_t end = p->list->end;
    ptrdiff_t earlier = user_at_or_above(p, p->head);
    while (earlier != MP_NO_MARK && mark_at(p, earlier)->key.is_users)
        earlier = mark_at(p, earlier)->parent;
    bool fits_earlier = end && earlier != MP_NO_MARK && matches(p, earlier, end - 1);
    if (fits_earlier && matching_child(p, earlier, end) != MP_NO_MARK)
        return earlier;
    if (end && !key_at(p, end - 1).is_users && matches(p, p->head, end - 1))
        return p->head;
    return fits_earlier ? earlier : MP_NO_MARK;
}

/* Sets `*at` to the mark that the messages from the result on follow. */
static size_t find_start(const placer *p, ptrdiff_t *at, bool *knows_history)
{
    const mp_placing *list = p->list;
    *at = p->head;
    if (p->head == MP_NO_MARK)
        return 0;
    for (size_t i = list->end; i-- > 0;) {
        ptrdiff_t found = best_mark(p, i);
        if (found == MP_NO_MARK)
            continue;
        /* A window may keep the first message, and leave out what followed it. */
        bool is_broken = i + 1 < list->end && matching_child(p, found, i + 1) == MP_NO_MARK;
        ptrdiff_t answer = is_broken ? answer_before_end(p) : MP_NO_MARK;
        *at = answer == MP_NO_MARK ? found : answer;
        *knows_history = true;
        return answer == MP_NO_MARK ? i + 1 : list->end;
    }
    ptrdiff_t found = best_mark(p, list->end);
    bool is_sure =
        found != MP_NO_MARK && both_have_ids(mark_at(p, found)->key, key_at(p, list->end));
    ptrdiff_t answer = is_sure ? MP_NO_MARK : answer_before_end(p);
    if (answer != MP_NO_MARK) {
        *at = answer;
        *knows_history = true;
        return list->end;
    }
    if (found != MP_NO_MARK) {
        *at = mark_at(p, found)->parent;
        return list->end;
    }
    /* An answer alone may be the last one again. */
    if (list->count == 1 && !key_at(p, 0).is_users && matches(p, p->head, 0))
        *at = mark_at(p, p->head)->parent;
    return 0;
}

/* A history that differs from the trail has more likely been reworded by its host than edited
 * unseen, unless the ids say otherwise. */
static ptrdiff_t reworded(const placer *p, ptrdiff_t at, size_t i)
{
    bool is_last = i + 1 == p->list->count;
    if (is_last || (i >= p->list->end && key_at(p, i).is_users))
        return MP_NO_MARK;
    ptrdiff_t found = usual_child(p, at, key_at(p, i).is_users);
    return found != MP_NO_MARK && both_have_ids(mark_at(p, found)->key, key_at(p, i)) ? MP_NO_MARK
                                                                                      : found;
}

bool mp_trail_place(mp_trail *trail, const mp_placing *list)
{
    placer p = {trail, list, mp_trail_head(trail)};
    ptrdiff_t at = MP_NO_MARK;
    bool knows_history = false;
    for (size_t i = 0; i < list->count; i++)
        list->messages[i].mark = MP_NO_MARK;
    for (size_t i = find_start(&p, &at, &knows_history); i < list->count; i++) {
        ptrdiff_t next = follower(&p, &at, i);
        next = next == MP_NO_MARK ? reworded(&p, at, i) : next;
        if (next == MP_NO_MARK) {
            next = mp_trail_add(trail, at, list->messages[i].key);
            if (next == MP_NO_MARK)
                return false;
            mp_mark_at(trail, next)->flags |= knows_history ? MP_MARK_HAD_HISTORY : 0;
        }
        at = list->messages[i].mark = next;
    }
    return true;
}
