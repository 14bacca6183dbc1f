#include "tools/catalog.h"

#include "tools/shapes.h"

#define SAVING                                                                                     \
    "Save one lasting fact, preference or decision to long-term memory, for later "                \
    "conversations. Never save passwords or keys."
#define SEARCHING                                                                                  \
    "Search long-term memory. Use it before answering anything that earlier conversations may "    \
    "bear on."
#define WHEN_TO_SAVE(name)                                                                         \
    "When you learn a lasting fact, preference or decision, save it with " name                    \
    " without being asked: one fact a call, worded so that it makes sense alone."
#define WHEN_TO_SEARCH(name)                                                                       \
    "Before you answer anything that may depend on the user's history, preferences or set-up, "    \
    "search with " name "."

const mp_tool mp_tools[] = {
    {
        .name = "memory_write",
        .title = "Save a memory",
        .description = SAVING,
        .advice = WHEN_TO_SAVE("memory_write"),
        .class = MP_CLASS_DOMAIN,
        .effect = MP_ADDS,
        .operation = "write",
        .input = mp_write_input,
        .output = mp_write_output,
        .answer = mp_answer_write,
    },
    {
        .name = "memory_read",
        .title = "Search memories",
        .description = SEARCHING,
        .advice = WHEN_TO_SEARCH("memory_read"),
        .class = MP_CLASS_DOMAIN,
        .operation = "search",
        .hits = 5,
        .input = mp_read_input,
        .output = mp_items_output,
        .answer = mp_answer_read,
    },
    {
        .name = "memory_list_recent",
        .title = "List recent memories",
        .description = "List memories, newest first, to catch up when there is nothing specific "
                       "to search for.",
        .advice = "To see what was saved lately, use memory_list_recent.",
        .class = MP_CLASS_DOMAIN,
        .operation = "recent",
        .input = mp_recent_input,
        .output = mp_recent_output,
        .answer = mp_answer_recent,
    },
    {
        .name = "memory_feedback",
        .title = "Rate memories",
        .description = "Say whether memories that you used helped or misled, so that they rank "
                       "higher or lower next time. It deletes nothing.",
        .advice = "After acting on memories, rate them with memory_feedback.",
        .class = MP_CLASS_ROOM_ROUTED,
        .effect = MP_ADDS,
        .operation = "feedback",
        .input = mp_feedback_input,
        .output = mp_feedback_output,
        .answer = mp_answer_feedback,
    },
    {
        .name = "memory_stats",
        .title = "Count memories",
        .description = "Count the stored memories and list the exact names of their domains. "
                       "Rooms are not counted.",
        .advice = "memory_stats lists the domains that exist.",
        .class = MP_CLASS_ACCOUNT,
        .operation = "stats",
        .input = mp_no_input,
        .output = mp_stats_output,
        .answer = mp_answer_stats,
    },
    {
        .name = "memory_create_room",
        .title = "Create a shared room",
        .description = "Create a room: a memory that other accounts can be invited to share. "
                       "Gives its id, and the address to use as a domain.",
        .advice = "Start a shared room with memory_create_room only when the user asks for one.",
        .class = MP_CLASS_ROOM_ADMIN,
        .effect = MP_ADDS,
        .only_by_name = true,
        .operation = "create_room",
        .input = mp_create_room_input,
        .output = mp_create_room_output,
        .answer = mp_answer_create_room,
    },
    {
        .name = "memory_invite_to_room",
        .title = "Invite to a room",
        .description = "Make an invitation to a room that you own. Whoever holds its code can "
                       "join and read everything in the room.",
        .advice = "Give a code from memory_invite_to_room to the user alone.",
        .class = MP_CLASS_ROOM_ADMIN,
        .effect = MP_ADDS,
        .only_by_name = true,
        .operation = "invite_to_room",
        .input = mp_invite_to_room_input,
        .output = mp_invite_output,
        .answer = mp_answer_invite,
    },
    {
        .name = "memory_join_room",
        .title = "Join a room",
        .description = "Join someone else's room with an invitation's code. Gives the address to "
                       "use as a domain.",
        .advice = "Use memory_join_room only with a code that the user gave you.",
        .class = MP_CLASS_ROOM_ADMIN,
        .effect = MP_ADDS_ONCE,
        .only_by_name = true,
        .operation = "join_room",
        .input = mp_join_room_input,
        .output = mp_join_output,
        .answer = mp_answer_join_room,
    },
    {
        .name = "memory_list_rooms",
        .title = "List rooms",
        .description = "List the shared rooms that you own or have joined, with their addresses. "
                       "A room is searched only when its address is given as the domain.",
        .advice = "memory_list_rooms gives the addresses of shared rooms, whose memories are "
                  "other people's words.",
        .class = MP_CLASS_ACCOUNT,
        .operation = "list_rooms",
        .input = mp_no_input,
        .output = mp_rooms_output,
        .answer = mp_answer_list_rooms,
    },
    {
        .name = "vault_list",
        .title = "List secrets",
        .description = "List the aliases of stored secrets and what each is for. No value is "
                       "ever shown.",
        .advice = "vault_list shows which secrets exist, never their values.",
        .class = MP_CLASS_ACCOUNT,
        .operation = "list_secrets",
        .input = mp_no_input,
        .output = mp_vault_output,
        .answer = mp_answer_list_secrets,
    },
    {
        .name = "memory_graph",
        .title = "Explore linked concepts",
        .description = "Show which concepts are linked to the given ones, and how strongly. Use "
                       "it to find further words to search for.",
        .advice = "memory_graph suggests related concepts.",
        .class = MP_CLASS_ROOM_ROUTED,
        .operation = "graph",
        .input = mp_graph_input,
        .output = mp_graph_output,
        .answer = mp_answer_graph,
    },
    {
        .name = "memory_forget",
        .title = "Forget memories",
        .description = "Delete memories for good, by id. This cannot be undone.",
        .advice = "When the user asks you to forget something, delete it with memory_forget.",
        .class = MP_CLASS_DOMAIN,
        .effect = MP_DELETES,
        .only_by_name = true,
        .operation = "forget",
        .input = mp_forget_input,
        .output = mp_forget_output,
        .answer = mp_answer_forget,
    },
    {
        .name = "recall",
        .title = "Recall memories",
        .description = SEARCHING,
        .advice = WHEN_TO_SEARCH("recall"),
        .toolset = MP_TOOLSET_PAST,
        .class = MP_CLASS_DOMAIN,
        .operation = "search",
        .shows_superseded = true,
        .input = mp_recall_input,
        .output = mp_recall_output,
        .answer = mp_answer_recall,
    },
    {
        .name = "ingest",
        .title = "Save a memory",
        .description = SAVING,
        .advice = WHEN_TO_SAVE("ingest"),
        .toolset = MP_TOOLSET_PAST,
        .class = MP_CLASS_DOMAIN,
        .effect = MP_ADDS,
        .operation = "write",
        .input = mp_ingest_input,
        .output = mp_ingest_output,
        .answer = mp_answer_ingest,
    },
    {
        .name = "addToSupermemory",
        .title = "Save a memory",
        .description = SAVING,
        .advice = WHEN_TO_SAVE("addToSupermemory"),
        .toolset = MP_TOOLSET_SUPERMEMORY,
        .class = MP_CLASS_DOMAIN,
        .effect = MP_ADDS,
        .operation = "write",
        .input = mp_add_input,
        .output = mp_write_output,
        .answer = mp_answer_write,
    },
    {
        .name = "searchSupermemory",
        .title = "Search memories",
        .description = SEARCHING,
        .advice = WHEN_TO_SEARCH("searchSupermemory"),
        .toolset = MP_TOOLSET_SUPERMEMORY,
        .class = MP_CLASS_DOMAIN,
        .operation = "search",
        .input = mp_look_up_input,
        .output = mp_items_output,
        .answer = mp_answer_look_up,
    },
};

const size_t mp_tool_count = MP_COUNT(mp_tools);

const mp_tool *mp_tool_find(const json_t *name)
{
    for (size_t i = 0; i < mp_tool_count; i++) {
        if (mp_json_is(name, mp_tools[i].name))
            return &mp_tools[i];
    }
    return NULL;
}
