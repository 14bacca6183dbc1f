# Generated from core/spec by scripts/generate. Do not edit.
"""The operations, each written once for Memory and AsyncMemory. See docs/reference.md."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal

from . import _results as results
from ._calls import Calls
from ._client import Plan
from ._methods import Pages, iteration, operation, operation_with_secret
from ._values import ABSENT, Absent, Domain, Id, Time


class Operations(Calls):
    @operation
    def write(
        self,
        content: str,
        *,
        ref: Id | None = None,
        supersedes: Sequence[Id] | None = None,
        idempotency_key: str | None = None,
        timestamp: Time | None = None,
        speaker: str | None = None,
        author: str | None = None,
        concepts: Sequence[str] | None = None,
        label: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        thread: str | None = None,
        kind: Literal["fact", "turn", "document"] | None = None,
        expires_at: Time | None = None,
        standing: bool | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Written]:
        """Store a memory. A repeat stores nothing, and gives the existing id.

        Args:
            content: Text that is not blank and holds no NUL, up to 1 MiB.
            ref: Your own id for it, which makes the write safe to repeat.
            supersedes: The memories that this one replaces.
            idempotency_key: For a day, a retry with this key stores nothing, even after a `forget`.
            timestamp: When it happened, in ISO 8601. A date stays a date. Without it, a write takes
                the present.
            speaker: Makes it a conversation turn. Without one it is a fact.
            author: Who wrote it.
            concepts: Keywords to find it by.
            label: A title, which is searched too.
            metadata: Up to 64 KiB of your own, never shown to a model.
            thread: Your id of the chat that it came from.
            kind: `document` for a file, a note or a framework's record. Otherwise `speaker`
                decides.
            expires_at: When it expires. A date includes its whole day.
            standing: A fact that matters to every request, and so comes first in the profile.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("write", results.Written, locals())

    @operation
    def write_many(
        self,
        items: Iterable[Mapping[str, Any]],
        *,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Batch]:
        """Store several memories. It is all or nothing, except on Mnemoverse and Supermemory.

        Args:
            items: Each holds the arguments of `write`.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("write_many", results.Batch, locals())

    @operation
    def update(
        self,
        id: Id | None = None,
        *,
        ref: Id | None = None,
        content: str | None = None,
        timestamp: Time | None = None,
        speaker: str | None = None,
        author: str | None = None,
        concepts: Sequence[str] | None = None,
        label: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        thread: str | None = None,
        kind: Literal["fact", "turn", "document"] | None = None,
        expires_at: Time | None = None,
        standing: bool | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Record]:
        """Change a memory in place. Each field given replaces the whole field.

        Args:
            id: The memory.
            ref: Or its `ref`.
            content: Its new text.
            timestamp: When it happened, in ISO 8601. A date stays a date. Without it, a write takes
                the present.
            speaker: Makes it a conversation turn. Without one it is a fact.
            author: Who wrote it.
            concepts: Keywords to find it by.
            label: A title, which is searched too.
            metadata: Up to 64 KiB of your own, never shown to a model.
            thread: Your id of the chat that it came from.
            kind: `document` for a file, a note or a framework's record. Otherwise `speaker`
                decides.
            expires_at: When it expires. A date includes its whole day.
            standing: A fact that matters to every request, and so comes first in the profile.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("update", results.Record, locals())

    @operation
    def search(
        self,
        query: str,
        *,
        limit: int | None = None,
        offset: int | None = None,
        order_by: Literal["relevance", "recency"] | None = None,
        diversity: float | None = None,
        include_superseded: bool | None = None,
        max_tokens: int | None = None,
        as_of: Time | None = None,
        sort: Literal["relevance", "chronological"] | None = None,
        with_valence: bool | None = None,
        since: Time | None = None,
        until: Time | None = None,
        exclude_author: str | None = None,
        domain: Domain = ABSENT,
        thread: str | None = None,
        kind: Literal["fact", "turn", "document"] | None = None,
        speaker: str | None = None,
        ref_prefix: str | None = None,
        where: Mapping[str, Any] | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.SearchResult]:
        """Find memories, best match first.

        Args:
            query: Plain words, with no syntax. `*` alone lists the newest.
            limit: The most hits. Default: the option `limit`, else 10.
            offset: Skips this many of the best hits.
            order_by: The order of the hits. Default: `relevance`.
            diversity: From 0 to 1, how far to favour hits that differ.
            include_superseded: Also gives memories that were replaced.
            max_tokens: past.dev's budget.
            as_of: The time from which past.dev looks back.
            sort: past.dev's own order.
            with_valence: Also gives the valence that feedback has left.
            since: Nothing before this time.
            until: Nothing after it. A date includes its whole day.
            exclude_author: Leaves out what this author or account wrote.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
            thread: Only this chat's.
            kind: Only of this kind.
            speaker: Only this speaker's turns.
            ref_prefix: Only those whose `ref` starts with this.
            where: Only those whose `metadata` meets these conditions.
        """
        return self._client.run("search", results.SearchResult, locals())

    @operation
    def recent(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        max_chars: int | None = None,
        include_superseded: bool | None = None,
        offset: int | None = None,
        hidden: bool | None = None,
        since: Time | None = None,
        until: Time | None = None,
        exclude_author: str | None = None,
        domain: Domain = ABSENT,
        thread: str | None = None,
        kind: Literal["fact", "turn", "document"] | None = None,
        speaker: str | None = None,
        ref_prefix: str | None = None,
        where: Mapping[str, Any] | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.Page]:
        """List memories, newest first.

        Args:
            limit: The most on a page. Default: 20.
            cursor: Goes on from an earlier page. Give the same filters.
            max_chars: A page ends early once its text passes this. Default: 4,000,000.
            include_superseded: Also gives memories that were replaced.
            offset: With no `cursor`, skips this many.
            hidden: Only hidden records, or only the others.
            since: Nothing before this time.
            until: Nothing after it. A date includes its whole day.
            exclude_author: Leaves out what this author or account wrote.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
            thread: Only this chat's.
            kind: Only of this kind.
            speaker: Only this speaker's turns.
            ref_prefix: Only those whose `ref` starts with this.
            where: Only those whose `metadata` meets these conditions.
        """
        return self._client.run("recent", results.Page, locals())

    @iteration
    def iter_recent(
        self,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        max_chars: int | None = None,
        include_superseded: bool | None = None,
        offset: int | None = None,
        hidden: bool | None = None,
        since: Time | None = None,
        until: Time | None = None,
        exclude_author: str | None = None,
        domain: Domain = ABSENT,
        thread: str | None = None,
        kind: Literal["fact", "turn", "document"] | None = None,
        speaker: str | None = None,
        ref_prefix: str | None = None,
        where: Mapping[str, Any] | None = None,
        deadline_ms: int | None = None,
    ) -> Pages[results.Record]:
        """List memories, newest first. Each page is fetched when the last has been used.

        Args:
            limit: The most on a page. Default: 20.
            cursor: Goes on from an earlier page. Give the same filters.
            max_chars: A page ends early once its text passes this. Default: 4,000,000.
            include_superseded: Also gives memories that were replaced.
            offset: With no `cursor`, skips this many.
            hidden: Only hidden records, or only the others.
            since: Nothing before this time.
            until: Nothing after it. A date includes its whole day.
            exclude_author: Leaves out what this author or account wrote.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
            thread: Only this chat's.
            kind: Only of this kind.
            speaker: Only this speaker's turns.
            ref_prefix: Only those whose `ref` starts with this.
            where: Only those whose `metadata` meets these conditions.
        """
        return self._pages("recent", results.Page, locals())

    @operation
    def get(
        self,
        id: Id | None = None,
        *,
        ref: Id | None = None,
        with_valence: bool | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Record]:
        """Get one memory by its id or its `ref`. Fails with `not_found` if there is none.

        Args:
            id: The memory.
            ref: Or its `ref`.
            with_valence: Also gives the valence that feedback has left.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("get", results.Record, locals())

    @operation
    def history(
        self,
        id: Id,
        *,
        limit: int | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Versions]:
        """List a memory's versions. The live one comes first, then the newest.

        Args:
            id: Any of them.
            limit: The most versions. Default: 100.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("history", results.Versions, locals())

    @operation
    def forget(
        self,
        id: Id | Absent = ABSENT,
        *,
        ids: Sequence[Id] | Absent = ABSENT,
        ref: Id | Absent = ABSENT,
        dry_run: bool | None = None,
        domain: Domain = ABSENT,
        thread: str | Absent = ABSENT,
        kind: Literal["fact", "turn", "document"] | Absent = ABSENT,
        speaker: str | Absent = ABSENT,
        ref_prefix: str | Absent = ABSENT,
        where: Mapping[str, Any] | Absent = ABSENT,
        since: Time | Absent = ABSENT,
        until: Time | Absent = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Erased]:
        """Delete a memory, or all that pass filters. On an own store their earlier versions go too.

        Args:
            id: The memory. Leave it out rather than give None.
            ids: Or several. Leave it out rather than give None.
            ref: Or its `ref`. Leave it out rather than give None.
            dry_run: Counts, and deletes nothing.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
            thread: Only this chat's. Leave it out rather than give None.
            kind: Only of this kind. Leave it out rather than give None.
            speaker: Only this speaker's turns. Leave it out rather than give None.
            ref_prefix: Only those whose `ref` starts with this. Leave it out rather than give None.
            where: Only those whose `metadata` meets these conditions. Leave it out rather than give
                None.
            since: Nothing before this time. Leave it out rather than give None.
            until: Nothing after it. A date includes its whole day. Leave it out rather than give
                None.
        """
        return self._client.run("forget", results.Erased, locals())

    @operation
    def erase(
        self, *, domain: Domain = ABSENT, deadline_ms: int | None = None
    ) -> Plan[results.Erased]:
        """Delete all of one domain's memories. With no pin, the domain must be named.

        Args:
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("erase", results.Erased, locals())

    @operation
    def stats(
        self,
        *,
        with_valence: bool | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Stats]:
        """Count the memories, in all and by domain.

        Args:
            with_valence: Also gives the valence that feedback has left.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("stats", results.Stats, locals())

    @iteration
    def export(
        self,
        *,
        hidden: bool | None = None,
        cursor: str | None = None,
        domain: Domain = ABSENT,
        thread: str | None = None,
        kind: Literal["fact", "turn", "document"] | None = None,
        speaker: str | None = None,
        ref_prefix: str | None = None,
        where: Mapping[str, Any] | None = None,
        deadline_ms: int | None = None,
    ) -> Pages[results.Record]:
        """Export an account's memories. They come in order of writing, with all that `import`
        needs. Each page is fetched when the last has been used.

        Args:
            hidden: Only hidden records, or only the others.
            cursor: Goes on from an earlier page. Give the same filters.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
            thread: Only this chat's.
            kind: Only of this kind.
            speaker: Only this speaker's turns.
            ref_prefix: Only those whose `ref` starts with this.
            where: Only those whose `metadata` meets these conditions.
        """
        return self._pages("export", results.Page, locals())

    @operation
    def capture(
        self,
        messages: Iterable[Mapping[str, Any]],
        answer: str | None = None,
        *,
        thread: str | None = None,
        timestamp: Time | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Batch]:
        """Store the end of a conversation: the user's newest messages and the answer, once each.

        Args:
            messages: The conversation so far, or its end.
            answer: The model's final answer.
            thread: Your id of the chat.
            timestamp: When this was said. Default: the present.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("capture", results.Batch, locals())

    @operation
    def threads(
        self,
        *,
        limit: int | None = None,
        offset: int | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Threads]:
        """List the threads, the latest first.

        Args:
            limit: The most threads. Default: 1,000.
            offset: Skips this many.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("threads", results.Threads, locals())

    @operation
    def append_items(
        self,
        thread: str,
        contents: Sequence[str],
        *,
        expires_at: Time | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Batch]:
        """Add opaque items to a thread. It is all or nothing.

        Args:
            thread: Your id of the chat.
            contents: Texts, such as JSON, of up to 1 MiB each.
            expires_at: When they expire.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("append_items", results.Batch, locals())

    @operation
    def list_items(
        self,
        thread: str,
        *,
        limit: int | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Items]:
        """List a thread's last items. They come in order of appending.

        Args:
            thread: Your id of the chat.
            limit: How many. Default: all.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("list_items", results.Items, locals())

    @operation
    def pop_items(
        self,
        thread: str,
        *,
        limit: int | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Items]:
        """Remove a thread's last items. It gives them in order of appending.

        Args:
            thread: Your id of the chat.
            limit: How many. Default: 1.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("pop_items", results.Items, locals())

    @operation
    def clear_items(
        self, thread: str, *, domain: Domain = ABSENT, deadline_ms: int | None = None
    ) -> Plan[results.Erased]:
        """Delete all of a thread's items. Its turns stay.

        Args:
            thread: Your id of the chat.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("clear_items", results.Erased, locals())

    @operation
    def put(
        self,
        content: str,
        ref: Id,
        *,
        hidden: bool | None = None,
        if_absent: bool | None = None,
        if_match: str | Absent = ABSENT,
        timestamp: Time | None = None,
        speaker: str | None = None,
        author: str | None = None,
        concepts: Sequence[str] | None = None,
        label: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        thread: str | None = None,
        kind: Literal["fact", "turn", "document"] | None = None,
        expires_at: Time | None = None,
        standing: bool | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Record]:
        """Create or replace the record that has this `ref`. Fields that are left out are removed.

        Args:
            content: Text that holds no NUL, up to 1 MiB. It may be empty.
            ref: Its key.
            hidden: No search finds it, and no model is shown it.
            if_absent: Fails with `conflict` if the `ref` is taken.
            if_match: Fails with `conflict` unless the record still has this `etag`. Leave it out
                rather than give None.
            timestamp: When it happened, in ISO 8601. A date stays a date. Without it, a write takes
                the present.
            speaker: Makes it a conversation turn. Without one it is a fact.
            author: Who wrote it.
            concepts: Keywords to find it by.
            label: A title, which is searched too.
            metadata: Up to 64 KiB of your own, never shown to a model.
            thread: Your id of the chat that it came from.
            kind: `document` for a file, a note or a framework's record. Otherwise `speaker`
                decides.
            expires_at: When it expires. A date includes its whole day.
            standing: A fact that matters to every request, and so comes first in the profile.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("put", results.Record, locals())

    @operation
    def rename(
        self,
        ref: Id | None = None,
        *,
        to: Id,
        ref_prefix: str | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Renamed]:
        """Give a record another `ref`. It can also move all under one prefix to another, and is all
        or nothing.

        Args:
            to: What takes the place of the `ref` or the prefix.
            ref: The record.
            ref_prefix: Or each whose `ref` starts with this.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("rename", results.Renamed, locals())

    @operation
    def restore(
        self, id: Id, *, domain: Domain = ABSENT, deadline_ms: int | None = None
    ) -> Plan[results.Record]:
        """Make an earlier version the live one again. It supersedes the one that was.

        Args:
            id: The version, as `history` lists it.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("restore", results.Record, locals())

    @operation
    def sweep(
        self,
        *,
        all_accounts: bool | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Erased]:
        """Erase what has expired. No read gives it any longer.

        Args:
            all_accounts: Covers the whole store.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("sweep", results.Erased, locals())

    @operation
    def feedback(
        self,
        ids: Sequence[Id],
        outcome: float,
        *,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Rating]:
        """Say how some memories turned out. See docs/learning.md.

        Args:
            ids: The memories.
            outcome: From -1 (misled) to 1 (helped).
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("feedback", results.Rating, locals())

    @operation
    def graph(
        self,
        seeds: Sequence[str],
        *,
        depth: int | None = None,
        domain: Domain = ABSENT,
        min_weight: float | None = None,
        limit: int | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.Graph]:
        """Show how concepts are linked. See docs/learning.md.

        Args:
            seeds: The concepts to start from.
            depth: How many links to follow. Default: 1.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
            min_weight: Leaves out lighter links.
            limit: The most links. Default: 100.
        """
        return self._client.run("graph", results.Graph, locals())

    @operation
    def import_(
        self,
        path: str | PathLike[str] | None = None,
        *,
        items: Iterable[results.Record | Mapping[str, Any]] | None = None,
        format: Literal["json", "csv", "facts", "document"] | None = None,
        encoding: str | None = None,
        column: str | None = None,
        date_order: Literal["dmy", "mdy", "ymd"] | None = None,
        domain: Domain = ABSENT,
        on_progress: Callable[[results.Progress], object] | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.Imported]:
        """Store the memories in a file or a folder. All are checked first, and then stored in
        batches that are safe to repeat. If `on_progress` raises, the call is cancelled.

        Args:
            path: The file, or a folder of notes and chats.
            items: Or the records themselves.
            format: How to read it. Of a note, `facts` makes a memory of each entry and `document`
                one of it all. Default: by its name and its content.
            encoding: The file's, such as `windows-1252`. Default: UTF-8 or UTF-16.
            column: A table's column that holds the text.
            date_order: How to read a date such as `02.04.2024`.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._reporting("import", results.Imported, locals())

    @operation
    def check(self, *, deadline_ms: int | None = None) -> Plan[results.CheckResult]:
        """Read the whole store to test it. Other calls on that file wait meanwhile."""
        return self._client.run("check", results.CheckResult, locals())

    @operation
    def reindex(
        self,
        *,
        domain: Domain = ABSENT,
        on_progress: Callable[[results.Progress], object] | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.Reindexed]:
        """Mend the index, and embed what lacks a vector. It is safe to repeat. If `on_progress`
        raises, the call is cancelled.

        Args:
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._reporting("reindex", results.Reindexed, locals())

    @operation
    def create_room(
        self, name: str, *, description: str | None = None, deadline_ms: int | None = None
    ) -> Plan[results.Room]:
        """Make a room that accounts can share.

        Args:
            name: One that no other of the account's rooms has.
            description: What the room is for.
        """
        return self._client.run("create_room", results.Room, locals())

    @operation
    def list_rooms(self, *, deadline_ms: int | None = None) -> Plan[results.Rooms]:
        """List this account's rooms."""
        return self._client.run("list_rooms", results.Rooms, locals())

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
        """Make a code to join a room with.

        Args:
            room_id: The room.
            scope: What the guest may do. Default: `read_write`.
            expires_in_days: How long the code works. Default: 7.
            max_uses: How many may join with it. Default: 1.
        """
        return self._client.run("invite_to_room", results.Invitation, locals())

    @operation_with_secret
    def join_room(self, code: str, *, deadline_ms: int | None = None) -> Plan[results.Room]:
        """Join a room.

        Args:
            code: The invitation's code.
        """
        return self._client.run("join_room", results.Room, locals())

    @operation
    def leave_room(self, room_id: str, *, deadline_ms: int | None = None) -> Plan[None]:
        """Leave a room. What the account wrote there stays.

        Args:
            room_id: The room.
        """
        return self._client.run("leave_room", lambda _: None, locals())

    @operation
    def list_members(
        self, room_id: str, *, deadline_ms: int | None = None
    ) -> Plan[results.Members]:
        """List a room's members. It is for the owner.

        Args:
            room_id: The room.
        """
        return self._client.run("list_members", results.Members, locals())

    @operation
    def remove_member(
        self, room_id: str, account: str, *, deadline_ms: int | None = None
    ) -> Plan[None]:
        """Remove a member from a room. They can return only by a later invitation.

        Args:
            room_id: The room.
            account: The member.
        """
        return self._client.run("remove_member", lambda _: None, locals())

    @operation
    def list_invites(
        self, room_id: str, *, deadline_ms: int | None = None
    ) -> Plan[results.Invites]:
        """List a room's invitations. Their codes are never given.

        Args:
            room_id: The room.
        """
        return self._client.run("list_invites", results.Invites, locals())

    @operation
    def revoke_invite(self, invite_id: str, *, deadline_ms: int | None = None) -> Plan[None]:
        """Stop an invitation's code from working. Those who have joined with it stay.

        Args:
            invite_id: The invitation.
        """
        return self._client.run("revoke_invite", lambda _: None, locals())

    @operation
    def archive_room(self, room_id: str, *, deadline_ms: int | None = None) -> Plan[None]:
        """Close a room for good.

        Args:
            room_id: The room.
        """
        return self._client.run("archive_room", lambda _: None, locals())

    @operation
    def create_key(
        self,
        *,
        domain: Domain = ABSENT,
        label: str | None = None,
        max_memories: int | None = None,
        max_bytes: int | None = None,
        exclusive: bool | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.NewKey]:
        """Make a key for the server. It is given only once.

        Args:
            domain: Confines the key. Default: the pin. Leave it out rather than give None.
            label: For your own records.
            max_memories: How many memories a domain may hold. Default: the option `max_memories`.
            max_bytes: How many bytes they may take. Default: the option `max_bytes`.
            exclusive: For a server in front of a hosted backend, where a domain must be one
                account's alone.
        """
        return self._client.run("create_key", results.NewKey, locals())

    @operation_with_secret
    def check_key(
        self, key: str, *, exclusive: bool | None = None, deadline_ms: int | None = None
    ) -> Plan[results.CheckedKey]:
        """Say whose key it is. Fails with `unauthorized` if it is unknown or revoked.

        Args:
            key: As the caller sent it.
            exclusive: For a server in front of a hosted backend, where a domain must be one
                account's alone.
        """
        return self._client.run("check_key", results.CheckedKey, locals())

    @operation
    def list_keys(
        self, *, all_accounts: bool | None = None, deadline_ms: int | None = None
    ) -> Plan[results.Keys]:
        """List the keys, by their ids. The oldest comes first.

        Args:
            all_accounts: Covers the whole store.
        """
        return self._client.run("list_keys", results.Keys, locals())

    @operation
    def revoke_key(
        self, id: str, *, all_accounts: bool | None = None, deadline_ms: int | None = None
    ) -> Plan[None]:
        """Stop a key from working. It takes effect at once, and the memories stay.

        Args:
            id: As `list_keys` gives it.
            all_accounts: Covers the whole store.
        """
        return self._client.run("revoke_key", lambda _: None, locals())

    @operation_with_secret
    def put_secret(
        self,
        alias: str,
        value: str,
        *,
        context: str | None = None,
        concepts: Sequence[str] | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.StoredSecret]:
        """Seal a secret in the vault. It replaces any with that alias.

        Args:
            alias: Of ASCII letters, digits, `.`, `_` and `-`.
            value: The secret.
            context: What it is for, which a model may read.
            concepts: Keywords, which a model may read too.
        """
        return self._client.run("put_secret", results.StoredSecret, locals())

    @operation
    def get_secret(
        self, alias: str, *, deadline_ms: int | None = None
    ) -> Plan[results.SecretValue]:
        """Get a secret's value. Fails with `not_found` if there is none.

        Args:
            alias: Of ASCII letters, digits, `.`, `_` and `-`.
        """
        return self._client.run("get_secret", results.SecretValue, locals())

    @operation
    def delete_secret(self, alias: str, *, deadline_ms: int | None = None) -> Plan[results.Erased]:
        """Delete a secret. It needs no key.

        Args:
            alias: Of ASCII letters, digits, `.`, `_` and `-`.
        """
        return self._client.run("delete_secret", results.Erased, locals())

    @operation
    def list_secrets(self, *, deadline_ms: int | None = None) -> Plan[results.Secrets]:
        """List the secrets, without their values. It needs no key."""
        return self._client.run("list_secrets", results.Secrets, locals())

    @operation
    def list_audiences(self, *, deadline_ms: int | None = None) -> Plan[results.Audiences]:
        """List a past.dev project's audiences."""
        return self._client.run("list_audiences", results.Audiences, locals())

    @operation
    def list_identities(
        self, *, limit: int | None = None, cursor: str | None = None, deadline_ms: int | None = None
    ) -> Plan[results.Identities]:
        """List a past.dev project's identities.

        Args:
            limit: The most on a page.
            cursor: Goes on from an earlier page.
        """
        return self._client.run("list_identities", results.Identities, locals())

    @iteration
    def iter_identities(
        self, *, limit: int | None = None, cursor: str | None = None, deadline_ms: int | None = None
    ) -> Pages[results.Identity]:
        """List a past.dev project's identities. Each page is fetched when the last has been used.

        Args:
            limit: The most on a page.
            cursor: Goes on from an earlier page.
        """
        return self._pages("list_identities", results.Identities, locals())

    @operation
    def file_command(
        self, input: Mapping[str, Any], *, domain: Domain = ABSENT, deadline_ms: int | None = None
    ) -> Plan[results.FileResult]:
        """Run one command of Anthropic's memory tool. Its files are documents in the domain.

        Args:
            input: What the model gave: `command` and its arguments.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("file_command", results.FileResult, locals())

    @operation
    def context(
        self,
        query: str | None = None,
        *,
        messages: Iterable[Mapping[str, Any]] | None = None,
        thread: str | None = None,
        limit: int | None = None,
        max_tokens: int | None = None,
        max_chars: int | None = None,
        skip_superseded: bool | None = None,
        domain: Domain = ABSENT,
        deadline_ms: int | None = None,
    ) -> Plan[results.Context]:
        """Make the profile and the recall block. They are for one of a user's messages.

        Args:
            query: The message. A blank one gives no block.
            messages: Or the conversation, which makes the parts one prompt.
            thread: Your id of the chat.
            limit: The most memories. Default: 5.
            max_tokens: Of their text. Default: 1,000.
            max_chars: Of the whole block. Default: 4,000.
            skip_superseded: False keeps a replaced memory, and marks it. Default: `True`.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("context", results.Context, locals())

    @operation
    def profile(
        self, *, domain: Domain = ABSENT, deadline_ms: int | None = None
    ) -> Plan[results.Profile]:
        """Make the profile. It is the standing facts, and then the newest others while there is
        room.

        Args:
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._client.run("profile", results.Profile, locals())

    @operation
    def extract(
        self,
        *,
        dry_run: bool | None = None,
        when_due: bool | None = None,
        all_accounts: bool | None = None,
        domain: Domain = ABSENT,
        on_progress: Callable[[results.Progress], object] | None = None,
        deadline_ms: int | None = None,
    ) -> Plan[results.Extracted]:
        """Turn the pending turns into facts. It needs the option `extractor`. If `on_progress`
        raises, the call is cancelled.

        Args:
            dry_run: Counts the pending turns and the calls that they need.
            when_due: Leaves a chat that is under way until it has enough for a call.
            all_accounts: Covers the whole store.
            domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather
                than give None.
        """
        return self._reporting("extract", results.Extracted, locals())
