"""The operations on an account's rooms, vault and keys. docs/ has a page on each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from . import _results as results
from ._client import Client, Plan
from ._methods import operation
from ._values import ABSENT, Domain


class AccountOperations:
    _client: Client

    @operation
    def create_room(
        self, name: str, *, description: str | None = None, deadline_ms: int | None = None
    ) -> Plan[results.Room]:
        """Makes a domain that other accounts can be invited to."""
        return self._client.run("create_room", results.Room, locals())

    @operation
    def invite_to_room(
        self,
        room_id: str,
        *,
        scope: Literal["read", "read_write"] | None = None,
        expires_in_days: int | None = None,
        max_uses: int | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.Invitation]:
        """Makes a code with which another account can join."""
        return self._client.run("invite_to_room", results.Invitation, locals())

    @operation
    def join_room(self, code: str, *, deadline_ms: int | None = None) -> Plan[results.Room]:
        """Joins with an invitation's code."""
        return self._client.run("join_room", results.Room, locals())

    @operation
    def list_rooms(self, *, deadline_ms: int | None = None) -> Plan[results.Rooms]:
        """The rooms that the account owns or has joined."""
        return self._client.run("list_rooms", results.Rooms, locals())

    @operation
    def leave_room(self, room_id: str, *, deadline_ms: int | None = None) -> Plan[None]:
        """What the account wrote there stays."""
        return self._client.run("leave_room", lambda _: None, locals())

    @operation
    def archive_room(self, room_id: str, *, deadline_ms: int | None = None) -> Plan[None]:
        """Closes the room to everyone, for good."""
        return self._client.run("archive_room", lambda _: None, locals())

    @operation
    def list_members(
        self, room_id: str, *, deadline_ms: int | None = None
    ) -> Plan[results.Members]:
        """For the room's owner."""
        return self._client.run("list_members", results.Members, locals())

    @operation
    def remove_member(
        self, room_id: str, account: str, *, deadline_ms: int | None = None
    ) -> Plan[None]:
        """The account can return only by a later invitation."""
        return self._client.run("remove_member", lambda _: None, locals())

    @operation
    def list_invites(
        self, room_id: str, *, deadline_ms: int | None = None
    ) -> Plan[results.Invites]:
        """A room's invitations, never their codes."""
        return self._client.run("list_invites", results.Invites, locals())

    @operation
    def revoke_invite(self, invite_id: str, *, deadline_ms: int | None = None) -> Plan[None]:
        """Those who have joined by it stay."""
        return self._client.run("revoke_invite", lambda _: None, locals())

    @operation
    def put_secret(
        self,
        alias: str,
        value: str,
        *,
        context: str | None = None,
        concepts: Sequence[str] | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.StoredSecret]:
        """Seals a value, in place of any with that alias. A model may read the rest."""
        return self._client.run("put_secret", results.StoredSecret, locals())

    @operation
    def get_secret(
        self, alias: str, *, deadline_ms: int | None = None
    ) -> Plan[results.SecretValue]:
        """Raises NotFoundError when there is no such secret."""
        return self._client.run("get_secret", results.SecretValue, locals())

    @operation
    def delete_secret(self, alias: str, *, deadline_ms: int | None = None) -> Plan[results.Erased]:
        """Needs no key."""
        return self._client.run("delete_secret", results.Erased, locals())

    @operation
    def list_secrets(self, *, deadline_ms: int | None = None) -> Plan[results.Secrets]:
        """Their aliases, never their values."""
        return self._client.run("list_secrets", results.Secrets, locals())

    @operation
    def create_key(
        self,
        *,
        domain: Domain = ABSENT,
        label: str | None = None,
        max_memories: int | None = None,
        exclusive: bool | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.NewKey]:
        """Makes a key to this account, confined to `domain` or the pin. It is shown only once."""
        return self._client.run("create_key", results.NewKey, locals())

    @operation
    def check_key(
        self, key: str, *, exclusive: bool | None = None, deadline_ms: int | None = None
    ) -> Plan[results.CheckedKey]:
        """Says whose key it is. Raises AuthError when it is unknown or revoked."""
        return self._client.run("check_key", results.CheckedKey, locals())

    @operation
    def list_keys(
        self, *, all_accounts: bool | None = None, deadline_ms: int | None = None
    ) -> Plan[results.Keys]:
        """Their ids, never the keys."""
        return self._client.run("list_keys", results.Keys, locals())

    @operation
    def revoke_key(
        self, id: str, *, all_accounts: bool | None = None, deadline_ms: int | None = None
    ) -> Plan[None]:
        """Takes effect at once. The memories stay."""
        return self._client.run("revoke_key", lambda _: None, locals())
