# Generated from core/spec by scripts/generate. Do not edit.
"""The options of a memory. See docs/options.md."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

from ._client import Approve, Client
from ._error import MempinError
from ._models import Embed, Extract
from ._values import ABSENT, Absent, Domain, arguments


class _RequiredEmbedderSettings(TypedDict):
    model: str
    """Its name, which is kept with the vectors."""


class EmbedderSettings(_RequiredEmbedderSettings, total=False):
    """The option `embedder`, with either `url` or a function. See docs/meaning.md."""

    url: str | None
    """An OpenAI-compatible endpoint."""
    embed: Embed | None
    """Gives one vector for each text, in order."""
    api_key: str | None
    """The endpoint's key."""
    allow_http: bool | None
    """Allows plain http to another host, which shows the texts and the key to the network."""
    dimensions: int | None
    """Asks for shorter vectors."""
    query_prefix: str | None
    """Goes before each query."""
    document_prefix: str | None
    """Goes before each memory."""


class _RequiredLocalEmbedderSettings(TypedDict):
    local: str | PathLike[str]
    """A model on Hugging Face, such as `intfloat/e5-small-v2`, or its folder."""


class LocalEmbedderSettings(_RequiredLocalEmbedderSettings, total=False):
    """The option `embedder`, for a model that runs in this process. See docs/local-model.md."""

    query_prefix: str | None
    """Goes before each query."""
    document_prefix: str | None
    """Goes before each memory."""


class ExtractorSettings(TypedDict, total=False):
    """The option `extractor`, with either `url` or a function. See docs/extraction.md."""

    url: str | None
    """An OpenAI-compatible chat endpoint."""
    extract: Extract | None
    """Or a function that is given `{messages, schema}`."""
    model: str | None
    """Its name at the endpoint."""
    api_key: str | None
    """The endpoint's key."""
    allow_http: bool | None
    """Allows plain http to another host, which shows the chats and the key to the network."""
    instructions: str | None
    """What is worth keeping in your application, added to the prompt."""
    timeout_ms: int | None
    """One answer."""


class Options:
    def __init__(
        self,
        *,
        room_approval: bool | None = None,
        domain: Domain = ABSENT,
        all_domains: bool | None = None,
        also_read: Sequence[Domain] | None = None,
        backend: Literal["local", "postgres", "mnemoverse", "past", "supermemory"] | None = None,
        toolset: Literal["memory", "past", "supermemory"] | None = None,
        tools: Literal["all"] | Sequence[str] | None = None,
        descriptions: Mapping[str, str] | None = None,
        path: str | PathLike[str] | None = None,
        url: str | None = None,
        pool_size: int | None = None,
        account: str | Absent = ABSENT,
        vault_key: str | Absent | None = ABSENT,
        embedder: Literal["local", "local-multilingual", "none"]
        | LocalEmbedderSettings
        | EmbedderSettings
        | Embed
        | None = None,
        extractor: ExtractorSettings | Extract | None = None,
        redact: bool | None = None,
        profile_chars: int | None = None,
        trace_content: bool | None = None,
        approve: Approve | None = None,
        author: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        limit: int | None = None,
        time_zone: str | None = None,
        retain_days: int | None = None,
        model_output: Literal["text", "json"] | None = None,
        max_memories: int | None = None,
        max_bytes: int | None = None,
        deadline_ms: int | None = None,
        api_key: str | Absent = ABSENT,
        base_url: str | None = None,
        timeout_ms: int | None = None,
        headers: Mapping[str, str] | None = None,
        ca_file: str | PathLike[str] | None = None,
        audience: str | None = None,
        private: bool | None = None,
        verbatim_ids: bool | None = None,
        level: Literal["low", "medium", "high", "extra-high"] | None = None,
        max_tokens: int | None = None,
    ) -> None:
        """Checks the options. Nothing is opened until the first call.

        Args:
            room_approval: Tool calls that write to a room need approval. Default: `True`.
            domain: The pin: whose memory this is. Default: no pin. Leave it out rather than give
                None.
            all_domains: With no pin, lets the model reach private domains too. Default: `False`.
            also_read: Up to 16 further domains that a pinned client's `search` and block cover.
            backend: Where memories live. Never inferred from a key. Default: `local`.
            toolset: Which tools the model sees. Default: `memory`.
            tools: Which of the toolset's tools are offered. In an array, "all" stands for the usual
                ones. Default: `all`.
            descriptions: Tool name to a description of your own, up to 1,024 characters.
            path: The store's file, relative to the working folder at creation. `:memory:` gives the
                client a store of its own that ends with it. Default: `MEMPIN_PATH`, else
                `.mempin/memory.db`.
            url: The database, for `postgres`. It may be libpq's `host=... dbname=...` too. Default:
                `MEMPIN_URL`.
            pool_size: The most connections that a process opens to that `url`. Its clients share
                them. Default: 8.
            account: The owner of the domains. Accounts in one store see nothing of each other,
                outside rooms. A hosted service has none, and refuses it. Default: `default`. Leave
                it out rather than give None.
            vault_key: Seals an own store's secrets. Default: `MEMPIN_VAULT_KEY`. None means none.
            embedder: Lets an own store search by meaning. `"local"` needs no server. Default: the
                local model that the store last used, if it is on this machine.
            extractor: The language model with which an own store turns chats into facts.
            redact: Secrets become `[secret]` in what people and models say, and in what a model is
                given. Default: `True`.
            profile_chars: The most that an own store's profile takes. 0 turns it off. Default:
                1,500.
            trace_content: Puts queries and the text of memories in spans. Default:
                `OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT`, else `False`.
            approve: Decides each call that needs approval, in place of the framework's own step.
                Only true lets it run.
            author: Stored with each write.
            metadata: Stored with each write, and never shown to the model.
            limit: Hits per search, when the call does not say. Default: the tool's own.
            time_zone: The user's time zone: an IANA name such as `Europe/Lisbon`, an offset such as
                `+05:30`, or `system`. Default: UTC.
            retain_days: On an own store, turns expire after this long. Facts and documents stay.
                Default: for ever.
            model_output: `json` gives the model a tool's structured result in place of prose.
                Default: `text`.
            max_memories: Per domain. A backend that cannot count has no default, and refuses it.
                Default: none; 2,000 with the `supermemory` toolset.
            max_bytes: On an own store, the most bytes that a domain's memories may take. Default:
                none.
            deadline_ms: A whole call, with its waits. `import`, `erase` and `reindex` get it anew
                for each batch. Default: 30,000.
            api_key: A hosted service's key. The environment is read at creation, and only if this
                is absent. Default: the service's variable. Leave it out rather than give None.
            base_url: A hosted service's address, read in the same way. Default: the service's
                variable, else its usual address.
            timeout_ms: One HTTP request. Default: 10,000.
            headers: Sent with each request. `Authorization`, `X-Api-Key` and those that frame a
                message are dropped.
            ca_file: The authorities to trust, also for PostgreSQL. Default: the system's bundle.
            audience: On past.dev, the slug of an existing audience, which every write names.
            private: On past.dev, each domain writes to an audience of its own. Default: `True`.
            verbatim_ids: On past.dev, a `ref` is the id as it is. Default: `False`.
            level: On past.dev, a search's budget. Default: the service's.
            max_tokens: That budget as a number. Give this or `level`, not both. Default: the
                service's.
        """
        options = arguments(locals())
        # Error trackers record each frame's variables, so no frame that is raised holds a secret.
        del url, vault_key, embedder, extractor, api_key, base_url, headers
        try:
            self._client = Client(options)
        except MempinError as error:
            raise error.with_traceback(None) from None
        finally:
            del options
