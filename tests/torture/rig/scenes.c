#include "torture/rig/scenes.h"

#include <sys/stat.h>

#include "support/host.h"

#define EMBEDDER(model) "'fetch':true,'embedder':{'url':'http://127.0.0.1','model':'" model "'}"
#define EXTRACTOR "'extractor':{'url':'http://127.0.0.1','model':'m'}"
#define ASKED_OF_TEA "{'role':'user','text':'Which tea did I have in a mug?'}"
#define AND_THEN "{'role':'assistant','text':'Green.'},{'role':'user','text':'And my bees?'}"
#define IN_PIN "'domain':'" STAGE_PIN "'"
#define FILES(command) "{'input':{'command':" command "}," IN_PIN "}"
#define GUEST "'account':'guest'"
#define PAST "'toolset':'past'"
#define SUPERMEMORY "'toolset':'supermemory'"
#define ROOM_TOOLS "'tools':['memory_create_room','memory_invite_to_room','memory_join_room']"
#define RICH                                                                                       \
    "'content':'Zo\\u00eb moved to \\u041c\\u043e\\u0441\\u043a\\u0432\\u0430 yesterday',"         \
    "'concepts':['home'],'label':'Move','timestamp':'2026-03-02','metadata':{'n':{'k':[1.5]}}"
#define TWO "[{" RICH ",'ref':'r'},{'content':'Runs daily','speaker':'Ana'}]"
#define CALL "'call':{'type':'tool_use','id':'c','name':'memory_read','input':{'query':'tea'}}"

/* clang-format off */
const scene scenes[] = {
    {"op", "write", .args = "{" RICH "}", .options = "'metadata':{'app':'a'},'author':'me'"},
    {"op", "write", .args = "{'content':'Likes coffee','supersedes':['$fact']," IN_PIN "}",
     .traits = OWN_ONLY},
    {"op", "write", .args = "{'content':'Likes green tea'," IN_PIN "}", .traits = OWN_ONLY},
    {"op", "write", .args = "{'content':'Ships in May','domain':'xroom:$room'}", GUEST, OWN_ONLY},
    {"op", "write", .args = "{'content':'Sails'}", EMBEDDER("m"), OWN_ONLY},
    {"op", "write", .args = "{'content':'Sails'}", "'max_memories':1," IN_PIN, OWN_ONLY | REFUSED},
    {"op", "write", .args = "{'content':'Sails'}", "'max_bytes':1," IN_PIN, OWN_ONLY | REFUSED},
    {"op", "write", .args = "{'content':'Sails'}", "'embedder':{'host':true,'model':'m'}",
     OWN_ONLY | ON_DISK},
    {"op", "write", .args = "{'content':'Sails'}",
     .traits = OWN_ONLY | ON_DISK | UNOPENED | FIRST_EVER},
    {"op", "write", .args = "{'content':'Sails'},'raw':true", .traits = HOSTED_ONLY | REFUSED},
    {"op", "write", .args = "{'content':'Sails','idempotency_key':'k'}", .traits = OWN_ONLY},
    {"op", "write", .args = "{'content':7}", .traits = REFUSED},
    {"op", "write_many", .args = "{'items':" TWO "}", .traits = FINDS_NOTHING},
    {"op", "search", .args = "{'query':'tea'},'raw':true", .traits = HOSTED_ONLY},
    {"op", "search", .args = "{'query':'green teas'}"},
    {"op", "search", .args = "{'query':'What did Ana drink in March 2026?','diversity':0.5,"
                             "'since':'2020-01-01','exclude_author':'x'}", .traits = OWN_ONLY},
    {"op", "search", .args = "{'query':'a hot drink'}", EMBEDDER("m"), OWN_ONLY},
    {"op", "search", .args = "{'query':'Welche Teetassen habe ich morgen? ferrest','kind':'document'}",
     "'time_zone':'Asia/Tokyo'", OWN_ONLY},
    {"op", "recent", .args = "{'limit':2}"},
    {"op", "get", .args = "{'id':'$fact'}"},
    {"op", "history", .args = "{'id':'$fact'}"},
    {"op", "update", .args = "{'id':'$fact','content':'Likes oolong','metadata':{'k':2}}"},
    {"op", "update", .args = "{'id':'$fact','content':'Likes oolong'}", EMBEDDER("m"), OWN_ONLY},
    {"op", "forget", .args = "{'ids':['$fact','$turn']}"},
    {"op", "forget", .args = "{'id':'$fact'}", .traits = OWN_ONLY | ON_DISK},
    {"op", "forget", .args = "{'where':{'k':1}," IN_PIN "}", .traits = OWN_ONLY},
    {"op", "put", .args = "{'content':'Drank coffee','ref':'t'," IN_PIN "}"},
    {"op", "rename", .args = "{'ref_prefix':'t','to':'u'," IN_PIN "}"},
    {"op", "file_command", .args = FILES("'create','path':'/memories/b/c/d','file_text':'pw: x'")},
    {"op", "file_command", .args = FILES("'view','path':'/memories'")},
    {"op", "file_command", .args = FILES("'view','path':'/memories/a/b'")},
    {"op", "file_command", .args = FILES("'str_replace','path':'/memories/a/b','old_str':'ws'")},
    {"op", "file_command", .args = FILES("'rename','old_path':'/memories/a','new_path':'/memories/c'")},
    {"op", "file_command", .args = FILES("'delete','path':'/memories/a'")},
    {"op", "restore", .args = "{'id':'$old'}"},
    {"op", "sweep", .args = "{}", "'retain_days':1", 0},
    {"op", "threads", .args = "{}"},
    {"op", "find", .args = "{'words':'te'}"},
    {"op", "append_items", .args = "{'thread':'chat','contents':['a','b']," IN_PIN "}"},
    {"op", "list_items", .args = "{'thread':'chat'," IN_PIN "}"},
    {"op", "pop_items", .args = "{'thread':'chat'," IN_PIN "}"},
    {"op", "clear_items", .args = "{'thread':'chat'," IN_PIN "}"},
    {"op", "erase", .args = "{" IN_PIN "}"},
    {"op", "close", .args = "{}", .traits = ON_DISK},
    {"op", "stats", .args = "{}", .traits = OWN_ONLY | ON_DISK | UNOPENED},
    {"op", "stats", .args = "{}"},
    {"op", "export", .args = "{}"},
    {"op", "import", .args = "{'items':" TWO "}", .traits = FINDS_NOTHING},
    {"op", "import", .args = "{'path':'export.jsonl'}", "'account':'new'", OWN_ONLY},
    {"op", "import", .args = "{'path':'graph.jsonl'}", .traits = OWN_ONLY},
    {"op", "import", .args = "{'path':'list.json'}", .traits = OWN_ONLY},
    {"op", "import", .args = "{'path':'table.csv'}", .traits = OWN_ONLY},
    {"op", "import", .args = "{'path':'notes'}", .traits = OWN_ONLY},
    {"op", "upload", .args = "{'data':'LSBTYWlscwotIFJvd3MK','name':'MEMORY.md'}"},
    {"op", "recover", .args = "{'path':'backup.db'}", .traits = ON_DISK | UNOPENED},
    {"op", "check", .args = "{}"},
    {"op", "reindex", .args = "{}"},
    {"op", "catch_up", .args = "{}"},
    {"op", "reindex", .args = "{}", EMBEDDER("other"), OWN_ONLY},
    {"op", "context", .args = "{'query':'tea'," IN_PIN "}"},
    {"op", "context", .args = "{'messages':[" ASKED_OF_TEA "],'thread':'new'," IN_PIN "}", .traits = OWN_ONLY},
    {"op", "context", .args = "{'messages':[" ASKED_OF_TEA "," AND_THEN "],'thread':'given'," IN_PIN "}",
     EMBEDDER("m"), OWN_ONLY},
    {"op", "session_context", .args = "{'messages':[" ASKED_OF_TEA "],'thread':'new'," IN_PIN "}"},
    {"op", "session_context", .args = "{'thread':'new','restart':true," IN_PIN "}"},
    {"op", "profile", .args = "{" IN_PIN "}"},
    {"op", "context", .args = "{'messages':[" ASKED_OF_TEA "," AND_THEN "]," IN_PIN "}"},
    {"op", "extract", .args = "{'host':true," IN_PIN "}"},
    {"op", "extract", .args = "{}", EMBEDDER("m") "," EXTRACTOR, OWN_ONLY},
    {"op", "extract", .args = "{'dry_run':true}", .traits = OWN_ONLY},
    {"op", "forget", .args = "{'id':'$learnt'}", .traits = OWN_ONLY},
    {"op", "forget", .args = "{'thread':'learnt'," IN_PIN "}", .traits = OWN_ONLY},
    {"op", "write", .args = "{'content':'My password is Otter!441','standing':true}", .traits = OWN_ONLY},
    {"op", "capture", .args = "{'messages':[{'role':'user','text':'Hello'}],'answer':'Hi'}",
     .traits = FINDS_NOTHING},
    {"op", "capture", .traits = OWN_ONLY,
     .args = "{'messages':[{'role':'user','text':'Hello'}],'answer':'Hey','thread':'chat'," IN_PIN "}"},
    {"op", "feedback", .args = "{'ids':['$fact','$turn'],'outcome':1}"},
    {"op", "graph", .args = "{'seeds':['tea'],'depth':2}"},
    {"op", "create_room", .args = "{'name':'Trip','description':'Plans'}"},
    {"op", "invite_to_room", .args = "{'room_id':'$room','scope':'read'}"},
    {"op", "join_room", .args = "{'code':'$code'}", "'account':'new'", 0},
    {"op", "list_rooms", .args = "{}"},
    {"op", "leave_room", .args = "{'room_id':'$room'}", GUEST, 0},
    {"op", "archive_room", .args = "{'room_id':'$room'}"},
    {"op", "list_members", .args = "{'room_id':'$room'}"},
    {"op", "remove_member", .args = "{'room_id':'$room'," GUEST "}"},
    {"op", "list_invites", .args = "{'room_id':'$room'}"},
    {"op", "revoke_invite", .args = "{'invite_id':'$invite'}"},
    {"op", "put_secret", .args = "{'alias':'db','value':'v','context':'c','concepts':['d']}"},
    {"op", "get_secret", .args = "{'alias':'stripe'}"},
    {"op", "delete_secret", .args = "{'alias':'stripe'}"},
    {"op", "list_secrets", .args = "{}"},
    {"op", "create_key", .args = "{'label':'l','max_memories':5}"},
    {"op", "check_key", .args = "{'key':'$secret'}"},
    {"op", "list_keys", .args = "{}"},
    {"op", "revoke_key", .args = "{'id':'$key'}"},
    {"op", "use_approval", .args = "{'token':'t'}"},
    {"op", "try_write", .args = "{}", .traits = ON_DISK},
    {"op", "copy_out", .args = "{" IN_PIN "}"},
    {"op", "copy_in", .args = "{'part':$part,'domain':'copied'}", "'account':'new'",
     FINDS_NOTHING},
    {"op", "backup", .args = "{'path':'backup.db'}", .traits = ON_DISK},
    {"op", "list_audiences", .args = "{}"},
    {"op", "list_identities", .args = "{'limit':1}"},

    {"tool", "memory_write", .args = "{'content':'Sails','concepts':['sea'],'domain':'other'}"},
    {"tool", "memory_read", .args = "{'query':'tea','domain':'ben'}"},
    {"tool", "memory_read", .args = "'{\\'query\\':\\'tea\\'}'", "'model_output':'json'", 0},
    {"tool", "memory_read", .args = "{'query':'zebra'}", .traits = FINDS_NOTHING},
    {"tool", "memory_read", .args = "{'top_k':'many'}", .traits = REFUSED},
    {"tool", "memory_read", .args = "{'query':'tea'},'raw':true", .traits = HOSTED_ONLY | REFUSED},
    {"tool", "memory_list_recent", .args = "{'limit':2}"},
    {"tool", "memory_feedback", .args = "{'memory_ids':['$fact'],'outcome':-1}"},
    {"tool", "memory_stats", .args = "{}"},
    {"tool", "memory_create_room", .args = "{'name':'Trip'}", ROOM_TOOLS, 0},
    {"tool", "memory_invite_to_room", .args = "{'room_id':'$room'}", ROOM_TOOLS, 0},
    {"tool", "memory_join_room", .args = "{'code':'$code'}", "'account':'new'," ROOM_TOOLS, 0},
    {"tool", "memory_list_rooms", .args = "{}"},
    {"tool", "vault_list", .args = "{}"},
    {"tool", "memory_graph", .args = "{'seeds':['tea']}"},
    {"tool", "memory_forget", .args = "{'memory_ids':['$turn']}", "'tools':['memory_forget']", 0},
    {"tool", "recall", .args = "{'query':'tea'}", PAST, 0},
    {"tool", "ingest", .args = "{'content':'Sails','label':'Sea'}", PAST, 0},
    {"tool", "addToSupermemory", .args = "{'thingToRemember':'Sails'}", SUPERMEMORY, 0},
    {"tool", "searchSupermemory", .args = "{'informationToGet':'tea'}", SUPERMEMORY, 0},

    {"ask", "tools", .args = "", "'descriptions':{'memory_read':'Look'}", OWN_ONLY},
    {"ask", "instructions", .args = "", .traits = OWN_ONLY},
    {"ask", "prompts", .args = "", SUPERMEMORY, OWN_ONLY},
    {"ask", "classes", .args = "", .traits = OWN_ONLY},
    {"ask", "service", .args = ""},
    {"ask", "has_profile", .args = "", .traits = OWN_ONLY},
    {"ask", "needs_approval", .traits = OWN_ONLY,
     .args = ",'tool':'memory_write','args':'{\\'content\\':\\'a\\',\\'domain\\':\\'xroom:r\\'}'"},
    {"ask", "approval", .args = ",'tool':'memory_write','args':{'content':'a','domain':'xroom:r'}"},
    {"ask", "admit", .args = ",'op':'write','args':{" RICH "}", .traits = OWN_ONLY},
    {"ask", "admit_domain", .args = ",'domain':'ben'", IN_PIN, OWN_ONLY | REFUSED},
    {"ask", "copy", .args = ",'to':{'path':'other.db'}", .traits = OWN_ONLY | ON_DISK},
    {"ask", "provider_tools", .args = ",'format':'anthropic','strict':true", .traits = OWN_ONLY},
    {"ask", "provider_call", .args = ",'format':'anthropic'," CALL, .traits = OWN_ONLY},
    {"ask", "provider_message", .traits = OWN_ONLY,
     .args = ",'format':'anthropic'," CALL ",'result':{'content':[{'type':'text','text':'a'}]}"},
};
/* clang-format on */
const size_t scene_count = MP_COUNT(scenes);

static json_t *values;

static const char *expanded(const char *text, const mp_backend *backend)
{
    const char *dollar = strchr(text, '$');
    if (!dollar)
        return text;
    size_t size = strspn(dollar + 1, "abcdefghijklmnopqrstuvwxyz");
    const json_t *value = json_object_getn(values, dollar + 1, size);
    const char *filling = json_is_string(value) ? json_string_value(value) : dumped(value);
    if (backend->service && strncmp(dollar, "$fact", size + 1) == 0)
        filling = STAGE_ID;
    return jsonf("%.*s%s%s", (int)(dollar - text), text, filling,
                 expanded(dollar + 1 + size, backend));
}

const char *scene_request(const scene *which, const mp_backend *backend)
{
    const char *args = expanded(which->args, backend);
    if (strcmp(which->kind, "ask") == 0)
        return jsonf("{'ask':'%s'%s}", which->name, args);
    return jsonf("{'%s':'%s','args':%s,'approved':true,'progress':true}", which->kind, which->name,
                 args);
}

const char *scene_options(const scene *which, const mp_backend *backend, bool is_pinned)
{
    json_t *options = parsed(jsonf("{%s}", which->options ? which->options : ""));
    const char *own = jsonf("'path':'%s','vault_key':'%s'",
                            which->traits & ON_DISK ? STORE : MP_IN_MEMORY, repeated("1f", 32));
    const char *hosted = "'api_key':'" STAGE_KEY "','base_url':'http://127.0.0.1',"
                         "'fetch':true,'headers':{'X-Team':'a'}";
    json_object_update(options,
                       parsed(jsonf("{'backend':'%s',%s%s}", backend->name,
                                    backend->service ? hosted : own, is_pinned ? "," IN_PIN : "")));
    if (backend->service)
        json_object_del(options, "account");
    return dumped(options);
}

static json_t *perform(stage *on, const char *options, const char *op, const char *args)
{
    static transcript said;
    scene step = {"op", op, args, options, 0};
    stage_play(on, scene_options(&step, &mp_local_backend, false),
               scene_request(&step, &mp_local_backend), &said);
    json_t *result = at(parsed(said.reply), "result");
    ck_assert_msg(result, "%s gave %.600s", op, said.reply);
    return result;
}

static void name_value(const char *name, const json_t *result, const char *path)
{
    require(json_object_set(values, name, at(result, path)) == 0);
}

static void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

void scenes_fill_store(stage *on)
{
    values = parsed("{}");
    json_t *made = perform(
        on, IN_PIN "," EMBEDDER("m"), "write_many",
        "{'items':[{'content':'Likes black tea'},{'content':'Drank tea in a mug','speaker':'Ana',"
        "'timestamp':'2026-03-02','concepts':['mug','tea'],'metadata':{'k':1},'ref':'t'}]}");
    name_value("old", made, "items.0.id");
    name_value("turn", made, "items.1.id");
    made = perform(on, IN_PIN, "write",
                   "{'content':'Likes green tea','concepts':['tea','pot'],'supersedes':['$old']}");
    name_value("fact", made, "id");
    perform(on, IN_PIN, "feedback", "{'ids':['$fact','$turn'],'outcome':1}");
    perform(on, "", "write", "{'content':'Bystander likes tea','domain':'ben'}");
    name_value("room", perform(on, "", "create_room", "{'name':'Launch'}"), "room_id");
    made = perform(on, "", "invite_to_room", "{'room_id':'$room','max_uses':5}");
    name_value("code", made, "code");
    name_value("invite", made, "invite_id");
    perform(on, GUEST, "join_room", "{'code':'$code'}");
    perform(on, "", "put_secret", "{'alias':'stripe','value':'sk','concepts':['pay']}");
    made = perform(on, IN_PIN, "create_key", "{'label':'phone','max_memories':9}");
    name_value("key", made, "id");
    name_value("secret", made, "key");
    name_value("part", perform(on, "", "copy_out", "{" IN_PIN "}"), "parts.0");
    json_t *items = at(perform(on, IN_PIN, "export", "{}"), "items");
    perform(on, IN_PIN, "capture",
            "{'messages':[{'role':'user','text':'Hello'}],'answer':'Hi','thread':'chat'}");
    perform(on, IN_PIN, "capture",
            "{'messages':[{'role':'user','text':'I keep 3 hives of bees. Tips?'}],"
            "'answer':'Bees need water.','thread':'learnt'}");
    perform(on, IN_PIN, "extract", "{'host':true}");
    name_value("learnt", perform(on, IN_PIN, "recent", "{'thread':'learnt','kind':'fact'}"),
               "items.0.id");
    perform(on, IN_PIN, "capture",
            "{'messages':[{'role':'user','text':'I keep 3 hives, and gave up tea.'}],"
            "'answer':'I see.','thread':'pending'}");
    perform(on, IN_PIN, "context", "{'messages':[" ASKED_OF_TEA "],'thread':'given'}");
    perform(on, IN_PIN, "put",
            "{'ref':'/memories/a/b','kind':'document','content':'Rows\\nKnits'}");
    perform(on, IN_PIN, "append_items", "{'thread':'chat','contents':['{}']}");
    perform(
        on, IN_PIN, "write",
        jsonf("{'kind':'document','content':'# Haus\\n%s\\n\\nIch habe ferrets und Teetassen.'}",
              repeated("Das ist so. ", 90)));
    /* libcsv stays loaded, which a trial would take for a leak. */
    write_text("table.csv", "Text\nRows\n");
    perform(on, "'account':'early'", "import", "{'path':'table.csv'}");
    perform(on, "", "backup", "{'path':'original.db'}");

    write_text("export.jsonl", jsonf("%s\n%s\n%s\n", dumped(at(items, "0")), dumped(at(items, "1")),
                                     dumped(at(items, "2"))));
    write_text("graph.jsonl",
               jsonf("{'type':'entity','name':'Ana','entityType':'person','observations':['Sails']}"
                     "\n{'type':'relation','from':'Ana','to':'Acme','relationType':'works_at'}\n"));
    write_text("table.csv", "Notes\nText;Tags;Created\nSails;sea, wind;15.03.2024\n");
    require(mkdir("notes", 0700) == 0);
    write_text("notes/MEMORY.md", "---\ntags: [a]\n---\n## Sport\n- Sails\n- Rows\n");
    write_text("notes/conversations.json",
               jsonf("[{'uuid':'c','chat_messages':[{'uuid':'m','sender':'human','text':'Hi'}]}]"));
    write_text("list.json", jsonf("{'results':[{'id':'m','memory':'Sails','created_at':"
                                  "'March 2, 2026','metadata':{'k':1}},{'memory':'Rows'}]}"));
}
