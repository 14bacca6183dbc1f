/* The commands that manage rooms. */
#include <stdio.h>
#include <string.h>

#include "client.h"
#include "commands.h"
#include "input.h"
#include "output.h"

/* People have the address to hand, since that is what --domain takes. */
static bool set_room(cli_run *run)
{
    static const char prefix[] = "xroom:";
    const char *room = run->operands[0];
    if (strncmp(room, prefix, strlen(prefix)) == 0)
        room += strlen(prefix);
    return set_member(run, run->args, "room_id", json_string(room));
}

static void describe_done(json_t *result)
{
    (void)result;
    puts("Done.");
}

static void describe_created(json_t *result)
{
    print_field("Created ", text_of(result, "address"), "\n");
}

static void print_room(const json_t *room)
{
    print_field("", text_of(room, "address"), "");
    print_field("  ", text_of(room, "role"), "");
    print_field("  ", text_of(room, "scope"), "");
    puts(is_set(room, "archived") ? "  archived" : "");
    print_field("    ", text_of(room, "name"), "\n");
    print_field("    ", text_of(room, "description"), "\n");
}

static void describe_rooms(json_t *result)
{
    print_each(result, "rooms", print_room, "No rooms.");
}

static void describe_invitation(json_t *result)
{
    print_field("", text_of(result, "share_message"), "\n");
    print_field("To withdraw it: mempin rooms revoke ", text_of(result, "invite_id"), "\n");
}

static void describe_joined(json_t *result)
{
    fputs(is_set(result, "already_member") ? "Already in" : "Joined", stdout);
    print_field(" ", text_of(result, "address"), "");
    print_field(" with the scope ", text_of(result, "scope"), "");
    putchar('\n');
}

/* The name comes last, so that it cannot pass for a role. */
static void print_member(const json_t *member)
{
    print_field("", text_of(member, "role"), "  ");
    print_field("", text_of(member, "scope"), "  ");
    print_field("", text_of(member, "account"), "\n");
}

static void describe_members(json_t *result)
{
    print_each(result, "members", print_member, "No members.");
}

static void print_invitation(const json_t *invitation)
{
    print_field("", text_of(invitation, "invite_id"), "  ");
    print_field("", text_of(invitation, "scope"), "  ");
    printf("%lld of %lld used", count_of(invitation, "uses"), count_of(invitation, "max_uses"));
    if (is_set(invitation, "revoked"))
        puts("  revoked");
    else
        print_field("  until ", text_of(invitation, "expires_at"), "\n");
}

static void describe_invitations(json_t *result)
{
    print_each(result, "invites", print_invitation, "No invitations.");
}

bool command_rooms_create(cli_run *run)
{
    return set_member(run, run->args, "name", json_string(run->operands[0])) &&
           client_report(run, "create_room", describe_created);
}

bool command_rooms_list(cli_run *run)
{
    return client_report(run, "list_rooms", describe_rooms);
}

bool command_rooms_invite(cli_run *run)
{
    return set_room(run) && client_report(run, "invite_to_room", describe_invitation);
}

bool command_rooms_join(cli_run *run)
{
    return set_member(run, run->args, "code", read_text(run, run->operands[0])) &&
           client_report(run, "join_room", describe_joined);
}

bool command_rooms_leave(cli_run *run)
{
    return set_room(run) && client_report(run, "leave_room", describe_done);
}

bool command_rooms_members(cli_run *run)
{
    return set_room(run) && client_report(run, "list_members", describe_members);
}

bool command_rooms_remove(cli_run *run)
{
    return set_room(run) && set_member(run, run->args, "account", json_string(run->operands[1])) &&
           client_report(run, "remove_member", describe_done);
}

bool command_rooms_invites(cli_run *run)
{
    return set_room(run) && client_report(run, "list_invites", describe_invitations);
}

bool command_rooms_revoke(cli_run *run)
{
    return set_member(run, run->args, "invite_id", json_string(run->operands[0])) &&
           client_report(run, "revoke_invite", describe_done);
}

bool command_rooms_archive(cli_run *run)
{
    return set_room(run) && client_report(run, "archive_room", describe_done);
}
