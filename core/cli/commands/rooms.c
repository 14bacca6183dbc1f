/* Rooms, as people read them. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/output.h"

void print_new_room(const json_t *result)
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

void print_rooms(const json_t *result)
{
    print_each(result, "rooms", print_room, "No rooms.");
}

void print_invitation(const json_t *result)
{
    print_field("", text_of(result, "share_message"), "\n");
    print_field("To withdraw it: mempin rooms revoke ", text_of(result, "invite_id"), "\n");
}

void print_joined(const json_t *result)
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

void print_members(const json_t *result)
{
    print_each(result, "members", print_member, "No members.");
}

static void print_invite(const json_t *invitation)
{
    print_field("", text_of(invitation, "invite_id"), "  ");
    print_field("", text_of(invitation, "scope"), "  ");
    printf("%lld of %lld used", count_of(invitation, "uses"), count_of(invitation, "max_uses"));
    if (is_set(invitation, "revoked"))
        puts("  revoked");
    else
        print_field("  until ", text_of(invitation, "expires_at"), "\n");
}

void print_invitations(const json_t *result)
{
    print_each(result, "invites", print_invite, "No invitations.");
}
