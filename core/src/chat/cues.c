#include "chat/cues.h"

#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"

/* clang-format off */
static const struct {
    uint32_t cue;
    const char *phrases;
} lists[] = {
    {MP_CUE_COURTESY,
        "hi hello hey heya hiya howdy yo_there greetings good_morning good_afternoon good_evening "
        "good_night goodnight thanks thank thx ty ta cheers bye goodbye see_you how_are_you "
        "whats_up s_up hows_it_going s_it_going lol haha ha sorry welcome appreciate appreciated "
        "great cool nice perfect awesome brilliant lovely hallo servus moin guten_morgen "
        "guten_tag guten_abend gute_nacht danke dank dankeschon tschuss tschuß bis_bald bis_dann "
        "wiedersehen wie_geht prima super bonjour bonsoir salut coucou merci revoir bientot "
        "bonne_journee bonne_nuit bonne_soiree ca_va parfait hola buenos_dias buenas gracias "
        "adios hasta_luego hasta_manana que_tal q_tal como_estas perfecto genial ciao buongiorno "
        "buonasera buonanotte grazie arrivederci come_stai perfetto ola oi bom_dia boa_tarde "
        "boa_noite obrigado obrigada tchau tudo_bem hoi goedemorgen goedemiddag goedenavond "
        "bedankt dankjewel doei привет спасибо 你好 谢谢 こんにちは ありがとう "},
    {MP_CUE_ASSENT,
        "yes yeah yep yup ok okay sure please pls alright go_ahead do_it ja jawohl bitte gern "
        "gerne oui ouais d_accord volontiers si vale claro dale por_favor sim certo graag "},
    {MP_CUE_FILLER,
        "a the so much very lot you u all that this it s is was thats for now then there again "
        "today and but oh ah well btw also anyway just really too no nope worked works helps "
        "helped help helpful everything good fine morning evening night day have later soon got "
        "how are doing be will do ll me ive i m im das war alles vielen sehr schon herzlichen fur "
        "die hilfe und ach na dann ihnen dir es s heute nein passt beaucoup bien c est tout pour "
        "l aide et a au ca toi vous non bon muchas muy tardes noches eso todo y por la ayuda "
        "mille tante muito je wel "},
    {MP_CUE_ASKING,
        "who whom whose what whats when where wheres why how hows which is are was were am do "
        "does did can could would should will shall any tell remind give show write make help "
        "find suggest recommend explain list draft create plan pick translate summarize summarise "
        "describe check fill add put send fix prepare compose wer wen wem wann wo woher wohin warum wieso wie wieviel welche welcher "
        "welches welchen ist sind kann konnen kannst gibt sag sagen schreib schreiben erklar "
        "erklare qui que qu quoi quand ou pourquoi comment combien quel quelle quels quelles peux "
        "pouvez dis donne ecris explique quien cual cuales cuando donde como cuanto cuanta "
        "cuantos cuantas puedes dime dame escribe explica chi cosa che dove quale quanto perche "
        "puoi dimmi quem qual onde quando pode wat waar wanneer waarom hoe welke kun "},
    {MP_CUE_SELF,
        "i im ive id me myself we us ich mir mich wir uns je j moi nous yo conmigo nosotros tengo "
        "soy estoy vivo trabajo tenemos somos io sono ho eu tenho sou ik mij wij я меня мне "},
    {MP_CUE_OWNING,
        "my mine our ours mein meine meinem meinen meiner meines unser unsere unserem unseren mon "
        "ma mes notre nos mi mis nuestro nuestra nuestros nuestras mio mia miei mie nostro nostra "
        "meu minha meus minhas nosso nossa mijn onze мой моя мои "},
    {MP_CUE_ANYONE,
        "how_do_i how_can_i how_should_i how_would_i how_do_we how_can_we tell_me give_me show_me "
        "help_me write_me teach_me find_me explain_to_me for_me wie_kann_ich wie_mache_ich "
        "sag_mir gib_mir zeig_mir erklar_mir sie_mir du_mir comment_je como_hago como_puedo me_lo me_explicas me_dices dis_moi donne_moi "
        "explique_moi ecris_moi aide_moi tu_me vous_me hoe_kan_ik "},
    {MP_CUE_BACKWARD,
        "it its that those them they their he him his she her there one ones same instead and "
        "what_about ihn ihm dafur dazu davon damit dort seine seinen und ca cela celui celle lui "
        "elle eux leur et eso ello ella ellos hazlo lo su sus y quello isso ele ela dele dela hem "
        "haar daar "},
    {MP_CUE_CHANGE,
        "now nowadays anymore no_longer instead new switched switching switch changed changing "
        "moved moving quit stopped started replaced swapped sold cancelled canceled ditched "
        "dropped left upgraded migrated migration traded these_days actually finally since update "
        "correction jetzt nun inzwischen mittlerweile statt neu neue neuen neuer neues gewechselt "
        "umgezogen umzug aufgehort seit nicht_mehr maintenant desormais nouveau nouvelle nouvel "
        "change demenage arrete quitte remplace depuis vendu passe_a ahora ya_no nuevo nueva "
        "cambiado cambie cambiamos mudado mude mudamos dejado deje desde vendi adesso ora nuovo "
        "nuova cambiato trasferito agora novo nova mudei troquei nu nieuwe verhuisd voortaan "},
    {MP_CUE_YOU_SAID,
        "you_said you_say you_told you_tell you_recommended you_suggested you_proposed "
        "you_mentioned you_gave you_wrote you_advised did_you your_advice your_suggestion "
        "your_suggestions your_recommendation your_answer your_idea your_recipe we_decided "
        "we_discussed did_we_decide hast_du_mir haben_sie_mir empfohlen vorgeschlagen "
        "dein_vorschlag ihr_vorschlag tu_m_as m_as_tu m_avez tu_as_dit dijiste recomendaste "
        "sugeriste me_diste hai_detto mi_hai voce_disse je_zei "},
    {MP_CUE_IGNORANCE,
        "don_t_know dont_know do_not_know not_sure don_t_have dont_have do_not_have "
        "no_information no_record no_way_of can_t_recall t_remember not_remember t_have_access "
        "haven_t_told t_mentioned let_me_check weiß_ich_nicht ich_weiß_nicht keine_informationen "
        "ne_sais_pas aucune_information no_lo_se no_tengo_informacion non_lo_so nao_sei "
        "weet_ik_niet "},
    {MP_CUE_YOUR,
        "your yours you_are you_re youre you_have you_ve since_you as_you dein deine deinem "
        "deinen deiner ihr ihre ihrem ihren ihres ton ta tes votre vos tu tus tuo tua teu jouw uw "},
    {MP_CUE_NEGATION,
        "not no never t dont doesnt cant wont nicht kein keine keinen nie pas jamais nunca non "
        "nao niet geen "},
    {MP_CUE_SUBJECT, "there it that this you everything all das es alles c ca eso todo "},
    {MP_CUE_HEDGE,
        "user always usually generally really actually btw immer eigentlich nutzer benutzer "
        "toujours vraiment utilisateur siempre usuario sempre utente altijd gebruiker "},
    {MP_CUE_PASSWORD,
        "pw pwd passwd passcode passphrase mdp contrasena contrasenya senha haslo heslo salasana "
        "jelszo sifre sifrem пароль "},
    {MP_CUE_MAYBE_PASSWORD, "pass passwords clave parola "},
    {MP_CUE_CODE, "pin cvv cvc geheimzahl pincode "},
    {MP_CUE_KEY,
        "key apikey token secret bearer credential credentials schlussel cle jeton chave chiave "
        "sleutel klucz ключ токен "},
    {MP_CUE_EVERYDAY,
        "make get go come take put give find keep let know think want need like love use try work "
        "ask tell say see look show help write read start stop end run turn set add call mean "
        "stand feel seem become leave bring hold happen change move live play open close send "
        "check create explain suggest recommend remind remember pick choose plan draft list "
        "describe translate summarize summarise convert fix improve build do done going able wait "
        "talk speak answer learn understand include follow pass fit good bad best better great "
        "nice fine new old big small little large long short high low far near away fast faster "
        "slow quick quickly easy simple hard right wrong real true sure different usual normal "
        "possible next last first second early late free full whole main general common basic "
        "several least less enough every another thing stuff way kind sort type part bit lot time "
        "times day week month year hour minute moment today tomorrow yesterday tonight morning "
        "evening night number name word line sentence question idea example difference reason "
        "point place world person one two three ten half user really actually always never ever "
        "often usually still already also even well now back around maybe probably exactly anyway "
        "anyone someone everyone everything nothing else though yet ago whats hows thats im ive "
        "id ill u pls ok okay yes yeah hi hello hey thanks thank vs etc machen mache macht gehen "
        "geht kommen kommt nehmen nehme geben finden wissen weiß brauche braucht mochte konnen "
        "konnte sollte darf sagen schreiben schreib erklaren erklare helfen heißt heisst lassen "
        "stellen stelle gut gute guten besser beste neu neue alt groß gross klein lang lange hoch "
        "weit schnell einfach richtig viele wieviel heute morgen morgens gestern jetzt immer "
        "wieder nochmal eigentlich mal bitte gerade jahr woche zeit frage ding beispiel "
        "unterschied funktioniert meines unsere ihnen welchen welchem woher wieso faire fait fais "
        "aller peux peut pouvez veux voudrais faut dois dire dis donne donner ecris ecrit ecrire "
        "explique savoir sais prendre mettre trouver aide aider appelle bon bonne bien meilleur "
        "nouveau nouvelle grand grande petit petite vite combien aujourd hui demain hier encore "
        "toujours deja jour jours semaine annee temps fois nom chose facon exemple ca moi hacer "
        "hace hago haz puedo puede puedes quiero necesito debo decir dime dame escribe explica "
        "saber sabes poner tomar ayuda llama llamaba funciona bueno buena buen mejor nuevo nueva "
        "pequeno mucho mucha poco rapido cuanta cuantos cuantas hoy manana ayer ahora siempre dia "
        "dias semana ano tiempo vez nombre cosa forma manera ejemplo favor fare faccio posso puoi "
        "voglio devo dimmi scrivi buono migliore oggi domani giorno anno modo fazer faco quero "
        "preciso pode diga bom boa melhor hoje amanha nome maken doen kun kunt weet goed beste "
        "nieuw vandaag dag jaar naam manier "},
};
/* clang-format on */

/* Over twice the phrases. Each is known by its hash alone. */
enum { SLOTS = 4096 };
static uint64_t hashes[SLOTS];
static uint32_t cues[SLOTS];

static size_t slot_of(uint64_t hash)
{
    size_t at = hash % SLOTS;
    while (hashes[at] && hashes[at] != hash)
        at = (at + 1) % SLOTS;
    return at;
}

static void fill_table(void)
{
    for (size_t i = 0; i < MP_COUNT(lists); i++) {
        for (const char *at = lists[i].phrases; *at; at += strcspn(at, " ") + 1) {
            uint64_t hash = mp_hash(0, at, strcspn(at, " "));
            cues[slot_of(hash)] |= lists[i].cue;
            hashes[slot_of(hash)] = hash;
        }
    }
}

/* The WebAssembly build has no pthread_once(). */
uint32_t mp_cues_of(const char *phrase, size_t size)
{
    enum { EMPTY, FILLING, FULL };
    static atomic_int state;
    while (atomic_load(&state) != FULL) {
        if (atomic_compare_exchange_strong(&state, &(int){EMPTY}, FILLING)) {
            fill_table();
            atomic_store(&state, FULL);
        }
    }
    return cues[slot_of(mp_hash(0, phrase, size))];
}
