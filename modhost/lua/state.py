"""Dumping and loading the values that a Lua mod keeps in its own heap."""

import dataclasses
import json
import re
import struct
from typing import Any, Final

from lupa.lua54 import LuaError

from modhost.bridge.runtime import Dumped, Functions
from modhost.bridge.views import View
from modhost.core.errors import ModError
from modhost.core.limits import Limits
from modhost.core.ownership.calls import is_gone
from modhost.core.state.dump import TAG, Dump, Node, to_json
from modhost.core.state.referents import REMOVED, GameObjects, Referents, lost
from modhost.core.state.value_codec import ValueCodec
from modhost.core.values import codec
from modhost.core.values.converters import to_text
from modhost.lua.bridge.references import LuaFunction
from modhost.lua.bridge.serialization import LuaEncoder
from modhost.lua.definitions import LuaCode, LuaDefinitions
from modhost.lua.vm import LuaVM

_TIMER: Final = struct.Struct("<qq")
_HANDLE: Final = re.compile(rb'"handle","id":(\d{1,16}|null)')
_NODE_DEPTH: Final = 210


class LuaState:
    """The Python end of the scripts in state/. `host_functions` are what those call."""

    vm: LuaVM

    def __init__(self, definitions: LuaDefinitions) -> None:
        self._definitions = definitions
        self._referents: Referents | None = None
        self._error: Exception | None = None
        self._persistent_text = b""

    def host_functions(self) -> dict[str, Any]:
        return {
            "is_gone": lambda number: is_gone(self.vm.marshaller.handles.find(number)),
            "needs_pin": lambda number: self.vm.marshaller.handles.by_number[number].ref is None,
            "describe_object": self._describe,
            "index_of": self._index_of,
            "prototype": self._prototype,
        }

    def dump(self, referents: Referents, functions: Functions) -> Dumped:
        vm = self.vm
        timers = b"".join(
            _TIMER.pack(id, fn.number if vm.references.owns(fn) else 0)  # type: ignore[attr-defined]
            for id, fn in functions.items()
        )
        return self.dump_with("dump", referents, timers)

    def dump_with(self, export: str, referents: Referents, *args: bytes) -> Dumped:
        vm, self._referents = self.vm, referents
        try:
            text, detail = vm.call_unmetered(export, *args)
        finally:
            self._referents, error, self._error = None, self._error, None
        if error is not None:
            raise error
        if text is None:
            raise _failure("mod.storage", detail, vm.owner.limits)
        return Dumped(_roots(text), {"a table with a metatable"} if detail else set())

    def dump_persistent(self) -> dict[str, Node] | None:
        text, detail = self.vm.call_unmetered("dump_persistent")
        if text is None:
            raise _failure("mod.persistent", detail, self.vm.owner.limits)
        before, self._persistent_text = self._persistent_text, text
        return None if text == before else _roots(text)

    def load(self, dump: Dump, referents: Referents, export: str = "load") -> None:
        referents.objects[:] = map(referents.game_objects.resolve, dump.references)
        text, given = dump.text, objects_of(referents)
        for id in set(_HANDLE.findall(text)):
            number = json.loads(id)
            given[f"handle:{number or ''}"] = referents.find_handle(number)
        for name, each in {**referents.named, "removed": REMOVED}.items():
            if b'"%s"' % name.encode() in text:
                given[f"named:{name}"] = each
        self.vm.call_helper("take_referents", given)
        self.send(export, json.loads(text))

    def send(self, export: str, roots: dict[str, Node]) -> None:
        vm = self.vm
        if vm.budget.error is not None:
            return
        limits = vm.owner.limits
        limits = dataclasses.replace(
            limits, value_bytes=8 * limits.save_bytes, value_depth=_NODE_DEPTH
        )
        encoder = LuaEncoder(vm.marshaller.handles, vm.references, limits)
        try:
            vm.call_unmetered(export, encoder.pack([roots]))
        except LuaError:
            raise ModError("its stored data is damaged. Restore another save.") from None
        vm.heap.has_room(0)

    def _describe(self, number: int, is_captured: bool) -> bytes:
        assert self._referents is not None
        self._referents.is_for_captures = is_captured
        target = self.vm.marshaller.handles.find(number)
        try:
            if not isinstance(target, View):
                return to_json(self._referents.describe(target))
            if target.kind == "shared":
                return to_json(lost("another mod's table with methods"))
            try:
                return codec.dumps(target.as_value(), default=self._referents.describe)
            except (ModError, TypeError, ValueError):
                return to_json(lost("a view that cannot be copied"))
        except Exception as error:  # From the game's `key_of`. Inside Lua it would stop the mod.
            self._error = error
            return to_json({TAG: "lost"})

    def _index_of(self, file: bytes, dumped: bytes) -> int | None:
        found = self._definitions.of(LuaCode(to_text(file), dumped))
        return None if found is None else found.index

    def _prototype(self, file: bytes, index: int) -> bytes | None:
        found = self._definitions.in_file(to_text(file))[index : index + 1]
        return found[0].body if found and self.vm.heap.has_room(len(found[0].body)) else None


def objects_of(referents: Referents) -> dict[str, Any]:
    return {f"object:{number}": each for number, each in enumerate(referents.objects)}


class LuaValueCodec(ValueCodec):
    """The codec of one of a Lua mod's functions, whose value never leaves Lua as a copy."""

    def __init__(self, function: LuaFunction, game_objects: GameObjects, state: LuaState) -> None:
        holding = state.vm.call_helper("holding", function) or function
        holding.where = function.where
        super().__init__(holding, game_objects, {})
        self._state = state

    def dump(self, result: Any) -> Dump:
        referents = Referents(self.game_objects)
        roots = self._state.dump_with("dump_held", referents).roots
        value = roots["storage"].get("value")
        return Dump.of({"value": value, "shared": roots["shared"]}, referents.references())

    def load(self, dump: Dump) -> Any:
        self._state.load(dump, Referents(self.game_objects), "load_held")
        return True


def _roots(text: bytes) -> dict[str, Node]:
    roots: dict[str, Node] = json.loads(text.decode(errors="surrogateescape"))
    return roots


def _failure(name: str, cause: bytes, limits: Limits) -> ModError:
    if cause == b"type":
        return ModError(f"{name} must stay a table.")
    if cause == b"late":
        return limits.exceeded("lifecycle_seconds", f"{name} takes too long to read")
    if cause == b"large":
        return limits.exceeded("save_bytes", f"{name} is too large to save")
    return ModError(f"{name} cannot be read: {to_text(cause)}.")
