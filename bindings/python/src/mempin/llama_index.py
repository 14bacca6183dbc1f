"""Memory for LlamaIndex: an agent's or chat engine's `memory`, and tools."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from ._errors import InvalidInputError
from ._frameworks import AnyMemory, CoreTool, is_pinned, needs_extra, sync_view, tools_of
from ._recall import Changes, Chat, Recall, RecallOptions
from ._result import ToolResult
from ._values import ABSENT, Domain

with needs_extra("llama-index"):
    from llama_index.core.base.llms.types import (
        ChatMessage,
        TextBlock,
        ThinkingBlock,
        ToolCallBlock,
    )
    from llama_index.core.llms import LLM
    from llama_index.core.memory.types import BaseChatStoreMemory, BaseMemory
    from llama_index.core.tools import BaseTool, FunctionTool, ToolMetadata, ToolOutput
    from pydantic import PrivateAttr

if TYPE_CHECKING:
    from typing_extensions import Unpack


__all__ = ["MempinMemory", "tools"]

# The argument in which an agent hands a tool its run, over any that the model sent.
_RUN = "mempin_run"


def tools(memory: AnyMemory) -> list[BaseTool | Callable[..., Any]]:
    """For an agent's `tools`. With no pin, a call keeps to the domain of its run's memory."""
    domain = ABSENT if is_pinned(memory) else lambda chat: chat._domain
    return [_Tool(tool) for tool in tools_of(memory, domain)]


class MempinMemory(BaseMemory):
    """For `agent.run(memory=...)`. One chat's `history`, with the profile and the recall blocks.

    It is no memory block, since a block hears only of the messages that overflow a long chat, and
    its text moves with each request.
    """

    _history: BaseMemory = PrivateAttr()
    _recaller: Recall = PrivateAttr()
    _domain: Domain = PrivateAttr()
    _captures: bool = PrivateAttr()
    _llm: Any = PrivateAttr()
    _was_read: bool = PrivateAttr(False)
    """Since the history last changed."""

    def __init__(
        self,
        memory: AnyMemory,
        history: BaseMemory | None = None,
        *,
        capture: bool = True,
        learn: bool = False,
        llm: LLM | None = None,
        **options: Unpack[RecallOptions],
    ) -> None:
        super().__init__()
        domain = options.get("domain", ABSENT)
        if callable(domain) or callable(options.get("thread")):
            message = "this memory is one chat's, so its `domain` and `thread` are names"
            raise InvalidInputError("invalid_option", message)
        if not isinstance(history, BaseMemory | None):
            raise InvalidInputError("invalid_argument", "`history` must be a LlamaIndex memory")
        self._recaller = Recall(memory, options, RecallOptions, learn)
        if learn and llm is None:
            _check_extractor(memory, domain)
        self._history = history or _WholeHistory()
        self._domain = sync_view(memory)._client.ask("client").get("domain", domain)
        self._captures, self._llm = capture or learn, llm

    @classmethod
    def class_name(cls) -> str:
        return "MempinMemory"

    @classmethod
    def from_defaults(cls, **kwargs: Any) -> MempinMemory:
        return cls(**kwargs)

    def to_dict(self, **kwargs: Any) -> NoReturn:
        """A workflow's context is then saved without it, as with LlamaIndex's own `Memory`."""
        raise TypeError("cannot save a MempinMemory; give each run its `memory`")

    def __deepcopy__(self, memo: object = None) -> MempinMemory:
        return self

    def get(self, input: str | None = None, **kwargs: Any) -> list[ChatMessage]:
        messages = self._history.get(input, **kwargs)
        chat, is_ahead = self._chat_to_read(messages, input)
        return _changed(messages, self._recaller.changes(chat), is_ahead)

    async def aget(self, input: str | None = None, **kwargs: Any) -> list[ChatMessage]:
        messages = await self._history.aget(input, **kwargs)
        chat, is_ahead = self._chat_to_read(messages, input)
        return _changed(messages, await self._recaller.achanges(chat), is_ahead)

    def put(self, message: ChatMessage) -> None:
        self.put_messages([message])

    async def aput(self, message: ChatMessage) -> None:
        await self.aput_messages([message])

    def put_messages(self, messages: list[ChatMessage]) -> None:
        self._was_read = False
        self._history.put_messages(messages)
        if self._captures and messages and _is_answer(messages[-1]):
            chat = self._chat_of(self.get_all())
            self._recaller.capture(chat, _text_of(messages[-1]))
            self._recaller.learn(chat, lambda asked: self._llm.chat(_asking(asked)).message.content)

    async def aput_messages(self, messages: list[ChatMessage]) -> None:
        async def extract(asked: dict[str, Any]) -> object:
            return (await self._llm.achat(_asking(asked))).message.content

        self._was_read = False
        await self._history.aput_messages(messages)
        if self._captures and messages and _is_answer(messages[-1]):
            chat = self._chat_of(await self.aget_all())
            await self._recaller.acapture(chat, _text_of(messages[-1]))
            await self._recaller.alearn(chat, extract)

    def get_all(self) -> list[ChatMessage]:
        return self._history.get_all()

    async def aget_all(self) -> list[ChatMessage]:
        return await self._history.aget_all()

    def set(self, messages: list[ChatMessage]) -> None:
        self._was_read = False
        self._history.set(messages)

    async def aset(self, messages: list[ChatMessage]) -> None:
        self._was_read = False
        await self._history.aset(messages)

    def reset(self) -> None:
        """Empties the history. Its turns stay in memory until `forget(thread=...)`."""
        self._history.reset()

    async def areset(self) -> None:
        await self._history.areset()

    def _chat_of(self, messages: Sequence[ChatMessage]) -> Chat:
        chat = Chat(getattr(self._history, "session_id", None))
        for place, message in enumerate(messages):
            if message.role == "user":
                chat.add(place, "user", _text_of(message))
            elif message.role == "assistant":
                chat.add(place, "assistant" if _is_answer(message) else "tool", _text_of(message))
        return chat

    def _chat_to_read(self, messages: list[ChatMessage], input: str | None) -> tuple[Chat, bool]:
        """Also gives whether `input` is ahead of the history, as a retrieving chat engine's is."""
        chat = self._chat_of(messages)
        last = next((turn for turn in reversed(chat.turns) if turn["role"] != "tool"), None)
        waiting = last["text"] if last and last["role"] == "user" else None
        if input is not None and (waiting is None or input not in waiting):
            chat.add(len(messages), "user", input)
            return chat, True
        if waiting is not None and self._was_read:
            # An agent keeps its calls to itself until it has answered, so this stands for them.
            chat.add(len(messages), "tool", "")
        self._was_read = True
        return chat, False


class _WholeHistory(BaseChatStoreMemory):
    """LlamaIndex's `Memory` would open a database for each chat, and its buffer drops messages."""

    @classmethod
    def from_defaults(cls, *_: Any, **__: Any) -> _WholeHistory:
        return cls()

    def get(self, input: str | None = None, **_: Any) -> list[ChatMessage]:
        return self.get_all()

    async def aget(self, input: str | None = None, **_: Any) -> list[ChatMessage]:
        return self.get_all()


def _check_extractor(memory: AnyMemory, domain: Domain) -> None:
    """A memory is not told its agent's model, and `Settings.llm` may be another company's."""
    try:
        sync_view(memory)._client.admit("extract", {"domain": domain})
    except InvalidInputError as error:
        message = "`learn` needs the agent's model as `llm`, or the option `extractor`"
        raise InvalidInputError("invalid_option", message) from error


def _asking(asked: dict[str, Any]) -> list[ChatMessage]:
    return [ChatMessage(each["content"], role=each["role"]) for each in asked["messages"]]


def _is_answer(message: ChatMessage) -> bool:
    has_calls = any(isinstance(block, ToolCallBlock) for block in message.blocks)
    is_call = has_calls or message.additional_kwargs.get("tool_calls")
    return message.role == "assistant" and not is_call


def _text_of(message: ChatMessage) -> str:
    """A ReAct agent keeps its thoughts and its tools' results in the message with its answer."""
    text = message.content or ""
    steps, is_answered, _ = text.rpartition("\nAnswer: ")
    if message.role == "assistant" and text.startswith("Thought: ") and is_answered:
        # A tool's result may hold that label, and so may the answer itself.
        return text[steps.rfind("\nThought: ") + 1 :].partition("\nAnswer: ")[2]
    return text


def _changed(messages: list[ChatMessage], changes: Changes, is_ahead: bool) -> list[ChatMessage]:
    """The profile opens the user's first message, since the system message is the agent's.

    A second one is refused by some servers, and a ReAct agent drops one that comes first. An engine
    that reads ahead adds the new message itself, so there all that memory adds stands apart, in a
    message before the user's.
    """
    changed = []
    profile = changes.profile
    for place, message in enumerate([*messages, ChatMessage()] if is_ahead else messages):
        # Copies, since an agent writes its state into the last one.
        blocks = [block.model_copy() for block in message.blocks]
        if place < changes.reasoning_from:
            blocks = [block for block in blocks if not isinstance(block, ThinkingBlock)]
        if message.role == "user":
            opening, recalled = _blocks_of(profile), _blocks_of(changes.blocks.get(place))
            profile = ""
            if not is_ahead:
                blocks = [*opening, *blocks, *recalled]
            elif opening or recalled:
                changed.append(ChatMessage(role="user", blocks=[*opening, *recalled]))
        if place < len(messages):
            changed.append(message.model_copy(update={"blocks": blocks}))
    return changed


def _blocks_of(text: str | None) -> list[TextBlock]:
    return [TextBlock(text=text)] if text else []


class _Metadata(ToolMetadata):
    def __init__(self, tool: CoreTool) -> None:
        super().__init__(tool.description, tool.name)
        self._schema = tool.schema

    def get_parameters_dict(self) -> dict[str, Any]:
        return dict(self._schema)


class _Tool(FunctionTool):
    """A FunctionTool, since an agent hands its run to no other kind."""

    def __init__(self, tool: CoreTool) -> None:
        super().__init__(self.call, _Metadata(tool), self.acall)
        self._tool, self.requires_context, self.ctx_param_name = tool, True, _RUN

    def call(self, /, *_: Any, **args: Any) -> ToolOutput:
        return self._output(args, self._tool.call(None, args, approved=False))

    async def acall(self, /, *_: Any, **args: Any) -> ToolOutput:
        run = args.pop(_RUN, None)
        chat = run and await run.store.get("memory", default=None)
        return self._output(args, await self._tool.acall(chat, args, approved=False))

    def _output(self, args: dict[str, Any], result: ToolResult) -> ToolOutput:
        return ToolOutput(
            self._tool.name,
            result.text,
            raw_input=args,
            raw_output=result.structured_content,
            is_error=result.is_error,
        )
