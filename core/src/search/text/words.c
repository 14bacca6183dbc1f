#include "search/text/words.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* The tables are in alphabetical order. A change to one changes what the index holds. */
typedef char entry[16];

static const entry stop_words[] = {
    "a",       "about",    "above",   "after",   "again",     "against",    "all",
    "also",    "am",       "an",      "and",     "any",       "anything",   "are",
    "arent",   "as",       "at",      "be",      "because",   "been",       "before",
    "being",   "below",    "between", "both",    "but",       "by",         "can",
    "cannot",  "cant",     "could",   "couldnt", "did",       "didnt",      "do",
    "does",    "doesnt",   "doing",   "dont",    "down",      "during",     "each",
    "either",  "few",      "for",     "from",    "further",   "had",        "hadnt",
    "has",     "hasnt",    "have",    "havent",  "having",    "he",         "her",
    "here",    "hers",     "herself", "him",     "himself",   "his",        "how",
    "i",       "if",       "in",      "into",    "is",        "isnt",       "it",
    "its",     "itself",   "just",    "many",    "may",       "me",         "might",
    "more",    "most",     "much",    "must",    "my",        "myself",     "neither",
    "no",      "nor",      "not",     "of",      "off",       "on",         "once",
    "only",    "onto",     "or",      "other",   "our",       "ours",       "ourselves",
    "out",     "over",     "own",     "please",  "same",      "shall",      "she",
    "should",  "shouldnt", "so",      "some",    "something", "such",       "than",
    "that",    "the",      "their",   "theirs",  "them",      "themselves", "then",
    "there",   "these",    "they",    "this",    "those",     "through",    "to",
    "too",     "under",    "until",   "up",      "upon",      "us",         "very",
    "was",     "wasnt",    "we",      "were",    "werent",    "what",       "when",
    "where",   "whether",  "which",   "while",   "who",       "whom",       "whose",
    "why",     "will",     "with",    "within",  "without",   "wont",       "would",
    "wouldnt", "you",      "your",    "yours",   "yourself",  "yourselves",
};

static const entry time_words[] = {
    "afternoon", "ago",      "autumn",   "days",    "earlier", "evening",   "friday",
    "last",      "lately",   "monday",   "month",   "months",  "morning",   "next",
    "night",     "recently", "saturday", "since",   "spring",  "summer",    "sunday",
    "thursday",  "today",    "tomorrow", "tonight", "tuesday", "wednesday", "week",
    "weekend",   "weekends", "weeks",    "winter",  "year",    "years",     "yesterday",
};

/* Forms that no stemmer's rule reaches, and British spellings. Those that are as often another
 * word, such as "rose" and "bit", are left out. */
static const entry base_forms[][2] = {
    {"arisen", "arise"},
    {"arose", "arise"},
    {"ate", "eat"},
    {"awoke", "awake"},
    {"beaten", "beat"},
    {"became", "become"},
    {"began", "begin"},
    {"begun", "begin"},
    {"bent", "bend"},
    {"bitten", "bite"},
    {"bled", "bleed"},
    {"blew", "blow"},
    {"blown", "blow"},
    {"bought", "buy"},
    {"bred", "breed"},
    {"broke", "break"},
    {"broken", "break"},
    {"brought", "bring"},
    {"built", "build"},
    {"burnt", "burn"},
    {"came", "come"},
    {"caught", "catch"},
    {"centre", "center"},
    {"children", "child"},
    {"chose", "choose"},
    {"chosen", "choose"},
    {"colour", "color"},
    {"colours", "color"},
    {"crept", "creep"},
    {"dealt", "deal"},
    {"drank", "drink"},
    {"drawn", "draw"},
    {"dreamt", "dream"},
    {"drew", "draw"},
    {"driven", "drive"},
    {"drove", "drive"},
    {"drunk", "drink"},
    {"dug", "dig"},
    {"eaten", "eat"},
    {"fallen", "fall"},
    {"favourite", "favorite"},
    {"favourites", "favorite"},
    {"fed", "feed"},
    {"feet", "foot"},
    {"fell", "fall"},
    {"felt", "feel"},
    {"flavour", "flavor"},
    {"flavours", "flavor"},
    {"fled", "flee"},
    {"flew", "fly"},
    {"flown", "fly"},
    {"forbade", "forbid"},
    {"forbidden", "forbid"},
    {"forgave", "forgive"},
    {"forgiven", "forgive"},
    {"forgot", "forget"},
    {"forgotten", "forget"},
    {"fought", "fight"},
    {"found", "find"},
    {"froze", "freeze"},
    {"frozen", "freeze"},
    {"gave", "give"},
    {"geese", "goose"},
    {"given", "give"},
    {"goes", "go"},
    {"gone", "go"},
    {"got", "get"},
    {"gotten", "get"},
    {"grandchildren", "grandchild"},
    {"grew", "grow"},
    {"grey", "gray"},
    {"grown", "grow"},
    {"halves", "half"},
    {"heard", "hear"},
    {"held", "hold"},
    {"hid", "hide"},
    {"hidden", "hide"},
    {"hung", "hang"},
    {"kept", "keep"},
    {"knew", "know"},
    {"knives", "knife"},
    {"known", "know"},
    {"learnt", "learn"},
    {"led", "lead"},
    {"left", "leave"},
    {"lent", "lend"},
    {"lost", "lose"},
    {"made", "make"},
    {"meant", "mean"},
    {"men", "man"},
    {"met", "meet"},
    {"mice", "mouse"},
    {"neighbour", "neighbor"},
    {"neighbours", "neighbor"},
    {"overcame", "overcome"},
    {"paid", "pay"},
    {"people", "person"},
    {"ran", "run"},
    {"rang", "ring"},
    {"rebuilt", "rebuild"},
    {"rewritten", "rewrite"},
    {"rewrote", "rewrite"},
    {"ridden", "ride"},
    {"risen", "rise"},
    {"rode", "ride"},
    {"said", "say"},
    {"sang", "sing"},
    {"sank", "sink"},
    {"sat", "sit"},
    {"saw", "see"},
    {"seen", "see"},
    {"sent", "send"},
    {"shaken", "shake"},
    {"shelves", "shelf"},
    {"shook", "shake"},
    {"shot", "shoot"},
    {"shown", "show"},
    {"shrank", "shrink"},
    {"shrunk", "shrink"},
    {"slept", "sleep"},
    {"slid", "slide"},
    {"sold", "sell"},
    {"sought", "seek"},
    {"spent", "spend"},
    {"spoke", "speak"},
    {"spoken", "speak"},
    {"spun", "spin"},
    {"stole", "steal"},
    {"stolen", "steal"},
    {"stood", "stand"},
    {"struck", "strike"},
    {"stuck", "stick"},
    {"stung", "sting"},
    {"sung", "sing"},
    {"sunk", "sink"},
    {"swam", "swim"},
    {"swept", "sweep"},
    {"swore", "swear"},
    {"sworn", "swear"},
    {"swum", "swim"},
    {"swung", "swing"},
    {"taken", "take"},
    {"taught", "teach"},
    {"teeth", "tooth"},
    {"theatre", "theater"},
    {"thought", "think"},
    {"threw", "throw"},
    {"thrown", "throw"},
    {"told", "tell"},
    {"took", "take"},
    {"tore", "tear"},
    {"torn", "tear"},
    {"undergone", "undergo"},
    {"understood", "understand"},
    {"underwent", "undergo"},
    {"went", "go"},
    {"wept", "weep"},
    {"withdrawn", "withdraw"},
    {"withdrew", "withdraw"},
    {"wives", "wife"},
    {"woke", "wake"},
    {"woken", "wake"},
    {"wolves", "wolf"},
    {"women", "woman"},
    {"won", "win"},
    {"wore", "wear"},
    {"worn", "wear"},
    {"written", "write"},
    {"wrote", "write"},
};

/* Everyday words that people use for one another. It is one string, so that one strstr() searches
 * it. */
static const char synonyms[] = "advice tip | "
                               "afraid scared fear | "
                               "application app | "
                               "award prize | "
                               "bike bicycle | "
                               "birthday born | "
                               "book novel | "
                               "boss manager supervisor | "
                               "buy purchase | "
                               "car vehicle | "
                               "cat kitten | "
                               "child kid son daughter | "
                               "choose pick select decide | "
                               "city town | "
                               "class course lesson | "
                               "colleague coworker teammate | "
                               "college university | "
                               "company firm employer business | "
                               "competition contest tournament | "
                               "computer laptop pc | "
                               "configuration config settings | "
                               "customer client | "
                               "database db | "
                               "deadline due | "
                               "delete remove | "
                               "doctor physician | "
                               "dog puppy pup | "
                               "drink beverage | "
                               "email mail | "
                               "error bug | "
                               "exam test | "
                               "exercise workout | "
                               "father dad | "
                               "finish complete | "
                               "fix repair | "
                               "food meal dish eat | "
                               "friend buddy pal | "
                               "gift present | "
                               "goal aim | "
                               "grandfather grandpa | "
                               "grandmother grandma granny | "
                               "happy glad | "
                               "hate dislike | "
                               "hobby pastime | "
                               "home house apartment | "
                               "ill sick illness | "
                               "injury hurt | "
                               "invoice bill | "
                               "job work career profession occupation | "
                               "like love enjoy prefer favorite | "
                               "live reside | "
                               "medicine medication pill | "
                               "meeting appointment | "
                               "mother mom mum | "
                               "movie film | "
                               "phone mobile smartphone | "
                               "photo picture pic photograph | "
                               "price cost fee | "
                               "problem issue trouble | "
                               "repository repo | "
                               "salary wage income | "
                               "shop store | "
                               "sibling brother sister | "
                               "song music | "
                               "spouse wife husband | "
                               "start begin | "
                               "suggest recommend | "
                               "trip travel vacation holiday | "
                               "tv television | ";

static int compare(const void *word, const void *listed)
{
    return strcmp(word, listed);
}

#define FIND(word, table) bsearch(word, table, MP_COUNT(table), sizeof(table)[0], compare)

bool mp_word_is_stop(const char *word)
{
    return FIND(word, stop_words) != NULL;
}

bool mp_word_tells_time(const char *word)
{
    return FIND(word, time_words) || (mp_word_month(word) && !mp_word_is_stop(word));
}

const char *mp_word_base(const char *word)
{
    const entry *forms = FIND(word, base_forms);
    return forms ? forms[1] : word;
}

static const char *find_in(const char *word, const char *list)
{
    size_t size = strlen(word);
    for (const char *at = list; size && (at = strstr(at, word)); at++) {
        if ((at == list || at[-1] == ' ') && (at[size] == ' ' || !at[size]))
            return at;
    }
    return NULL;
}

const char *mp_word_synonyms(const char *word)
{
    entry singular = "";
    word = mp_word_base(word);
    size_t size = strlen(word);
    if (size > 3 && size < sizeof singular && word[size - 1] == 's')
        memcpy(singular, word, size - 1);
    const char *at = find_in(word, synonyms);
    if (!at && !(at = find_in(singular, synonyms)))
        return "|";
    while (at - synonyms >= 2 && at[-2] != '|')
        at--;
    return at - synonyms >= 2 ? at : synonyms;
}

size_t mp_word_root_size(const char *stem)
{
    enum { SHORTEST_ROOT = 4 };
    static const entry endings[] = {"al", "er", "hood", "i", "ic", "ion", "ist", "or", "ship"};
    size_t size = strlen(stem);
    for (size_t i = 0; i < MP_COUNT(endings); i++) {
        size_t ending = strlen(endings[i]);
        if (size >= SHORTEST_ROOT + ending && strcmp(stem + size - ending, endings[i]) == 0)
            return size - ending;
    }
    return 0;
}

int mp_word_month(const char *word)
{
    static const entry months[] = {"january",   "february", "march",    "april",
                                   "may",       "june",     "july",     "august",
                                   "september", "october",  "november", "december"};
    for (int i = 0; i < 12; i++) {
        if (word[0] == months[i][0] && strncmp(word, months[i], 3) == 0 &&
            (!word[3] || strcmp(word, months[i]) == 0 || strcmp(word, "sept") == 0))
            return i + 1;
    }
    return 0;
}

bool mp_word_in(const char *word, const char *list)
{
    return find_in(word, list) != NULL;
}

bool mp_word_is_latin(const char *word)
{
    while (*word >= 'a' && *word <= 'z')
        word++;
    return !*word;
}
