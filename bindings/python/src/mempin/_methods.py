"""Decorators that make one definition a blocking method of Memory and an async one of AsyncMemory.

Each class gets a real function, so `inspect`, `help` and `mock.create_autospec` see what it is.
Type checkers learn the same from the overloads of `__get__`.
"""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from . import _blocking
from ._client import Plan
from ._error import MempinError
from ._result import Paged

if TYPE_CHECKING:
    from ._memory import AsyncMemory, Memory

P = ParamSpec("P")
T = TypeVar("T")
Pages = Callable[[str | None], Plan[Paged[T]]]
"""Gives the page at a cursor, or the first for None."""


async def _await(plan: Plan[T]) -> T:
    from ._awaiting import run  # asyncio takes longer to import than all of mempin.

    return await run(plan)


class operation(Generic[P, T]):
    """For a method that gives a plan."""

    def __init__(self, define: Callable[Concatenate[Any, P], Plan[T]]) -> None:
        @wraps(define)
        def blocking(*args: Any, **kwargs: Any) -> T:
            return _blocking.run(define(*args, **kwargs))

        @wraps(define)
        async def awaiting(*args: Any, **kwargs: Any) -> T:
            return await _await(define(*args, **kwargs))

        self.blocking, self.awaiting = blocking, awaiting

    if TYPE_CHECKING:

        @overload
        def __get__(self, memory: Memory, owner: type) -> Callable[P, T]: ...
        @overload
        def __get__(
            self, memory: AsyncMemory, owner: type
        ) -> Callable[P, Coroutine[Any, Any, T]]: ...
        @overload
        def __get__(self, memory: None, owner: type) -> Callable[..., Any]: ...
        def __get__(self, memory: object, owner: type) -> Any: ...


class operation_with_secret(operation[P, T]):
    """Error trackers record each frame's variables, so none that is raised holds an argument."""

    def __init__(self, define: Callable[Concatenate[Any, P], Plan[T]]) -> None:
        @wraps(define)
        def blocking(*args: Any, **kwargs: Any) -> T:
            try:
                return _blocking.run(define(*args, **kwargs))
            except MempinError as error:
                raise error.with_traceback(None) from None
            finally:
                del args, kwargs

        @wraps(define)
        async def awaiting(*args: Any, **kwargs: Any) -> T:
            try:
                return await _await(define(*args, **kwargs))
            except MempinError as error:
                raise error.with_traceback(None) from None
            finally:
                del args, kwargs

        self.blocking, self.awaiting = blocking, awaiting


class iteration(Generic[P, T]):
    """For a method that gives pages. The next is fetched when the last has been used."""

    def __init__(self, define: Callable[Concatenate[Any, P], Pages[T]]) -> None:
        @wraps(define)
        def blocking(*args: Any, **kwargs: Any) -> Iterator[T]:
            page_at = define(*args, **kwargs)
            yield from (page := _blocking.run(page_at(None)))
            while page.next_cursor:
                yield from (page := _blocking.run(page_at(page.next_cursor)))

        @wraps(define)
        async def awaiting(*args: Any, **kwargs: Any) -> AsyncIterator[T]:
            page_at, cursor = define(*args, **kwargs), None
            while True:
                page = await _await(page_at(cursor))
                for item in page:
                    yield item
                if not (cursor := page.next_cursor):
                    return

        self.blocking, self.awaiting = blocking, awaiting

    if TYPE_CHECKING:

        @overload
        def __get__(self, memory: Memory, owner: type) -> Callable[P, Iterator[T]]: ...
        @overload
        def __get__(self, memory: AsyncMemory, owner: type) -> Callable[P, AsyncIterator[T]]: ...
        @overload
        def __get__(self, memory: None, owner: type) -> Callable[..., Any]: ...
        def __get__(self, memory: object, owner: type) -> Any: ...


def install(definitions: type, blocking: type, awaiting: type) -> None:
    for name, member in vars(definitions).items():
        if isinstance(member, operation | iteration):
            setattr(blocking, name, member.blocking)
            setattr(awaiting, name, member.awaiting)
