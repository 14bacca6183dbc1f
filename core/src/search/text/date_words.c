#include "search/text/date_words.h"

#include <pthread.h>
#include <string.h>

#include "base/error.h"
#include "search/text/word_table.h"
#include "search/text/words.h"

/* A change here changes what the index holds. */
/* clang-format off */
static const mp_date_words all[] = {
    {
        MP_IN(MP_ENGLISH),
        .days =
            "day_before_yesterday|yesterday|today tonight|tomorrow|"
            "day_after_tomorrow",
        .units =
            "day days|week weeks|month months|year years|weekend|morning "
            "afternoon evening night",
        .which = "last past|this|next coming this_coming",
        .ago_before = "",
        .ago_after = "ago",
        .ahead_before = "in",
        .ahead_after = "from_now",
        .counts =
            "a one|two couple couple_of|three few|four|five|six|seven|eight|"
            "nine|ten|eleven|twelve",
        .weekdays = "monday|tuesday|wednesday|thursday|friday|saturday|sunday",
        .months = "",
        .not_dates = "",
    },
    {
        MP_IN(MP_GERMAN),
        .days = "vorgestern|gestern gestern_morgen|heute heute_morgen|morgen|ubermorgen",
        .units =
            "tag tage tagen|woche wochen|monat monate monaten|jahr jahre jahren|"
            "wochenende|abend nacht",
        .which =
            "letzte letzten letzter letztes vorige vorigen vorigem vergangene "
            "vergangenen vergangenes|diese diesen diesem dieser dieses|nachste "
            "nachsten nachster nachstes kommende kommenden kommendes",
        .ago_before = "vor",
        .ago_after = "",
        .ahead_before = "in",
        .ahead_after = "",
        .counts =
            "ein einem einer|zwei|drei ein_paar|vier|funf|sechs|sieben|acht|"
            "neun|zehn",
        .weekdays = "montag|dienstag|mittwoch|donnerstag|freitag|samstag sonnabend|sonntag",
        .months =
            "januar janner|februar|marz|april|mai|juni|juli|august|september|"
            "oktober|november|dezember",
        .not_dates = "guten_morgen am_morgen jeden_morgen den_morgen nachsten_morgen",
    },
    {
        MP_IN(MP_DUTCH),
        .days =
            "eergisteren|gisteren gisteravond|vandaag vanavond vanochtend vanmorgen "
            "vanmiddag|morgen morgenavond morgenochtend|overmorgen",
        .units = "dag dagen|week weken|maand maanden|jaar jaren|weekend|avond nacht",
        .which =
            "vorige vorig afgelopen|deze dit|volgende volgend komende komend "
            "aanstaande",
        .ago_before = "",
        .ago_after = "geleden",
        .ahead_before = "over",
        .ahead_after = "",
        .counts = "een|twee|drie paar|vier|vijf|zes|zeven|acht|negen|tien",
        .weekdays = "maandag|dinsdag|woensdag|donderdag|vrijdag|zaterdag|zondag",
        .months =
            "januari|februari|maart|april|mei|juni|juli|augustus|september|"
            "oktober|november|december",
        .not_dates = "elke_morgen de_morgen goede_morgen",
    },
    {
        MP_IN(MP_SWEDISH) | MP_IN(MP_DANISH) | MP_IN(MP_NORWEGIAN),
        .days =
            "i_forrgar forrgar i_forgars|igar i_gar|idag i_dag ikvall i_kvall "
            "i_aften i_kveld|imorgon i_morgon imorgen i_morgen|overmorgon "
            "overmorgen",
        .units =
            "dag dagar dage dager|vecka veckan veckor uge uger uke uken uker|manad "
            "manaden manader maned maneden maneder|ar aret|helg helgen weekend|",
        .which = "forra sidste forrige sist|denna denne detta dette|nasta naeste neste",
        .ago_before = "",
        .ago_after = "sedan sen siden",
        .ahead_before = "om",
        .ahead_after = "",
        .counts =
            "en ett et|tva to|tre|fyra fire|fem|sex seks|sju syv|atta otte "
            "atte|nio ni|tio ti",
        .weekdays = "mandag|tisdag tirsdag|onsdag|torsdag|fredag|lordag|sondag",
        .months =
            "januari januar|februari februar|mars marts|april|maj mai|juni|"
            "juli|augusti august|september|oktober|november|december desember",
        .not_dates = "",
    },
    {
        MP_IN(MP_FRENCH),
        .days = "avant_hier|hier|aujourd_hui ce_matin ce_soir|demain|apres_demain",
        .units =
            "jour jours|semaine semaines|mois|an ans annee annees|weekend "
            "week_end|nuit",
        .which =
            "dernier derniere derniers dernieres passe passee|ce cet cette|prochain "
            "prochaine prochains prochaines",
        .ago_before = "il_y_a",
        .ago_after = "",
        .ahead_before = "dans",
        .ahead_after = "",
        .counts = "un une|deux|trois quelques|quatre|cinq|six|sept|huit|neuf|dix",
        .weekdays = "lundi|mardi|mercredi|jeudi|vendredi|samedi|dimanche",
        .months =
            "janvier|fevrier|mars|avril|mai|juin|juillet|aout|septembre|"
            "octobre|novembre|decembre",
        .not_dates = "",
    },
    {
        MP_IN(MP_SPANISH) | MP_IN(MP_CATALAN),
        .days =
            "anteayer antier antes_de_ayer|ayer anoche ahir|hoy esta_manana avui|"
            "manana dema|pasado_manana",
        .units =
            "dia dias|semana semanas setmana|mes meses|ano anos|fin_de_semana "
            "finde|tarde noche",
        .which =
            "pasado pasada ultimos ultimas|este esta|proximo proxima proximos "
            "proximas que_viene",
        .ago_before = "hace",
        .ago_after = "",
        .ahead_before = "en dentro_de",
        .ahead_after = "",
        .counts = "un una|dos|tres unos unas|cuatro|cinco|seis|siete|ocho|nueve|diez",
        .weekdays = "lunes|martes|miercoles|jueves|viernes|sabado|domingo",
        .months =
            "enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre|"
            "octubre|noviembre|diciembre",
        .not_dates = "la_manana cada_manana una_manana",
    },
    {
        MP_IN(MP_PORTUGUESE),
        .days = "anteontem|ontem|hoje|amanha|depois_de_amanha",
        .units =
            "dia dias|semana semanas|mes meses|ano anos|fim_de_semana "
            "final_de_semana|manha tarde noite",
        .which =
            "passado passada ultimos ultimas|este esta neste nesta|proximo proxima "
            "proximos proximas que_vem",
        .ago_before = "ha faz",
        .ago_after = "atras",
        .ahead_before = "em daqui_a",
        .ahead_after = "",
        .counts = "um uma|dois duas|tres alguns|quatro|cinco|seis|sete|oito|nove|dez",
        .weekdays =
            "segunda_feira|terca_feira|quarta_feira|quinta_feira|sexta_feira|"
            "sabado|domingo",
        .months =
            "janeiro|fevereiro|marco|abril|maio|junho|julho|agosto|setembro|"
            "outubro|novembro|dezembro",
        .not_dates = "",
    },
    {
        MP_IN(MP_ITALIAN),
        .days = "altro_ieri altroieri|ieri|oggi stasera stamattina|domani|dopodomani",
        .units =
            "giorno giorni|settimana settimane|mese mesi|anno anni|fine_settimana "
            "weekend|sera notte",
        .which =
            "scorso scorsa ultimi ultime|questo questa quest|prossimo prossima "
            "prossimi prossime",
        .ago_before = "",
        .ago_after = "fa",
        .ahead_before = "tra fra",
        .ahead_after = "",
        .counts = "un una|due|tre qualche|quattro|cinque|sei|sette|otto|nove|dieci",
        .weekdays = "lunedi|martedi|mercoledi|giovedi|venerdi|sabato|domenica",
        .months =
            "gennaio|febbraio|marzo|aprile|maggio|giugno|luglio|agosto|"
            "settembre|ottobre|novembre|dicembre",
        .not_dates = "",
    },
    {
        MP_IN(MP_POLISH),
        .days = "przedwczoraj|wczoraj|dzis dzisiaj|jutro|pojutrze",
        .units =
            "dzien dni|tydzien tygodnie tygodni tygodniu|miesiac miesiace miesiecy "
            "miesiacu|rok roku lata lat|weekend|",
        .which =
            "zeszlym zeszly zeszla ubieglym|tym ten|przyszlym przyszly przyszla "
            "nastepnym",
        .ago_before = "",
        .ago_after = "temu",
        .ahead_before = "za",
        .ahead_after = "",
        .counts = "jeden|dwa|trzy kilka|cztery|piec|szesc|siedem|osiem|dziewiec|dziesiec",
        .weekdays =
            "poniedzialek|wtorek|sroda srode|czwartek|piatek|sobota sobote|"
            "niedziela niedziele",
        .months =
            "stycznia styczniu|lutego lutym|marca marcu|kwietnia kwietniu|maja "
            "maju|czerwca czerwcu|lipca lipcu|sierpnia sierpniu|wrzesnia "
            "wrzesniu|pazdziernika pazdzierniku|listopada listopadzie|grudnia "
            "grudniu",
        .not_dates = "",
    },
    {
        MP_IN(MP_RUSSIAN),
        .days = "позавчера|вчера|сегодня|завтра|послезавтра",
        .units =
            "день дня дней|неделю неделе недели недель|месяц месяце месяца месяцев|"
            "год году года лет|выходные выходных|",
        .which =
            "прошлой прошлом прошлый прошлую прошлые прошлых|этой этом этот эту эти "
            "этих|следующей следующем следующий следующую",
        .ago_before = "",
        .ago_after = "назад",
        .ahead_before = "через",
        .ahead_after = "",
        .counts =
            "один одну|два две пару|три несколько|четыре|пять|шесть|семь|"
            "восемь|девять|десять",
        .weekdays =
            "понедельник|вторник|среду среда|четверг|пятницу пятница|субботу "
            "суббота|воскресенье",
        .months =
            "января январе|февраля феврале|марта марте|апреля апреле|мая мае|"
            "июня июне|июля июле|августа августе|сентября сентябре|октября "
            "октябре|ноября ноябре|декабря декабре",
        .not_dates = "",
    },
    {
        MP_IN(MP_FINNISH),
        .days = "toissapaivana|eilen|tanaan|huomenna|ylihuomenna",
        .units =
            "paiva paivaa paivan|viikko viikkoa viikon viikolla|kuukausi kuukautta "
            "kuukauden kuussa|vuosi vuotta vuoden vuonna|viikonloppuna|",
        .which = "viime|talla tassa tana|ensi",
        .ago_before = "",
        .ago_after = "sitten",
        .ahead_before = "",
        .ahead_after = "paasta kuluttua",
        .counts = "yksi|kaksi kahden|kolme kolmen|nelja|viisi|kuusi",
        .weekdays =
            "maanantaina|tiistaina|keskiviikkona|torstaina|perjantaina|"
            "lauantaina|sunnuntaina",
        .months = "",
        .not_dates = "",
    },
};
/* clang-format on */

const mp_date_words *mp_date_words_next(const mp_date_words *last, mp_languages languages)
{
    if (!last)
        return all;
    while (++last < all + MP_COUNT(all)) {
        if (!languages || last->languages & languages)
            return last;
    }
    return NULL;
}

/* Its number of words, if `words` start with it. */
static size_t match(const char *phrase, const char *const *words)
{
    for (size_t count = 0; *words[count];) {
        size_t size = strcspn(phrase, "_ |");
        if (strncmp(phrase, words[count], size) != 0 || words[count++][size])
            return 0;
        if (phrase[size] != '_')
            return count;
        phrase += size + 1;
    }
    return 0;
}

size_t mp_phrase_find(const char *list, const char *const *words, int *group)
{
    size_t longest = 0;
    if (!*words[0] || !strstr(list, words[0]))
        return 0;
    for (int at = 0; *list; list += *list != '\0') {
        size_t count = *list == words[0][0] ? match(list, words) : 0;
        if (count > longest) {
            longest = count;
            *group = at;
        }
        list += strcspn(list, " |");
        at += *list == '|';
    }
    return longest;
}

static mp_word_table needed;

static void list_needed(void)
{
    for (const mp_date_words *in = all; in < all + MP_COUNT(all); in++) {
        const char *const lists[] = {in->days, in->units, in->weekdays, in->months};
        for (size_t i = 0; i < MP_COUNT(lists); i++)
            mp_word_table_add(&needed, lists[i], 1);
    }
}

bool mp_word_may_name_date(const char *word)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_needed);
    bool is_year = strlen(word) == 4 && word[0] == '2' && word[1] == '0';
    return is_year || mp_word_month(word) || mp_word_table_find(&needed, word);
}
