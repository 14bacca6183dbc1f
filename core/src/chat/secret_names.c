/* Secrets that are announced: "my password is ...", or DEPLOY_TOKEN=... */
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/text.h"
#include "chat/cues.h"
#include "chat/secret_values.h"

/* Words are as mp_plain_word has them. The names themselves are among the cues. */
/* clang-format off */
/* Before "key", they make it one that unlocks nothing. */
static const char data_keys[] =
    " primary foreign unique composite partition sort cache object s3 redis map idempotency public ";

/* After a name, they make it another thing: a password manager. */
static const char heads[] =
    " manager managers vault app policy hint hash generator field file length strength rules "
    "reset recovery expires expired expiry ";

/* What has a password. Beside a name, they show that one is being told. */
static const char guarded[] =
    " wifi fi wlan router admin root db database login account user email mail ssh vpn bank "
    "laptop cuenta correo acceso ";

/* What follows these is a time, a place or a user, and no password. */
static const char prepositions[] =
    " at on in of for with by since until um am fur bei pour sur para en per voor op ";

/* What may stand between a name and its value. */
static const char links[] =
    " is are was s its be to now as ist war lautet heißt auf est etait es era sera e ser jest ar er "
    "je это ";

static const char owners[] =
    " my our mein unser mon notre mi nuestra minha nossa mia mijn moje mitt мой ";

/* What is said of a password, and is not one. */
static const char predicates[] =
    " wrong incorrect invalid correct right weak strong expired required missing empty blank long "
    "short simple easy secure insecure safe fine okay good bad different same saved stored set "
    "reset changed lost forgotten locked blocked stolen leaked hacked compromised hashed "
    "encrypted hidden visible working broken rejected accepted gone old new null none undefined "
    "true false string text optional needed valid what that this there here private unknown "
    "unchanged falsch richtig abgelaufen weg sicher schwach gesperrt vergessen faux bon expire "
    "perdu oublie bloque incorrecta correcta debil segura caducada errada fraca expirada "
    "sbagliata scaduta corretta fout verlopen ";
/* clang-format on */

typedef enum { NOT_A_NAME, PASSWORD, VAGUE, CODE, KEY } kind;

/* Alone, or at the end of a compound. */
static bool ends_in_password(const mp_plain_word *word)
{
    enum { SHORTEST = 7 };
    static const char *const endings[] = {"password", "passwort", "kennwort",   "wachtwoord",
                                          "losenord", "passord",  "adgangskode"};
    for (size_t i = 0; word->size >= SHORTEST && i < MP_COUNT(endings); i++) {
        size_t size = strlen(endings[i]);
        const char *end = size <= word->size ? word->text + word->size - size : "";
        if (*end == *endings[i] && strcmp(end, endings[i]) == 0)
            return true;
    }
    return false;
}

static bool follows(const char *text, const char *at, const char *words)
{
    size_t size = strlen(words);
    return (size_t)(at - text) >= size && strncasecmp(at - size, words, size) == 0;
}

/* Of camelCase, or "". */
static const char *last_part(const mp_plain_word *word)
{
    size_t at = word->span.size == word->size ? word->size : 0;
    while (at && !(word->span.start[at - 1] >= 'A' && word->span.start[at - 1] <= 'Z'))
        at--;
    return at > 1 ? word->text + at - 1 : "";
}

static kind kind_of(const char *text, const mp_plain_word *word)
{
    const char *at = word->span.start;
    uint32_t cues = mp_cues_of(word->text, word->size);
    if (cues & MP_CUE_PASSWORD || ends_in_password(word) ||
        (strcmp(word->text, "passe") == 0 &&
         (follows(text, at, "mot de ") || follows(text, at, "palavra-"))))
        return PASSWORD;
    if (cues & MP_CUE_MAYBE_PASSWORD)
        return VAGUE;
    if (cues & MP_CUE_CODE)
        return CODE;
    const char *part = last_part(word);
    cues |= *part ? mp_cues_of(part, strlen(part)) : 0;
    return cues & MP_CUE_KEY ? KEY : NOT_A_NAME;
}

/* What has been seen around the name, up to a piece. */
typedef struct {
    kind kind;
    bool is_owned;   /* "My password", or "the wifi password" */
    bool is_setting; /* DB_PASSWORD=, or "password:" at the start of a line. */
    bool is_any_key; /* Just "key", which a file or a row has too. */
    bool is_linked;
    bool is_assigned;
    bool is_aside; /* After a preposition. */
    size_t distance;
} lead;

static bool is_plain_password(const lead *l, const mp_piece *p)
{
    enum { SHORTEST = 4, FURTHEST = 4 };
    mp_plain_word word;
    const char *at = p->value.start;
    if (!l->is_linked || p->value.size < SHORTEST ||
        !mp_plain_word_next(&at, at + p->value.size, &word) || mp_list_has(predicates, word.text) ||
        ends_in_password(&word) || mp_looks_technical(p->value))
        return false;
    if (p->is_quoted)
        return l->is_owned || !mp_span_count(p->value, " ");
    if (mp_looks_like_code(p->value) || mp_looks_like_address(p->value))
        return false;
    if (l->is_setting && l->is_assigned && word.span.size == p->value.size &&
        (!*at || strchr("\r\n", *at)))
        return true;
    bool stands_out = l->distance == 1 && strchr(MP_UPPER, *p->value.start);
    return l->is_owned && l->distance <= FURTHEST && (p->ends_clause || stands_out);
}

static bool is_password(const lead *l, const mp_piece *p)
{
    enum { SHORTEST = 8 };
    mp_span value = p->value;
    bool is_word = !mp_span_count(value, " ");
    bool is_odd = is_word && !mp_looks_like_code(value) && mp_looks_made_up(value);
    if (l->kind == VAGUE)
        return is_odd && *value.start != '-' &&
               (l->is_owned ? l->is_linked || (!l->distance && !mp_is_number(value))
                            : l->is_assigned && mp_span_count(value, MP_LOWER) >= 2);
    /* "My password is" leaves no doubt, whatever else the value resembles. */
    if (l->is_owned && l->is_linked && l->distance == 1 && is_word && value.size >= SHORTEST &&
        mp_span_count(value, MP_DIGITS) && mp_span_count(value, MP_UPPER))
        return true;
    bool is_near =
        l->is_linked || !l->distance || (l->is_owned && !l->is_aside && !mp_is_number(value));
    return (is_near && is_odd) || is_plain_password(l, p);
}

static bool is_value(const lead *l, const mp_piece *p)
{
    enum { LONGEST_CODE = 8 };
    mp_span value = p->value;
    bool is_near = l->is_linked || !l->distance;
    if (mp_is_placeholder(value) || (l->is_assigned && !p->is_quoted && mp_looks_like_code(value)))
        return false;
    if (l->kind == CODE)
        return is_near && value.size >= 3 && value.size <= LONGEST_CODE && mp_is_number(value);
    if (l->kind == KEY)
        return is_near && mp_looks_random(value) &&
               !(l->is_any_key && mp_is_made_of_words(value)) &&
               !memmem(value.start, value.size, "://", 3) &&
               (p->is_quoted || (!mp_span_count(value, "(") && !mp_looks_like_address(value)));
    return is_password(l, p);
}

static lead read_lead(const char *text, const mp_plain_word *name)
{
    enum { REACH = 24 };
    const char *at = name->span.start;
    lead l = {.kind = kind_of(text, name)};
    if (!l.kind)
        return l;
    mp_plain_word word;
    mp_plain_word last = {0};
    for (const char *from = at - text > REACH ? at - REACH : text;
         mp_plain_word_next(&from, at, &word); last = word)
        l.is_owned |=
            l.kind != VAGUE && word.span.start > at - REACH && mp_list_has(owners, word.text);
    l.is_owned |= mp_list_has(owners, last.text) || mp_list_has(guarded, last.text);
    l.is_setting = at == text || at[-1] == '\n' || follows(text, at, "  ") ||
                   mp_span_count(name->span, MP_UPPER) == name->span.size;
    l.is_any_key =
        strcmp(name->text, "key") == 0 && !mp_list_has(" api secret access private ", last.text);
    l.kind = l.kind == KEY && mp_list_has(data_keys, last.text) ? NOT_A_NAME : l.kind;
    return l;
}

/* Steps over spaces and signs, and says whether a sign gives the name a value. */
static bool skip_gap(const char **at)
{
    static const char *const signs[] = {":** ", ":", "=", ">", " - ", " – ", " — "};
    static const char *const blanks[] = {" ", "\t", ",", "\u00a0", "\u202f"};
    bool has_sign = false;
    for (size_t i = 0; i < MP_COUNT(signs) + MP_COUNT(blanks);) {
        const char *mark = i < MP_COUNT(signs) ? signs[i] : blanks[i - MP_COUNT(signs)];
        bool is_here = mp_text_starts_with(*at, mark);
        has_sign |= is_here && i < MP_COUNT(signs);
        *at += is_here ? strlen(mark) : 0;
        i = is_here ? 0 : i + 1;
    }
    return has_sign;
}

/* "From Hunter22 to Tiger33" */
static mp_span with_second(const mp_piece *first)
{
    const char *at = first->next;
    mp_span value = first->value;
    mp_piece joint = mp_piece_read(at + (*at == ' '));
    mp_piece second = mp_piece_read(joint.next + (*joint.next == ' '));
    mp_plain_word word;
    if (!first->ends_clause && mp_plain_word_next(&at, joint.next, &word) &&
        mp_list_has(" to and zu auf und a en et y e naar ", word.text) && !second.is_quoted &&
        !mp_is_number(second.value) && mp_looks_made_up(second.value))
        value.size = (size_t)(second.value.start - value.start) + second.value.size;
    return value;
}

/* "Hunter22 is my password" */
static mp_span find_before(const char *text, const char *at)
{
    enum { LONGEST = 64 };
    static const char *const bridges[] = {
        " is my ",         " is the ",       " was my ", " as my ",
        " as the ",        " as a ",         " as ",     " for the ",
        " ist mein ",      " ist das ",      " als ",    " est mon mot de ",
        " est le mot de ", " comme mot de ", " es mi ",  " es la ",
        " como ",          " come ",         " is mijn "};
    const char *end = text;
    for (size_t i = 0; i < MP_COUNT(bridges) && end == text; i++)
        end = follows(text, at, bridges[i]) ? at - strlen(bridges[i]) : text;
    const char *start = end;
    while (start > text && end - start < LONGEST && !strchr(" \t\r\n", start[-1]))
        start--;
    mp_span value = {start, (size_t)(end - start)};
    return value.size && value.size < LONGEST && mp_looks_made_up(value) ? value : (mp_span){0};
}

static bool has_head(const char *at)
{
    enum { LONGEST = 16 };
    mp_plain_word word;
    const char *next = at;
    return (*at == ' ' || *at == '-') &&
           mp_plain_word_next(&next, at + strnlen(at, LONGEST), &word) &&
           word.span.start == at + 1 && mp_list_has(heads, word.text);
}

static mp_span find_after(lead l, const char *at)
{
    enum { FURTHEST = 8 };
    static const char *const closers[] = {"\"", "'", "`", "’", "**"};
    for (size_t i = 0; i < MP_COUNT(closers); i++)
        at += mp_text_starts_with(at, closers[i]) ? strlen(closers[i]) : 0;
    for (; l.distance <= FURTHEST; l.distance++) {
        const char *gap = at;
        bool has_sign = skip_gap(&at);
        if (!l.distance && at == gap && *at != 's')
            break;
        l.is_assigned = has_sign && !l.distance;
        l.is_linked |= has_sign;
        /* The next line may as well be the next field, so only an odd value counts there. */
        if (l.is_assigned && *at && strchr("\r\n", *at))
            l.is_owned = l.is_setting = false;
        at += l.is_linked ? strspn(at, " \r\n") : 0;
        mp_piece p = mp_piece_read(at);
        bool is_field = l.is_assigned && !p.is_quoted && memchr(gap, '\n', (size_t)(at - gap)) &&
                        (p.next[-1] == ':' || mp_span_count(p.value, "="));
        if (!is_field && is_value(&l, &p))
            return l.kind == KEY ? p.value : with_second(&p);
        if (p.ends_sentence || p.next == at || l.is_assigned)
            break;
        mp_plain_word next;
        mp_plain_word_next(&at, p.next, &next);
        l.is_linked = p.next[-1] == ':' || mp_list_has(links, next.text);
        l.is_aside = mp_list_has(prepositions, next.text);
        l.is_owned |= mp_list_has(guarded, next.text) && l.kind == VAGUE;
        at = p.next;
    }
    return (mp_span){0};
}

mp_span mp_secret_by_name(const char *text, const mp_plain_word *word)
{
    const char *end = word->span.start + word->span.size;
    lead l = read_lead(text, word);
    if (!l.kind || has_head(end))
        return (mp_span){0};
    mp_span found = find_after(l, end);
    return found.size || l.kind != PASSWORD ? found : find_before(text, word->span.start);
}

mp_span mp_secret_in_reply(mp_span question, const char *text)
{
    enum { REACH = 120 };
    const char *end = question.start + question.size;
    mp_piece p = mp_piece_read(text);
    if (p.next[strspn(p.next, " \r\n")] || mp_span_count(p.value, " ") ||
        !mp_looks_made_up(p.value))
        return (mp_span){0};
    mp_plain_word word;
    for (const char *at = question.size > REACH ? end - REACH : question.start;
         mp_plain_word_next(&at, end, &word);) {
        kind asked = kind_of(question.start, &word);
        if (asked == (mp_is_number(p.value) ? CODE : PASSWORD) && !has_head(at))
            return p.value;
    }
    return (mp_span){0};
}
