#include "search/text/languages.h"

#include <pthread.h>
#include <string.h>

#include "base/text.h"
#include "search/text/word_table.h"
#include "search/text/words.h"

/* A change here changes what the index holds. Words are as mp_fold() leaves them. */
/* clang-format off */
static const struct {
    const char *algorithm;
    const char *letters; /* Those that suggest it. */
    const char *stop_words;
} languages[MP_LANGUAGE_COUNT] = {
    [MP_ENGLISH] = {NULL, "", ""},
    [MP_GERMAN] = {"german", "ßäöü",
        " aber alle als also am an auch auf aus bei beim bin bis bist da damit dann das dass "
        "dein deine dem den denn der des dich die diese dieser dieses dir doch du durch ein "
        "eine einem einen einer eines er es etwas euch fur gibt hab habe haben hast hat hatte "
        "hier ich ihm ihn ihr ihre im in ins ist ja kann kannst kein keine man mehr mein "
        "meine meinem meinen meiner mich mir mit muss nach nicht noch nur ob oder ohne schon "
        "sehr sein seine sich sie sind so soll uber um und uns unser unter viel vom von vor "
        "wann war waren warum was welche welcher welches wenn wer werden wie will wir wird wo "
        "wurde zu zum zur "},
    [MP_DUTCH] = {"dutch", "",
        " aan al als ben bij dan dat de deze die dit door dus een en er geen haar had heb "
        "hebben hebt heeft hem het hier hij hoe hun ik in is je jij jouw kan maar me meer met "
        "mij mijn moet naar niet nog nu of om onze ook op over te toen tot uit van veel voor "
        "waar waarom wanneer was wat we wel welke werd wie wij wil wordt zal ze zich zij zijn "
        "zo zou "},
    [MP_SWEDISH] = {"swedish", "åäö",
        " alla ar att av blev de dem den denna deras det detta dig din du efter eller en ett "
        "fran for hade han hans har hennes hon hur i inte jag kan man med men mig min mina "
        "mitt mycket nagon nar och ocksa om oss pa sa sig sin ska skulle som till under upp "
        "ut vad var vara varfor vem vi vid vilka vilken vilket "},
    [MP_DANISH] = {"danish", "åæø",
        " af at blev da de dem den denne der deres det dette dig din du efter eller en er et "
        "for fra han hans har havde hendes hun hvad hvem hvilke hvilken hvor hvordan hvorfor "
        "hvornar i ikke jeg kan man med meget men mig min mine mit nar noget og ogsa om op os "
        "pa sa sig sin skal som til ud var ved vi vil vores "},
    [MP_NORWEGIAN] = {"norwegian", "åæø",
        " at av ble da de deg dem den denne der deres det dette din du eller en er et etter "
        "for fra hadde han hans har hennes hun hva hvem hvilke hvilken hvor hvordan hvorfor i "
        "ikke jeg kan man med meg men min mine mitt mye nar noe og ogsa om opp oss pa sa seg "
        "sin skal som til ut var ved vi vil "},
    [MP_FINNISH] = {"finnish", "äö",
        " ei eli en etta han hanen he ja jo joka jos kanssa koska kuin kuinka kuka kun me "
        "meidan mika miksi milloin mina minulla minun missa mita miten mutta myos ne niin nyt "
        "ole olen oli on onko ovat se sen sina sinun sita tai tama te vain voi "},
    [MP_FRENCH] = {"french", "éèêçœ",
        " a ai au aux avait avec avez avons c ce ces cet cette chez comme comment d dans de "
        "des donc du elle elles en est et etait etre il ils j je l la le les leur lui m ma "
        "mais me mes moi mon n ne nos notre nous on ont ou par pas plus pour pourquoi qu "
        "quand que quel quelle quelles quels qui quoi s sa sans se ses si son sont suis sur "
        "ta te tes toi ton tout tres tu un une vos votre vous y "},
    [MP_SPANISH] = {"spanish", "ñ¿¡",
        " a al algo como con cual cuales cuando cuanto de del desde donde el ella ellos en "
        "entre era es esa ese eso esta estan estas este esto estoy fue ha han hasta hay he la "
        "las le les lo los mas me mi mis muy ni no nos nuestra nuestro o para pero por porque "
        "que quien se ser si sin sobre son soy su sus tambien te tengo tiene todo tu tus un "
        "una unas uno unos y ya yo "},
    [MP_PORTUGUESE] = {"portuguese", "ãõ",
        " a ao aos as com como da das de dela dele do dos e ela ele eles em entre era essa "
        "esse esta estao este estou eu foi ha isso isto ja mais mas me meu meus minha minhas "
        "muito na nao nas no nos nossa nosso o onde os ou para pela pelo por porque quais "
        "qual quando que quem sao se sem ser seu sobre sou sua tambem tem tenho um uma voce "},
    [MP_ITALIAN] = {"italian", "ìò",
        " a ai al alla anche che chi ci come con cosa da dal dalla degli dei del della delle "
        "di dove e ed era gli ha hanno ho i il in io l la le lei lo loro lui ma mi mia mie "
        "miei mio molto nel nella noi non o per perche piu qual quale quali quando quella "
        "quello questa questo se si sono su sua sul sulla suo ti tra tu tua tuo un una uno "},
    [MP_CATALAN] = {"catalan", "",
        " a al als amb aquest aquesta aixo com d de del dels el ell ella els em en es esta ha "
        "he hi i jo l la les mes meu meus meva molt no o on per pero perque quan que qui quin "
        "quina seu seva soc son tambe un una va "},
    [MP_ROMANIAN] = {"romanian", "ășțşţ",
        " a acest aceasta al am ar are au ca cand care ce cine cu cum dar de din dupa ea ei el "
        "este eu foarte fost in la lor lui mai mea meu nu o pe pentru prin sa sau se si sunt "
        "un unde unei unui "},
    [MP_HUNGARIAN] = {"hungarian", "őű",
        " a aki ami az azt csak de egy el en es ez ezt ha hogy hogyan hol is ki lesz mar meg "
        "melyik mert mi miert mikor mint mit nagyon nekem nem van vagy vagyok volt "},
    [MP_TURKISH] = {"turkish", "ğıİş",
        " ama bana ben benim bir biz bu cok da daha de degil en gibi hangi her icin ile kadar "
        "kim mi mu nasil ne neden nedir nerede o olan olarak onun sen senin su var ve veya "
        "yok "},
    [MP_INDONESIAN] = {"indonesian", "",
        " ada adalah akan aku anda apa atau bagaimana dalam dan dari dengan di dia ini itu "
        "juga kami kamu kapan karena ke kita mana mereka oleh pada saya siapa sudah tidak "
        "untuk yang "},
    [MP_LITHUANIAN] = {"lithuanian", "ėįųū",
        " apie ar as bet buvo del i ir is ji jis kad kada kaip kas koks kokia kur labai man "
        "mano mes ne nuo o per su tai tu yra "},
    [MP_SERBIAN] = {"serbian", "ćđ",
        " a ali bio da do gde gdje i ili iz ja je kada kako kao ko koja koji mi moj moja na ne "
        "nije o od on ona sa sam se smo sta sto su to u za "},
    [MP_IRISH] = {"irish", "",
        " ach ag agam agus an ar bhfuil bhi cad cathain conas den do go i is le liom me mo na "
        "nach ni nil sa se seo si sin ta tu "},
    [MP_BASQUE] = {"basque", "",
        " baina bat da dago dira ditu du dut edo ere eta ez hau hori naiz ni nire noiz nola "
        "non nor oso zein zen zer zu "},
    [MP_POLISH] = {NULL, "łąęśżźń",
        " a ale byl byla bylo co czy dla do gdzie i ja jak jaka jaki jest jestem juz kiedy "
        "ktora ktory kto mam mi mnie moj moja moje na nie o od po sa sie ten to w z za ze "},
    [MP_RUSSIAN] = {NULL, "",
        " а бы был была были было в во вы где да для до его ее если есть же за и из или их к "
        "как какая какие какой когда кто ли меня мне мое мои мой моя мы на не нет но о об он "
        "она они от очень по почему с со так то ты у уже что это я "},
    [MP_GREEK] = {NULL, "",
        " απο αυτο για δεν ειμαι ειναι ενα εχω η θα και με μια μου να ο οι ποιο ποιοσ ποτε που "
        "πωσ σε στη στην στο τα τη την τησ τι το τον του των "},
    [MP_ARABIC] = {NULL, "",
        " الى التي الذي ان انا اين او عن على في كان كيف لا ما ماذا متى مع من هذا هذه هل هو هي "},
    [MP_HINDI] = {NULL, "",
        " और कब कहाँ का कि की के कैसे को कौन क्या था थी नहीं ने पर भी में मेरा मेरी मेरे मैं "
        "यह वह से हूँ है हैं "},
};

/* These count for a language, but cannot by themselves show that a text is in it. */
static const char also_english[] =
    " ach ada ag ai al ale ali als ama ami apa ar av ben bet bij bin bio bis ca cad ce chi ci "
    "co come comment con cum da dal dan das de dem den des di dia die dig din dir dit door "
    "dos du ed ei el eli em en er era es est eta eu ez fur go ha han hans hat hay hem hi ho "
    "hun il im ins io ir ja jam jo kan ki kim ko la las le lei les lo lor los ma mai man mana "
    "mar mas med meg men mes met mi mia mig min mina mine mint mir mis mit mitt mo mon mu na "
    "nach nas ne ni nil no non nor nos nu o ob od oli om ona op os oso oss pa par para pas "
    "per plus po pour sa sam sans sao se sem sen seo ser ses si sig sin so soc som son soy "
    "sta su sur ta tai tan te tem ten ti till toe ton tot tout tu ud um un una uno ut va van "
    "var vi vid vil war wie wil wo ya yang yo ze zen zo ";
/* clang-format on */

#define ALSO_ENGLISH MP_IN(MP_LANGUAGE_COUNT)
static mp_word_table table;

static void fill_table(void)
{
    for (int i = 0; i < MP_LANGUAGE_COUNT; i++)
        mp_word_table_add(&table, languages[i].stop_words, MP_IN(i));
    mp_word_table_add(&table, also_english, ALSO_ENGLISH);
}

mp_stop_word mp_stop_word_find(const char *word)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    mp_languages found = mp_word_table_find(&table, word);
    found |= mp_word_is_stop(word) ? MP_IN(MP_ENGLISH) | ALSO_ENGLISH : 0;
    return (mp_stop_word){found & ~ALSO_ENGLISH, found && word[1] && !(found & ALSO_ENGLISH)};
}

static mp_languages by_letters(const char *text)
{
    enum { ENOUGH = 8 };
    mp_languages found = 0;
    const char *end = text + strlen(text);
    for (int seen = 0; text < end && seen < ENOUGH;) {
        char letter[5] = "";
        const char *start = text;
        if (mp_text_next(&text, end) < 0x80)
            continue;
        memcpy(letter, start, (size_t)(text - start));
        seen++;
        for (int i = 0; i < MP_LANGUAGE_COUNT; i++)
            found |= strstr(languages[i].letters, letter) ? MP_IN(i) : 0;
    }
    return found;
}

/* Words that are also English can tell too, if there are two more of them than of its own. */
mp_languages mp_language_poll_end(const mp_language_poll *poll, const char *text)
{
    uint32_t english = poll->votes[MP_ENGLISH];
    uint32_t most = 0;
    mp_languages found = 0;
    for (int i = MP_ENGLISH + 1; i < MP_LANGUAGE_COUNT; i++) {
        uint32_t votes = poll->votes[i];
        if (votes > english && (poll->told & MP_IN(i) || votes >= english + 2)) {
            found |= MP_IN(i);
            most = votes > most ? votes : most;
        }
    }
    /* Related languages share most of these words, so a near tie settles nothing. */
    for (int i = 0; i < MP_LANGUAGE_COUNT; i++)
        found &= poll->votes[i] * 4 >= most * 3 ? ~(mp_languages)0 : ~MP_IN(i);
    if (found)
        return found;
    mp_languages spelt = english < 2 ? by_letters(text) : 0;
    return spelt | (english ? MP_IN(MP_ENGLISH) : 0);
}

const char *mp_language_algorithm(mp_language language)
{
    return languages[language].algorithm;
}
