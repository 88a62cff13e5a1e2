"""The rest of a Lua call that has to wait."""

from collections.abc import Generator
from typing import Any

from modhost.core.errors import ModError
from modhost.lua.bridge.marshalling import Marshaller
from modhost.lua.bridge.references import LuaFunction


class SuspendedCall:
    """Awaits what a Lua coroutine has just yielded for and resumes it, until it finishes."""

    def __init__(self, marshaller: Marshaller, function: LuaFunction, number: int) -> None:
        assert marshaller.pending is not None
        self._marshaller = marshaller
        self._function = function
        self._number: int | None = number
        self._pending, marshaller.pending = marshaller.pending, None

    def __await__(self) -> Generator[Any, Any, Any]:
        return self._finish().__await__()

    @property
    def where(self) -> str:
        """`file:line` at which it is waiting, or ""."""
        return "" if self._number is None else self._function.vm.waiting_line(self._number)

    def close(self) -> None:
        """Cancel a call that was never awaited."""
        try:
            self._cancel()
        except ModError as error:
            self._function.owner.report(error, hook="__close")

    def _cancel(self) -> None:
        """Close the call's to-be-closed variables, and raise their error as `finally` would."""
        number, self._number = self._number, None
        if number is not None:
            if close := getattr(self._pending, "close", None):
                close()
            self._function.vm.cancel(self._function, number)

    async def _finish(self) -> Any:
        try:
            while True:
                try:
                    reply = self._marshaller.encode_result(await self._pending)
                except Exception as error:
                    reply = self._marshaller.encode_error(error)
                number, self._number = self._number, None
                result = self._function.vm.resume(self._function, number, reply)
                if not isinstance(result, SuspendedCall):
                    return result
                self._number, self._pending = result._number, result._pending
        finally:
            self._cancel()
