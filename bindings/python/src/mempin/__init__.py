"""Long-term memory for AI agents."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

from . import _errors, _results
from ._errors import *  # noqa: F403
from ._memory import AsyncMemory, Memory
from ._native import lib as _lib
from ._options import EmbedderSettings, ExtractorSettings, LocalEmbedderSettings
from ._recalled import Recalled
from ._result import ApprovalRequest, Result, Tool, ToolResult
from ._results import *  # noqa: F403

__all__ = [
    "ApprovalRequest",
    "AsyncMemory",
    "EmbedderSettings",
    "ExtractorSettings",
    "LocalEmbedderSettings",
    "Memory",
    "Recalled",
    "Result",
    "Tool",
    "ToolResult",
]
__all__ += _errors.__all__
__all__ += _results.__all__
__version__: str = _lib.mempin_version()

_ADAPTERS = (
    "adk",
    "anthropic",
    "langchain",
    "langgraph",
    "llama_index",
    "openai_agents",
    "pydantic_ai",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Each adapter imports its framework, so it is loaded when first named."""
        if name in _ADAPTERS:
            return _import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
