"""The rest of a Lua call that has to wait."""

from __future__ import annotations

from collections.abc import Awaitable, Generator
from typing import TYPE_CHECKING, Any

from modhost.core.errors import ModError

if TYPE_CHECKING:
    from modhost.lua.bridge.references import LuaFunction


class Suspended:
    """Awaits what the Lua coroutine asked for and resumes it, until it is done."""

    def __init__(self, function: LuaFunction, number: int, pending: Awaitable[Any]) -> None:
        self._function = function
        self._number: int | None = number
        self._pending = pending

    def __await__(self) -> Generator[Any, Any, Any]:
        return self._finish().__await__()

    def close(self) -> None:
        """Gives up a call that was never awaited."""
        try:
            self._give_up()
        except ModError as error:
            self._function.owner.report(error, hook="__close")

    def _give_up(self) -> None:
        """Closes the call's to-be-closed variables."""
        number, self._number = self._number, None
        if number is not None:
            if close := getattr(self._pending, "close", None):
                close()
            self._function.runtime.cancel(self._function, number)

    async def _finish(self) -> Any:
        runtime = self._function.runtime
        try:
            while True:
                try:
                    reply = runtime.bridge.reply(await self._pending)
                except Exception as error:
                    reply = runtime.bridge.refusal(error)
                number, self._number = self._number, None
                result = runtime.resume(self._function, number, reply)
                if not isinstance(result, Suspended):
                    return result
                self._number, self._pending = result._number, result._pending
        finally:
            self._give_up()
