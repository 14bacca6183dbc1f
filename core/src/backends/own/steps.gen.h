/* Generated from core/spec by scripts/generate. Do not edit. */
#ifndef MP_OWN_STEPS_GEN_H
#define MP_OWN_STEPS_GEN_H

#include "backends/backend.h"

mp_step mp_own_write_and_embed(mp_task *task);
mp_step mp_own_update_and_embed(mp_task *task);
mp_step mp_own_embed_and_search(mp_task *task);
mp_step mp_own_list(mp_task *task);
mp_step mp_own_find(mp_task *task);
mp_step mp_own_get(mp_task *task);
mp_step mp_own_history(mp_task *task);
mp_step mp_own_forget(mp_task *task);
mp_step mp_own_erase(mp_task *task);
mp_step mp_own_stats(mp_task *task);
mp_step mp_own_threads(mp_task *task);
mp_step mp_own_write(mp_task *task);
mp_step mp_own_list_items(mp_task *task);
mp_step mp_own_pop_items(mp_task *task);
mp_step mp_own_clear_items(mp_task *task);
mp_step mp_own_put_and_embed(mp_task *task);
mp_step mp_own_rename(mp_task *task);
mp_step mp_own_restore(mp_task *task);
mp_step mp_own_sweep(mp_task *task);
mp_step mp_own_feedback(mp_task *task);
mp_step mp_own_graph(mp_task *task);
mp_step mp_own_import(mp_task *task);
mp_step mp_own_probe_and_check(mp_task *task);
mp_step mp_own_reindex(mp_task *task);
mp_step mp_own_catch_up(mp_task *task);
mp_step mp_own_create_room(mp_task *task);
mp_step mp_own_list_rooms(mp_task *task);
mp_step mp_own_invite_to_room(mp_task *task);
mp_step mp_own_join_room(mp_task *task);
mp_step mp_own_leave_room(mp_task *task);
mp_step mp_own_list_members(mp_task *task);
mp_step mp_own_remove_member(mp_task *task);
mp_step mp_own_list_invites(mp_task *task);
mp_step mp_own_revoke_invite(mp_task *task);
mp_step mp_own_archive_room(mp_task *task);
mp_step mp_own_create_key(mp_task *task);
mp_step mp_own_check_key(mp_task *task);
mp_step mp_own_list_keys(mp_task *task);
mp_step mp_own_revoke_key(mp_task *task);
mp_step mp_own_use_approval(mp_task *task);
mp_step mp_own_try_write(mp_task *task);
mp_step mp_own_put_secret(mp_task *task);
mp_step mp_own_get_secret(mp_task *task);
mp_step mp_own_delete_secret(mp_task *task);
mp_step mp_own_list_secrets(mp_task *task);
mp_step mp_own_profile(mp_task *task);
mp_step mp_own_extract(mp_task *task);
mp_step mp_own_capture(mp_task *task);
mp_step mp_own_copy_out(mp_task *task);
mp_step mp_own_copy_in(mp_task *task);
mp_step mp_own_given(mp_task *task);

#define MP_OWN_STEPS \
    [MP_OP_WRITE] = mp_own_write_and_embed, \
    [MP_OP_UPDATE] = mp_own_update_and_embed, \
    [MP_OP_SEARCH] = mp_own_embed_and_search, \
    [MP_OP_RECENT] = mp_own_list, \
    [MP_OP_FIND] = mp_own_find, \
    [MP_OP_GET] = mp_own_get, \
    [MP_OP_HISTORY] = mp_own_history, \
    [MP_OP_FORGET] = mp_own_forget, \
    [MP_OP_ERASE] = mp_own_erase, \
    [MP_OP_STATS] = mp_own_stats, \
    [MP_OP_EXPORT] = mp_own_list, \
    [MP_OP_THREADS] = mp_own_threads, \
    [MP_OP_APPEND_ITEMS] = mp_own_write, \
    [MP_OP_LIST_ITEMS] = mp_own_list_items, \
    [MP_OP_POP_ITEMS] = mp_own_pop_items, \
    [MP_OP_CLEAR_ITEMS] = mp_own_clear_items, \
    [MP_OP_PUT] = mp_own_put_and_embed, \
    [MP_OP_RENAME] = mp_own_rename, \
    [MP_OP_RESTORE] = mp_own_restore, \
    [MP_OP_SWEEP] = mp_own_sweep, \
    [MP_OP_FEEDBACK] = mp_own_feedback, \
    [MP_OP_GRAPH] = mp_own_graph, \
    [MP_OP_IMPORT] = mp_own_import, \
    [MP_OP_CHECK] = mp_own_probe_and_check, \
    [MP_OP_REINDEX] = mp_own_reindex, \
    [MP_OP_CATCH_UP] = mp_own_catch_up, \
    [MP_OP_CREATE_ROOM] = mp_own_create_room, \
    [MP_OP_LIST_ROOMS] = mp_own_list_rooms, \
    [MP_OP_INVITE_TO_ROOM] = mp_own_invite_to_room, \
    [MP_OP_JOIN_ROOM] = mp_own_join_room, \
    [MP_OP_LEAVE_ROOM] = mp_own_leave_room, \
    [MP_OP_LIST_MEMBERS] = mp_own_list_members, \
    [MP_OP_REMOVE_MEMBER] = mp_own_remove_member, \
    [MP_OP_LIST_INVITES] = mp_own_list_invites, \
    [MP_OP_REVOKE_INVITE] = mp_own_revoke_invite, \
    [MP_OP_ARCHIVE_ROOM] = mp_own_archive_room, \
    [MP_OP_CREATE_KEY] = mp_own_create_key, \
    [MP_OP_CHECK_KEY] = mp_own_check_key, \
    [MP_OP_LIST_KEYS] = mp_own_list_keys, \
    [MP_OP_REVOKE_KEY] = mp_own_revoke_key, \
    [MP_OP_USE_APPROVAL] = mp_own_use_approval, \
    [MP_OP_TRY_WRITE] = mp_own_try_write, \
    [MP_OP_PUT_SECRET] = mp_own_put_secret, \
    [MP_OP_GET_SECRET] = mp_own_get_secret, \
    [MP_OP_DELETE_SECRET] = mp_own_delete_secret, \
    [MP_OP_LIST_SECRETS] = mp_own_list_secrets, \
    [MP_OP_PROFILE] = mp_own_profile, \
    [MP_OP_EXTRACT] = mp_own_extract, \
    [MP_OP_CAPTURE] = mp_own_capture, \
    [MP_OP_COPY_OUT] = mp_own_copy_out, \
    [MP_OP_COPY_IN] = mp_own_copy_in, \
    [MP_OP_GIVEN] = mp_own_given,

#endif
