/* The import reader: other programs' records, and whose they are. */
#include <stdlib.h>

#include "support/records.h"
#include "support/suite.h"

#define WHOLE_MEMORY                                                                               \
    "{'id':'7c1e0b52-aaaa-4bbb-8ccc-000000000009','content':' Tea\\n','domain':'a/b',"             \
    "'timestamp':'2024-03-15T15:04:00.000001Z','speaker':'Ana','author':'app','concepts':['x'],"   \
    "'label':'Drinks','ref':'r','metadata':{'User ID':1,'createdAt':'01/02/2024','Text':null}}"

#define GRAPH_MEMORIES                                                                             \
    "[{'content':'Ana (person): Likes tea','metadata':{'entity':'Ana','entity_type':'person'}},"   \
    "{'content':'Ana (person): Cycles','metadata':{'entity':'Ana','entity_type':'person'}},"       \
    "{'content':'Ben (person): Likes tea','metadata':{'entity':'Ben','entity_type':'person'}},"    \
    "{'content':'Acme (firm)','metadata':{'entity':'Acme','entity_type':'firm'}},"                 \
    "{'content':'Ana works at Acme',"                                                              \
    "'metadata':{'from':'Ana','relation_type':'works_at','to':'Acme'}}]"

#define MEM0_MEMORY                                                                                \
    "[{'id':'m1','content':'Likes tea','domain':'ana','timestamp':'2024-03-15T15:04:00Z',"         \
    "'concepts':['food'],'metadata':{'plan':'gold','hash':'9f','updated_at':null,"                 \
    "'agent_id':'chef'}}]"

static const struct {
    const char *file;
    const char *memories;
} shapes[] = {
    /* Our own records, and other spellings of their keys. */
    {WHOLE_MEMORY, "[" WHOLE_MEMORY "]"},
    {"{'Content':'x','DOMAIN':'Ana','Created At':'2024/03/15',' Tags ':['A'],'MetaData':{'K':1}}",
     "[{'content':'x','domain':'Ana','timestamp':'2024-03-15','concepts':['A'],"
     "'metadata':{'K':1}}]"},
    {"{'text':'x','role':'user','title':'T'}", "[{'content':'x','speaker':'user','label':'T'}]"},
    {"{'content':'x','text':'x','memory':null,'domain':'7','userId':7,'timestamp':1710460800,"
     "'created_at':'15.03.2024'}",
     "[{'content':'x','domain':'7','timestamp':'2024-03-15T00:00:00Z'}]"},

    /* Nothing is dropped. */
    {"{'content':'x','Mood':'calm','items':[{'n':1}]}",
     "[{'content':'x','metadata':{'Mood':'calm','items':[{'n':1}]}}]"},
    {"{'body':'x','data':[]}", "[{'content':'x','metadata':{'data':[]}}]"},
    {"{'content':'x','speaker':'Ana','role':'user','meta':'m'}",
     "[{'content':'x','speaker':'Ana','metadata':{'role':'user','meta':'m'}}]"},
    {"{'content':'x','a':1,'b':2,'metadata':{'a':0,'_a':0,'b':2}}",
     "[{'content':'x','metadata':{'a':0,'_a':0,'__a':1,'b':2}}]"},

    {"{'content':'x','a':1,'metadata':'{\\'k\\':1}'}",
     "[{'content':'x','metadata':{'k':1,'a':1}}]"},
    {"{'content':'x','metadata':{'k':1,'k':1}}", "[{'content':'x','metadata':{'k':1}}]"},
    {"{'title':'Pets','data':[{'content':'x'}],'next':'/2','count':1,'info':{'note':'Vet'}}",
     "[{'content':'x','metadata':{'title':'Pets','info':{'note':'Vet'}}}]"},
    {"{'status':'ok','email':'a@b.c','paging':{'next':'/2'},'took':3,'data':[]}", "[]"},

    /* Owners. */
    {"{'content':'x','User ID':0}", "[{'content':'x','domain':0}]"},
    {"{'content':'x','user':'ana'}", "[{'content':'x','domain':'ana'}]"},
    {"{'content':'x','user_id':null}", "[{'content':'x','domain':null}]"},
    {"{'content':'x','owner':''}", "[{'content':'x','domain':''}]"},
    {"{'content':'x','user_id':'1','username':'ana'}",
     "[{'content':'x','domain':'1','metadata':{'username':'ana'}}]"},
    {"{'content':'x','session_id':'s'}", "[{'content':'x','metadata':{'session_id':'s'}}]"},
    {"{'memory':'x','session_id':'s'}",
     "[{'content':'x','domain':'session_id:s','metadata':{'session_id':'s'}}]"},
    {"{'memory':'x','user_id':null,'runId':7,'agent_id':'a'}",
     "[{'content':'x','domain':'agent_id:a/run_id:7','metadata':{'agent_id':'a','run_id':7}}]"},
    {"{'memory':'x','agent_id':'a/run_id:7'}",
     "[{'content':'x','domain':'agent_id:a%2Frun_id:7','metadata':{'agent_id':'a/run_id:7'}}]"},
    {"{'memory':'x','owner':'ana','agent_id':'a'}",
     "[{'content':'x','domain':'owner:ana/agent_id:a','metadata':{'owner':'ana','agent_id':'a'}}]"},
    {"{'items':[{'text':'x'},{'text':'y','user_id':'ben'}],'userId':'ana'}\n{'text':'z'}",
     "[{'content':'x','domain':'ana'},{'content':'y','domain':'ben'},{'content':'z'}]"},

    /* mem0: the Python library, the JavaScript platform client, the program, graph memory. */
    {"{'results':[{'id':'m1','memory':'Likes tea','hash':'9f','metadata':{'plan':'gold'},"
     "'created_at':'2024-03-15T08:04:00-07:00','updated_at':null,'user_id':'ana',"
     "'agent_id':'chef','categories':['food']}]}",
     MEM0_MEMORY},
    {"{'count':1,'next':null,'previous':null,'results':[{'id':'m1','memory':'Likes tea',"
     "'userId':'ana','agentId':'chef','hash':'9f','categories':['food'],"
     "'createdAt':'2024-03-15T15:04:00.000Z','updatedAt':null,'metadata':{'plan':'gold'}}]}",
     MEM0_MEMORY},
    {"{'status':'success','command':'list','duration_ms':9,'scope':{'user_id':'ana'},'count':1,"
     "'data':[{'id':'m1','memory':'x'}]}",
     "[{'id':'m1','content':'x','domain':'ana'}]"},
    {"{'results':[{'memory':'x','user_id':'ana'}],"
     "'relations':[{'source':'ana','relationship':'lives_in','target':'oslo'}]}",
     "[{'content':'x','domain':'ana'},{'content':'ana lives in oslo','domain':'ana',"
     "'metadata':{'from':'ana','relation_type':'lives_in','to':'oslo'}}]"},

    /* The MCP memory server: its file, and what its read_graph tool answers. */
    {"{'type':'entity','name':'Ana','entityType':'person','observations':['Likes tea','Cycles']}\n"
     "{'type':'entity','name':'Ben','entityType':'person','observations':['Likes tea']}\n"
     "{'type':'entity','name':'Acme','entityType':'firm','observations':[]}\n"
     "{'type':'relation','from':'Ana','to':'Acme','relationType':'works_at'}",
     GRAPH_MEMORIES},
    {"{'entities':[{'Type':' ENTITY','Name':'Ana','Entity Type':'person','OBSERVATIONS':['Likes "
     "tea','Cycles']},"
     "{'name':'Ben','entityType':'person','observations':['Likes tea']},"
     "{'name':'Acme','entityType':'firm'}],"
     "'relations':[{'From':'Ana','To':'Acme','relation_type':'works_at'}]}",
     GRAPH_MEMORIES},
    {"{'name':'A','id':1,'user_id':'u','metadata':{'k':1},'observations':['x','y']}",
     "[{'content':'A: x','domain':'u','metadata':{'k':1,'entity':'A','entity_id':1}},"
     "{'content':'A: y','domain':'u','metadata':{'k':1,'entity':'A','entity_id':1}}]"},

    /* Looser shapes, which lose nothing either. */
    {"{'content':'x','mood':1,'metadata':'m'}",
     "[{'content':'x','metadata':{'mood':1,'value':'m'}}]"},
    {"{'name':'A','observations':'x'}", "[{'content':'A: x','metadata':{'entity':'A'}}]"},
    {"{'name':'A','observations':['x',2]}",
     "[{'content':'A: x','metadata':{'entity':'A'}},{'content':'A: 2','metadata':{'entity':'A'}}]"},
    {"{'type':'relation','from':'A','to':'B'}",
     "[{'content':'A is related to B','metadata':{'from':'A','to':'B'}}]"},
};

static const struct {
    const char *file;
    const char *words;
} refused[] = {
    {"{'note':'Met the vet','data':[]}", "\"note\" would be left out"},
    {"{'items':[],\n'status':'Met the vet'\n}", "\"status\" would be left out"},
    {"{'entities':[],'notes':['Vet']}", "\"notes\" would be left out"},
    {"{'\\u0063ontent':'x','data':[{'content':'y'}]}", "\"content\" would be left out"},
    {"{'data':[{'content':'x'}],'pinned':{'text':'y'}}", "\"pinned\" would be left out"},
    {"{'data':[{'content':'x'}],'old':[null,{'note':'y'}]}", "\"old\" would be left out"},
    {"{'data':[],'more':{'page':[{'memory':'y'}]}}", "\"more\" would be left out"},
    {"{'note':'a','note':'b','data':[{'content':'x'}]}", "mean the same"},
    {"{'content':'x','metadata':{'note':'a','note':'b'}}", "same key twice"},
    {"{'content':'x','text':'y'}", "\"content\" and \"text\" mean the same"},
    {"{'content':'x','Content':'y'}", "\"content\" and \"Content\" mean the same"},
    {"{'text':'x','timestamp':'2024-03-15','createdAt':'2024-03-16'}", "mean the same"},
    {"{'content':'x','domain':'work','user_id':'ana'}", "both say whose"},
    {"{'content':'x','domain':'work','user':'ana'}", "both say whose"},
    {"{'content':'x','tenant_id':'acme','user_id':1}", "both say whose"},
    {"{'domain':'work','items':[{'content':'x','user_id':'ana'}]}", "both say whose"},
    {"{'user_id':'ana','scope':{'user_id':'ben'},'items':[]}", "mean the same"},
    {"{'user_id':'ana','items':[{'content':'x','user':'ben'}]}", "both say whose"},
    {"{'content':'x','user':{'id':1}}", "text or a whole number"},
    {"{'command':'list','data':[{'memory':'x'}]}", "--user-id"},
    {"{'command':'list','scope':{'user_id':'*'},'data':[{'memory':'x'}]}", "--user-id"},
    {"{'command':'list','scope':{'agent_id':'a'},'data':[{'memory':'x'}]}", "--user-id"},
    {"{'results':[{'memory':'x','user_id':'ana'},{'memory':'y','user_id':'ben'}],"
     "'relations':[{'source':'a','relationship':'r','target':'b'}]}",
     "whose this relation is"},
    {"{'type':'entity','observations':['x']}", "needs a \"name\""},
    {"{'name':'A','Name':'B','observations':[]}", "mean the same"},
};

START_TEST(a_record_becomes_memories)
{
    save_records(shapes[_i].file);
    expect_records(shapes[_i].memories);
}
END_TEST

START_TEST(a_record_in_doubt_is_refused)
{
    save_records(refused[_i].file);
    expect_refusal(MP_INVALID_ARGUMENT, 1, refused[_i].words);
}
END_TEST

static int allocations_left;

static void *allocate_or_fail(size_t size)
{
    return allocations_left-- > 0 ? malloc(size) : NULL;
}

/* Reads with only so many allocations. True if they were enough. */
static bool read_within(int allocations, const json_t *expected)
{
    mp_error err = {0};
    mp_record record;
    size_t count = 0;
    mp_reader *reader = mp_reader_open(RECORDS_FILE, (mp_reader_options){0}, &err);
    allocations_left = allocations;
    json_set_alloc_funcs(allocate_or_fail, free);
    while (next_record(reader, &record, &err) && record.memory) {
        ck_assert(json_equal(record.memory, json_array_get(expected, count++)));
        json_decref(record.memory);
    }
    json_set_alloc_funcs(malloc, free);
    mp_reader_close(reader);
    ck_assert(err.code != MP_OK || count == json_array_size(expected));
    return err.code == MP_OK;
}

START_TEST(running_out_of_memory_alters_no_record)
{
    mp_error err = {0};
    save_records(shapes[_i].file);
    json_t *expected = read_records(&err);
    int allocations = 0;
    while (!read_within(allocations, expected))
        allocations++;
    ck_assert_int_gt(allocations, 0);
    json_decref(expected);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("reader_shapes");
    TCase *tests = add_case(suite, "shapes");
    tcase_add_loop_test(tests, a_record_becomes_memories, 0, MP_COUNT(shapes));
    tcase_add_loop_test(tests, a_record_in_doubt_is_refused, 0, MP_COUNT(refused));
    tcase_add_loop_test(tests, running_out_of_memory_alters_no_record, 0, MP_COUNT(shapes));
    return suite;
}
