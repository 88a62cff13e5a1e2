"""A Lua mod as a debugger sees it. The scripts in debugger/ are the other end."""

from __future__ import annotations

import functools
import itertools
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any, Final
from weakref import WeakValueDictionary

from modhost.bridge.debugging import (
    Coroutine,
    Debuggee,
    Frame,
    LineReport,
    Listener,
    TracePlan,
    Variable,
)
from modhost.bridge.runtime import Code
from modhost.bridge.suspended import waiting_callers
from modhost.core.budgets.stacks import frames_from
from modhost.core.errors import ModError
from modhost.core.ownership.owner import acting_as
from modhost.core.values.converters import to_bytes, to_text
from modhost.lua.bridge.entry import vm_entered_by
from modhost.lua.bridge.flags import CallFlags
from modhost.lua.bridge.references import LuaFunction
from modhost.lua.definitions import LuaDefinitions, lines_with_code
from modhost.lua.interpreter import host_scripts
from modhost.lua.vm import LuaVM

_ENTRANCES: Final = ("call", "call_with_record", "resume")
_TYPED_PLACE: Final = re.compile(r"^(?:debugger:\d+: )+")

_by_vm: Final[WeakValueDictionary[int, LuaDebuggee]] = WeakValueDictionary()


class LuaDebuggee(Debuggee):
    """The `Debuggee` of a Lua mod. It has a line hook only while its plan needs one."""

    def __init__(
        self, vm: LuaVM, code: Code, definitions: LuaDefinitions, listener: Listener
    ) -> None:
        self._vm, self._definitions, self._listener = vm, definitions, listener
        self._plan = self._applied = TracePlan()
        self._lines = functools.cache(functools.partial(lines_with_code, code))
        # The host adds a line to the end of a file, which no step should come to.
        self._last_lines = {name: code.text(name).count("\n") + 1 for name in code.sources}
        functions = {b"reached": self._reached, b"failed": self._failed}
        with vm.heap.unlimited():
            scripts = vm.heap.new_table(host_scripts("debugger"))
            tracer = vm.exports["extend"](scripts, vm.heap.new_table(functions), b"tracer")
            vm.exports.update({f"debug_{to_text(name)}": each for name, each in tracer.items()})
        vm.budget.poll = self.apply
        _by_vm[id(vm)] = self

    @property
    def is_closed(self) -> bool:
        return not self._vm.exports

    def lines_with_code(self, file: str) -> Sequence[int]:
        return self._lines(file)

    def follow(self, plan: TracePlan) -> None:
        self._plan = plan
        for name in _ENTRANCES:  # Only the next call pays for this, and the others nothing.
            setattr(self._vm, f"lua_{name}", functools.partial(self._enter, name))

    def apply(self) -> None:
        vm = self._vm
        if self._plan is self._applied or self.is_closed:
            return
        self._open_entrances()
        plan = self._applied = self._plan
        lines = "".join(f"{n} {file}\0" for file, each in plan.lines.items() for n in each)
        wishes = plan.from_count, plan.counts_lines, plan.faults, plan.is_held
        self._call("follow", to_bytes(lines), *wishes)
        if vm.budget.is_exempt and vm.budget.call is not None:
            vm.budget.instructions = 0
        vm.budget.exempt(is_exempt=plan.is_exempt)

    def stack(self) -> list[Coroutine]:
        entries: dict[LuaDebuggee, Iterator[list[Coroutine]]] = {}
        found: list[Coroutine] = []
        for inner, frame in itertools.pairwise(frames_from(sys._getframe())):
            if debuggee := _by_vm.get(id(vm_entered_by(frame, inner))):
                if debuggee not in entries:
                    entries[debuggee] = iter(debuggee._entries())
                found += next(entries[debuggee], ())
        for waiting in waiting_callers():
            if debuggee := _by_vm.get(id(getattr(waiting, "vm", None))):
                found += debuggee._entries(waiting.number)[0]  # type: ignore[attr-defined]
        return found

    def scopes(self, frame: int) -> list[Variable]:
        return self._ask("scopes", frame)

    def variables(self, contents: int) -> list[Variable]:
        return self._ask("variables", contents)

    def evaluate(self, frame: int, code: str) -> Variable:
        return self._ask("evaluate", frame, code)[0]

    def assign(self, contents: int, name: str, code: str) -> Variable:
        return self._ask("assign", contents, name, code)[0]

    def mark(self, frame: int) -> int:
        return int(self._call("mark", frame))

    def state_of(self, mark: int) -> str:
        return to_text(self._call("state_of", mark) or b"over")

    def forget(self, *, frames: bool, marks: bool) -> None:
        self._call("forget", frames, marks)

    def _open_entrances(self) -> None:
        for name in _ENTRANCES:
            setattr(self._vm, f"lua_{name}", self._vm.exports[name])

    def _enter(self, name: str, *args: Any) -> Any:
        self._open_entrances()
        self.apply()
        return self._vm.exports[name](*args)

    def _reached(self, source: bytes, line: int, lines_run: int, mark: int) -> None:
        file = to_text(source[1:])
        is_in_file = source.startswith(b"@") and line <= self._last_lines.get(file, 0)
        if is_in_file and self._vm.budget.error is None:
            self._listener(self, LineReport(file, line, lines_run, mark))

    def _failed(self, error: bytes, lines_run: int) -> None:
        text = self._vm.source_map.error(error, b"", "").message
        self._listener(self, LineReport("", 0, lines_run, error=text))

    def _entries(self, *waiting: int) -> list[list[Coroutine]]:
        with self._vm.heap.unlimited():
            entries = self._vm.exports["debug_stack"](*waiting).values()
            return [[*map(self._coroutine, each.values())] for each in entries]

    def _coroutine(self, table: Any) -> Coroutine:
        frames = []
        for index in range(1, len(table) + 1):
            number, file, line, name, defined_at = table[index].values()
            if (file := to_text(file)) in self._last_lines:
                name = name.decode(errors="replace") or self._name_of(file, defined_at)
                frames.append(Frame(number, file, line, name))
        return Coroutine(self, frames, table[b"catches"], table[b"has_caller"])

    def _name_of(self, file: str, line: int) -> str:
        """Name a function that the host has called, for which Lua has no name."""
        labels = (each.label for each in self._definitions.in_file(file) if each.line == line)
        return next(labels, "") or "function"

    def _call(self, name: str, *args: Any) -> Any:
        return self._vm.call_unmetered(f"debug_{name}", *args)

    def _ask(self, name: str, *args: Any) -> list[Variable]:
        """Call a function that may run the mod's code or the game's, with one call's budget."""
        vm = self._vm
        if vm.budget.error is None:
            function: LuaFunction = vm.helper(f"debug_{name}")
            vm.budget.instructions = 0
            try:
                with acting_as(vm.owner):
                    rows = vm.call(function, CallFlags.RETURNS, args)
            except ModError as error:
                raise ModError(_TYPED_PLACE.sub("", error.message)) from None
        if vm.budget.error is not None:
            raise ModError(f"{vm.owner.id} is {vm.budget.error}")
        text = (rows if isinstance(rows, bytes) else to_bytes(rows)).decode(errors="replace")
        parts = iter(text.split("\0"))
        return [Variable(a, b, c, int(d)) for a, b, c, d in zip(*[parts] * 4, strict=False)]
