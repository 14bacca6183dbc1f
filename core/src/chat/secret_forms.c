/* Secrets that show by their form alone. */
#include <string.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/text.h"
#include "chat/secret_values.h"

#define TOKEN MP_ALPHANUMERIC "_-"

size_t mp_span_count(mp_span span, const char *set)
{
    size_t count = 0;
    for (size_t i = 0; i < span.size; i++)
        count += span.start[i] && strchr(set, span.start[i]);
    return count;
}

bool mp_is_placeholder(mp_span value)
{
    static const char words[] =
        " your here placeholder changeme redacted secret xxx xxxx xxxxxx xxxxxxxx ";
    const char *end = value.start + value.size;
    mp_plain_word word;
    if (!value.size || strchr("<{[", *value.start) || mp_span_count(value, "*xX.") == value.size ||
        (strchr("$%", *value.start) && mp_span_count(value, MP_UPPER "$%{}()_") == value.size) ||
        mp_text_starts_with(value.start, "${"))
        return true;
    for (const char *at = value.start;
         !mp_span_count(value, MP_DIGITS) && mp_plain_word_next(&at, end, &word);) {
        if (mp_list_has(words, word.text) || mp_text_starts_with(word.text, "your"))
            return true;
    }
    return false;
}

enum { SHORTEST_KEY = 16 }; /* After its prefix. */

/* The prefixes that services give their keys. */
static mp_span find_key(const char *at)
{
    static const char *const prefixes[] = {
        "sk-",      "sk_",   "rk_live_", "rk_test_",    "whsec_", "ghp_",           "gho_",
        "ghu_",     "ghs_",  "ghr_",     "github_pat_", "glpat-", "xoxa-",          "xoxb-",
        "xoxp-",    "xoxr-", "xoxs-",    "xapp-",       "AKIA",   "ASIA",           "AIza",
        "GOCSPX-",  "ya29.", "hf_",      "npm_",        "pypi-",  "gsk_",           "xai-",
        "pplx-",    "r8_",   "SG.",      "shpat_",      "shpss_", "dop_v1_",        "dckr_pat_",
        "lin_api_", "ntn_",  "sbp_",     "mk_live_",    "mpk_",   "AGE-SECRET-KEY-"};
    for (size_t i = 0; i < MP_COUNT(prefixes); i++) {
        if (*at != *prefixes[i] || !mp_text_starts_with(at, prefixes[i]))
            continue;
        mp_span rest = {at + strlen(prefixes[i]), 0};
        rest.size = strspn(rest.start, rest.start[-1] == '.' ? TOKEN "." : TOKEN);
        rest.size -= rest.size && rest.start[rest.size - 1] == '.';
        size_t capitals = mp_span_count(rest, MP_UPPER);
        /* Not a name in code, such as hf_hub_download_v2. */
        bool is_random = (capitals >= 3 && mp_span_count(rest, MP_LOWER) >= 3) ||
                         mp_span_count(rest, MP_DIGITS) >= 3 ||
                         (capitals + mp_span_count(rest, MP_DIGITS) == SHORTEST_KEY && *at == 'A');
        if (rest.size >= SHORTEST_KEY && is_random)
            return (mp_span){at, strlen(prefixes[i]) + rest.size};
    }
    return (mp_span){0};
}

static mp_span find_web_token(const char *at)
{
    enum { SHORTEST_PART = 10 };
    size_t head = mp_text_starts_with(at, "eyJ") ? strspn(at, TOKEN) : 0;
    size_t claims = head >= SHORTEST_PART && at[head] == '.' ? strspn(at + head + 1, TOKEN) : 0;
    size_t size = head + 1 + claims;
    return (mp_span){at, claims >= SHORTEST_PART && at[size] == '.'
                             ? size + 1 + strspn(at + size + 1, TOKEN)
                             : 0};
}

/* One that is cut short ends with its last line of base64. */
static mp_span find_private_key(const char *text, const char *at)
{
    enum { DASHES = 5, LONGEST_TITLE = 48, LONGEST = 16384, SHORTEST_LINE = 16 };
    if (at - text < DASHES || !mp_text_starts_with(at - DASHES, "-----BEGIN ") ||
        !memmem(at, strnlen(at, LONGEST_TITLE), "PRIVATE KEY", strlen("PRIVATE KEY")))
        return (mp_span){0};
    const char *end = memmem(at, strnlen(at, LONGEST), "-----END ", strlen("-----END "));
    bool is_whole = end != NULL;
    end = is_whole ? end + DASHES : at;
    end += strspn(end, MP_UPPER " ");
    end += strspn(end, "-");
    for (size_t gap = 0, line = 0; !is_whole; end += gap + line) {
        gap = strspn(end, " \t\r\n\\");
        line = strspn(end + gap, MP_ALPHANUMERIC "+/=");
        if (line < SHORTEST_LINE)
            break;
    }
    return (mp_span){at - DASHES, (size_t)(end - at) + DASHES};
}

/* At the end of a URL's scheme. People leave an @ in a password as it is. */
static mp_span find_url_password(const char *at)
{
    enum { LONGEST = 512 };
    if (!mp_text_starts_with(at, "://"))
        return (mp_span){0};
    const char *colon = NULL;
    const char *sign = NULL;
    for (const char *c = at + strlen("://"); c < at + LONGEST && *c && !strchr(" \t\r\n/\"'`", *c);
         c++) {
        colon = !colon && !sign && *c == ':' ? c : colon;
        sign = *c == '@' ? c : sign;
    }
    mp_span password = {colon ? colon + 1 : NULL, colon && sign ? (size_t)(sign - colon - 1) : 0};
    mp_plain_word word;
    const char *next = password.start;
    bool is_example = password.size && mp_plain_word_next(&next, sign, &word) && next == sign &&
                      mp_list_has(" password pass pwd ", word.text);
    return is_example || mp_is_placeholder(password) ? (mp_span){0} : password;
}

static bool line_has(const char *text, const char *at, const char *word)
{
    enum { REACH = 120 };
    const char *start = at;
    while (start > text && at - start < REACH && start[-1] != '\n')
        start--;
    return memmem(start, (size_t)(at - start), word, strlen(word)) != NULL;
}

/* Authorization: Basic ..., curl -u name:..., mysql -p... */
static mp_span find_in_command(const char *text, const mp_plain_word *word)
{
    enum { LONGEST = 256, SHORTEST = 4 };
    const char *at = word->span.start;
    const char *end = at + word->span.size;
    bool is_flag = at - text >= 2 && at[-1] == '-' && (at[-2] == ' ' || at[-2] == '-');
    const char *start = NULL;
    if (*end == ' ' && strcmp(word->text, "basic") == 0 && line_has(text, at, "uthorization")) {
        start = end + 1;
    } else if (is_flag && *at == 'p' && at[-2] == ' ' && line_has(text, at, "mysql")) {
        start = at + 1;
    } else if (is_flag && *end == ' ' && mp_list_has(" u user ", word->text) &&
               line_has(text, at, "curl")) {
        start = end + 1;
        while (start - end < LONGEST && *start && !strchr(": \n", *start))
            start++;
        start = *start == ':' ? start + 1 : NULL;
    }
    if (!start)
        return (mp_span){0};
    mp_span value = mp_piece_read(start).value;
    bool is_word = mp_span_count(value, MP_LOWER) == value.size;
    return value.size >= SHORTEST && !mp_is_placeholder(value) && !is_word ? value : (mp_span){0};
}

static bool passes_luhn(const char *digits, size_t count)
{
    int sum = 0;
    for (size_t i = 0; i < count; i++) {
        int value = (digits[count - 1 - i] - '0') << i % 2;
        sum += value / 10 + value % 10;
    }
    return sum % 10 == 0;
}

static bool has_issuer(const char *digits, size_t count)
{
    int first_two = (digits[0] - '0') * 10 + digits[1] - '0';
    if (first_two == 34 || first_two == 37)
        return count == 15;
    if (first_two == 30 || first_two == 36 || first_two == 38)
        return count == 14;
    return (count == 16 || count == 19) &&
           ((first_two >= 22 && first_two <= 27) || first_two == 35 ||
            (first_two >= 40 && first_two <= 69));
}

/* One number in ten passes the check by chance. */
static bool is_said_to_be_other(const char *text, const char *at)
{
    enum { REACH = 28 };
    static const char others[] =
        " order invoice tracking parcel ticket id ref reference serial imei iban account "
        "transaction bestellung bestellnummer "
        "rechnung sendung commande facture colis pedido factura ordine fattura bestelling ";
    static const char cards[] =
        " card visa mastercard amex karte kreditkarte carte tarjeta carta cartao kaart with using "
        "mit avec con com met ";
    bool is_other = false;
    mp_plain_word word;
    for (const char *from = at - text > REACH ? at - REACH : text;
         mp_plain_word_next(&from, at, &word);)
        is_other = (is_other || mp_list_has(others, word.text)) && !mp_list_has(cards, word.text);
    return is_other;
}

static mp_span find_card(const char *text, const char *at)
{
    enum { MOST = 19, SHORTEST_GROUP = 3 };
    char digits[MOST];
    size_t count = 0;
    if (at - text >= 2 && strchr(".,-/ ", at[-1]) && at[-2] >= '0' && at[-2] <= '9' &&
        (at[-1] != ' ' || (at - text >= 4 && strspn(at - 4, MP_DIGITS) >= 3)))
        return (mp_span){0};
    for (const char *end = at;; end++) {
        size_t group = strspn(end, MP_DIGITS);
        if (group < SHORTEST_GROUP || count + group > MOST ||
            (end[group] && strchr(MP_LETTERS "_", end[group])))
            return (mp_span){0};
        memcpy(digits + count, end, group);
        count += group;
        end += group;
        if (has_issuer(digits, count) && passes_luhn(digits, count))
            return (mp_span){at, is_said_to_be_other(text, at) ? 0 : (size_t)(end - at)};
        if (!*end || !strchr(" -.", *end))
            return (mp_span){0};
    }
}

static bool is_joint(char c)
{
    return c == '_' || c == '-';
}

/* Inside a longer token, keys would be read again and again. Most words are too short for one. */
static bool may_start_key(const char *text, mp_span word)
{
    const char *at = word.start;
    return !(at - text >= 2 && is_joint(at[-1]) && strchr(TOKEN, at[-2])) &&
           (word.size >= SHORTEST_KEY || is_joint(at[word.size]) || at[word.size] == '.');
}

mp_span mp_secret_by_form(const char *text, const mp_plain_word *word)
{
    const char *at = word->span.start;
    if (*at >= '2' && *at <= '6')
        return find_card(text, at);
    bool may_be_key = may_start_key(text, word->span);
    mp_span found = may_be_key ? find_key(at) : (mp_span){0};
    found = found.size || !may_be_key ? found : find_web_token(at);
    found = found.size || *at != 'B' ? found : find_private_key(text, at);
    found = found.size ? found : find_in_command(text, word);
    return found.size ? found : find_url_password(at + word->span.size);
}
