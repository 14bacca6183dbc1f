/* Generated from core/spec by scripts/generate. Do not edit. */
#ifndef CLI_COMMANDS_GEN_H
#define CLI_COMMANDS_GEN_H

#include "cli.h"

bool command_update(cli_run *run);
bool command_forget(cli_run *run);
bool command_erase(cli_run *run);
bool command_export(cli_run *run);
bool command_import(cli_run *run);
bool command_backup(cli_run *run);
bool command_recover(cli_run *run);
bool command_keys_create(cli_run *run);
bool command_keys_list(cli_run *run);
bool command_keys_revoke(cli_run *run);
bool command_vault_put(cli_run *run);
bool command_extract(cli_run *run);

void print_written(const json_t *result);
void print_memories(const json_t *result);
void print_memory(const json_t *result);
void print_threads(const json_t *result);
void print_rated(const json_t *result);
void print_graph(const json_t *result);
void print_reindexed(const json_t *result);
void print_new_room(const json_t *result);
void print_rooms(const json_t *result);
void print_invitation(const json_t *result);
void print_joined(const json_t *result);
void print_members(const json_t *result);
void print_invitations(const json_t *result);
void print_secret_value(const json_t *result);
void print_deleted_secret(const json_t *result);
void print_secrets(const json_t *result);
void print_context(const json_t *result);

#endif
