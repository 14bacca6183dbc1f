/* Secrets that are announced: "my password is ...", or DEPLOY_TOKEN=... */
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/text.h"
#include "chat/secret_kinds.h"

/* Words are as mp_plain_word has them. */
/* clang-format off */
static const char password_names[] =
    " pw pwd passwd pass passcode passphrase mdp contrasena contrasenya clave senha haslo heslo "
    "parola salasana jelszo sifre sifrem пароль ";

/* Also at the end of a compound. */
static const char password_endings[] =
    " password passwort kennwort wachtwoord losenord passord adgangskode ";

static const char code_names[] =
    " pin cvv cvc geheimzahl pincode ";

static const char key_names[] =
    " key apikey token secret bearer credential credentials schlussel cle jeton chave chiave "
    "sleutel klucz ключ токен ";

/* What may stand between a name and its value. */
static const char links[] =
    " is was s its be to now as ist war lautet heißt auf est etait es era sera e ser jest ar er on "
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

/* Starts of words that have digits or marks, and come up beside passwords. */
static const char technical[] =
    " sha aes rsa md pbkdf argon oauth base utf tls wpa iso rfc http https www ios windows ";
/* clang-format on */

typedef enum { NOT_A_NAME, PASSWORD, CODE, KEY } kind;

static bool ends_in_password(const mp_plain_word *word)
{
    enum { SHORTEST = 7, LONGEST = 11 };
    for (size_t size = SHORTEST; size <= LONGEST && size <= word->size; size++) {
        if (mp_list_has(password_endings, word->text + word->size - size))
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
    if (mp_list_has(password_names, word->text) || ends_in_password(word) ||
        (strcmp(word->text, "passe") == 0 &&
         (follows(text, at, "mot de ") || follows(text, at, "palavra-"))))
        return PASSWORD;
    if (mp_list_has(code_names, word->text))
        return CODE;
    return mp_list_has(key_names, word->text) || mp_list_has(key_names, last_part(word))
               ? KEY
               : NOT_A_NAME;
}

/* A run with no space, or what is in quotes. */
typedef struct {
    mp_span value; /* Without the marks around it. */
    bool is_quoted;
    bool ends_clause;
    bool ends_sentence;
    const char *next;
} piece;

static piece read_piece(const char *at)
{
    enum { LONGEST = 256, LONGEST_IN_QUOTES = 128 };
    static const char *const quotes[][2] = {{"\"", "\""}, {"'", "'"}, {"`", "`"}, {"“", "”"},
                                            {"„", "“"},   {"‘", "’"}, {"«", "»"}};
    piece p = {.value = {at, 0}};
    for (size_t i = 0; i < MP_COUNT(quotes) && !p.is_quoted; i++) {
        const char *inside =
            mp_text_starts_with(at, quotes[i][0]) ? at + strlen(quotes[i][0]) : NULL;
        const char *close = inside ? memmem(inside, strnlen(inside, LONGEST_IN_QUOTES),
                                            quotes[i][1], strlen(quotes[i][1]))
                                   : NULL;
        if (close && !memchr(inside, '\n', (size_t)(close - inside)))
            p = (piece){{inside, (size_t)(close - inside)},
                        true,
                        true,
                        .next = close + strlen(quotes[i][1])};
    }
    if (p.is_quoted)
        return p;
    while (at[p.value.size] && !strchr(" \t\r\n", at[p.value.size]) &&
           (p.value.size < LONGEST || (at[p.value.size] & 0xC0) == 0x80))
        p.value.size++;
    p.next = at + p.value.size;
    while (p.value.size && strchr(".,;:?)\"'`", at[p.value.size - 1]))
        p.value.size--;
    p.ends_sentence = !*p.next || (p.next > at && strchr(".?", p.next[-1]));
    p.ends_clause = p.ends_sentence || *p.next == '\n' || at + p.value.size < p.next;
    return p;
}

static bool is_code(mp_span value)
{
    const char *dot = memchr(value.start, '.', value.size);
    return mp_span_count(value, "([{") || memmem(value.start, value.size, "=\"", 2) ||
           memmem(value.start, value.size, "='", 2) ||
           (dot && !mp_span_count(value, MP_DIGITS "!@#$%&*"));
}

static bool is_address(mp_span value)
{
    const char *sign = memchr(value.start, '@', value.size);
    return *value.start == '/' || memmem(value.start, value.size, "://", 3) ||
           (sign && memchr(sign, '.', value.size - (size_t)(sign - value.start)));
}

static bool is_technical(mp_span value)
{
    char start[8] = "";
    for (size_t i = 0;
         i < value.size && i + 1 < sizeof start && strchr(MP_UPPER MP_LOWER, value.start[i]); i++)
        start[i] = (char)(value.start[i] | 0x20);
    return mp_list_has(technical, start);
}

static bool looks_made_up(mp_span value)
{
    enum { SHORTEST = 6, SHORTEST_NUMBER = 4 };
    size_t digits = mp_span_count(value, MP_DIGITS);
    size_t letters = mp_span_count(value, MP_UPPER MP_LOWER);
    if (digits == value.size)
        return digits >= SHORTEST_NUMBER;
    mp_span inner = {value.start, value.size - 1};
    return value.size >= SHORTEST && letters >= 2 && !is_address(value) && !is_technical(value) &&
           (digits || mp_span_count(inner, "!@#$%^&+") || mp_span_count(value, "-") >= 2);
}

static bool looks_like_key(mp_span value)
{
    enum { SHORTEST = 16 };
    size_t digits = mp_span_count(value, MP_DIGITS);
    size_t capitals = mp_span_count(value, MP_UPPER);
    size_t lower = mp_span_count(value, MP_LOWER);
    return value.size >= SHORTEST && !is_address(value) && !mp_span_count(value, " ({") &&
           (digits >= 2 ? capitals + lower >= 2
                        : 4 * capitals >= value.size && 4 * lower >= value.size);
}

/* What has been seen between the name and a piece. */
typedef struct {
    kind kind;
    bool is_owned; /* "My password" */
    bool is_linked;
    bool is_assigned;
    size_t distance;
} lead;

static bool is_plain_password(const lead *l, const piece *p)
{
    enum { SHORTEST = 4, FURTHEST = 4 };
    mp_plain_word word;
    const char *at = p->value.start;
    if (p->value.size < SHORTEST || !mp_plain_word_next(&at, at + p->value.size, &word) ||
        mp_list_has(predicates, word.text) || ends_in_password(&word) || is_technical(p->value))
        return false;
    if (p->is_quoted)
        return l->is_linked && (l->is_owned || !mp_span_count(p->value, " "));
    return l->is_linked && p->ends_clause && !is_code(p->value) && !is_address(p->value) &&
           l->is_owned && l->distance <= FURTHEST;
}

static bool is_value(const lead *l, const piece *p)
{
    enum { LONGEST_CODE = 8 };
    mp_span value = p->value;
    if (mp_is_placeholder(value) || (l->is_assigned && !p->is_quoted && is_code(value)))
        return false;
    if (l->kind == CODE)
        return (l->is_linked || !l->distance) && value.size >= 3 && value.size <= LONGEST_CODE &&
               mp_span_count(value, MP_DIGITS) == value.size;
    if (l->kind == KEY)
        return (l->is_linked || !l->distance) && looks_like_key(value);
    bool is_number = mp_span_count(value, MP_DIGITS) == value.size;
    bool is_near = l->is_linked || !l->distance || (l->is_owned && !is_number);
    return (is_near && !mp_span_count(value, " ") && !is_code(value) && looks_made_up(value)) ||
           is_plain_password(l, p);
}

static bool has_owner(const char *text, const char *at)
{
    enum { REACH = 24 };
    mp_plain_word word;
    for (const char *from = at - text > REACH ? at - REACH : text;
         mp_plain_word_next(&from, at, &word);) {
        if (word.span.start > at - REACH && mp_list_has(owners, word.text))
            return true;
    }
    return false;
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
    return value.size && value.size < LONGEST && looks_made_up(value) ? value : (mp_span){0};
}

mp_span mp_secret_by_name(const char *text, const mp_plain_word *word)
{
    enum { FURTHEST = 8 };
    lead l = {.kind = kind_of(text, word)};
    if (!l.kind)
        return (mp_span){0};
    const char *at = word->span.start + word->span.size;
    l.is_owned = has_owner(text, word->span.start);
    at += *at == '"' || *at == '\'' || *at == '`';
    if (*at && !strchr(" \t:=,s", *at))
        return l.kind == PASSWORD ? find_before(text, word->span.start) : (mp_span){0};
    for (; l.distance <= FURTHEST; l.distance++) {
        mp_span gap = {at, strspn(at, " \t:=,>")};
        bool has_sign = mp_span_count(gap, ":=");
        l.is_assigned = has_sign && !l.distance;
        l.is_linked |= has_sign;
        at += gap.size + (l.is_linked && !l.is_assigned ? strspn(at + gap.size, " \r\n") : 0);
        piece p = read_piece(at);
        if (is_value(&l, &p))
            return p.value;
        if (p.ends_sentence || p.next == at || l.is_assigned)
            break;
        mp_plain_word next;
        l.is_linked = p.next[-1] == ':' ||
                      (mp_plain_word_next(&at, p.next, &next) && mp_list_has(links, next.text));
        at = p.next;
    }
    return l.kind == PASSWORD ? find_before(text, word->span.start) : (mp_span){0};
}
