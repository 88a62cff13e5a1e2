"""Runs a Python mod in the sandbox. `PythonProgram` does the work, inside the guest."""

import dataclasses
import json
from collections.abc import Callable, Hashable
from types import SimpleNamespace
from typing import Any, Final

from modhost.bridge.runtime import Code, Dumped, Functions, Runtime
from modhost.core.budgets.supervisor import Supervisor
from modhost.core.errors import ModError
from modhost.core.exposure.expose import WAITING_METHODS
from modhost.core.faults.fault import calling_line
from modhost.core.ownership.owner import Owner
from modhost.core.state.dump import Dump, Node, to_json
from modhost.core.state.randomness import Xoshiro256, state_from_hex, state_to_hex
from modhost.core.state.referents import GameObjects, Referents
from modhost.core.state.value_codec import ValueCodec
from modhost.core.state.values import ModValues
from modhost.events.subsystem import Subsystem
from modhost.python.top_level import callbacks_of
from modhost.sandbox.budget import SandboxBudget
from modhost.sandbox.classes import importable, imported, is_offered
from modhost.sandbox.engine import Guest
from modhost.sandbox.references import GuestFunction, GuestObject, GuestService
from modhost.sandbox.state import GuestState, SandboxCodec, SandboxDefinitions
from modhost.sandbox.storage import StorageLink
from modhost.sandbox.vm import SandboxVM


class SandboxRuntime(Runtime):
    """The `Runtime` of a sandboxed Python mod."""

    first_index = 0

    def __init__(
        self,
        guest: Guest,
        code: Code,
        owner: Owner,
        values: ModValues,
        random: Xoshiro256,
        supervisor: Supervisor,
        on_stop: Callable[[Exception], None],
    ) -> None:
        self._vm: Final = SandboxVM(guest, code, SandboxBudget(owner, supervisor, on_stop))
        self.definitions: SandboxDefinitions = SandboxDefinitions(code, values.functions)
        self.definitions.vm = self._vm
        self._state: Final = GuestState(self._vm, self.definitions)
        self._code, self._owner, self._random = code, owner, random
        self._loaded = Referents(GameObjects())
        """What the last load's nodes refer to."""
        self._has_data = False
        self._mod: Any = None
        owner.faults.calling_line = self._calling_line

    # Running

    def prepare(self, mod: Any) -> None:
        code, vm, self._mod = self._code, self._vm, mod
        vm.reads.update(
            read_file=self._read_file,
            has_module=lambda name: is_offered(name, mod.game),
            imported=lambda module, name: imported(module, name, mod.game),
            importable=lambda module: importable(module, mod.game),
            started=vm.note_stack_base,
        )
        vm.actions.update(
            new_service=self._new_service,
            add_subsystem=self._add_subsystem,
            use_persistent=lambda: mod.persistent and None,  # Reading it has the host watch it.
        )
        sources = json.dumps({name: data.decode("latin-1") for name, data in code.sources.items()})
        limits = dataclasses.asdict(self._owner.limits)
        details = self._owner.id, code.entry, code.package, limits, WAITING_METHODS
        vm.work("start", *details, text=sources)
        vm.work("take_mod", mod)

    def run(self) -> object:
        functions = self._vm.ask(dict[str, GuestFunction], "run")
        return SimpleNamespace(**functions or {})

    def close(self) -> None:
        self._owner.faults.calling_line = calling_line
        self._loaded, self._mod = Referents(GameObjects()), None
        self._vm.close()

    def _calling_line(self) -> str:
        is_running = self._vm.budget.call is not None
        return self._vm.locate((is_running and self._vm.try_work(str, "calling_line")) or "")

    def _read_file(self, name: str, start: int, size: int) -> bytes:
        files = self._owner.files or self._code.files
        return files.read(files.find(name).name + "/" * name.endswith("/"))[start : start + size]

    def _new_service(self, instance: GuestObject) -> int:
        if type(instance) is not GuestObject:
            raise ModError("a service is an instance of a Service subclass.")
        return self._vm.values.handles.number_of(GuestService(instance))

    def _add_subsystem(self, instance: GuestObject, is_client: bool) -> Any:
        methods = {name: each for name, each in instance.methods().items() if name[:2] != "__"}
        members = methods | {"client": bool(is_client)}
        return self._mod.add(type("Subsystem", (Subsystem,), members)())

    # Saving its values

    def revision(self, functions: Functions) -> Hashable:
        if self._has_data and not self._vm.is_broken:
            self._vm.sweep()  # So that data goes with the objects that the game has dropped.
        expected = tuple[int, str, bool]
        if (found := self._vm.try_work(expected, "revision", text=self._listed(functions))) is None:
            return object()
        revision, state, self._has_data = found
        if len(state) == 64 and not state.strip("0123456789abcdef") and state.strip("0"):
            self._random.setstate(state_from_hex(state))
        return int(revision)

    def dump(self, referents: Referents, functions: Functions) -> Dumped:
        with self._state.using(referents):
            text = self._vm.work("dump", text=self._listed(functions))
        roots = self._state.checked_roots(text, referents)
        return Dumped(roots, set(self._vm.try_work(list[str], "unregistered") or ()))

    def load(self, dump: Dump, referents: Referents) -> None:
        referents.objects[:] = map(referents.game_objects.resolve, dump.references)
        self._loaded = referents
        if not self._vm.is_broken:
            with self._state.using(referents):
                random = state_to_hex(self._random.getstate())
                self._vm.work("load", random, text=dump.text.decode())

    def finish_load(self, *, put_back: bool = False) -> None:
        self._vm.try_work(None, "finish_load", put_back)
        if not put_back:
            self._loaded = Referents(GameObjects())

    def live_storage(self, new_referents: Callable[[], Referents]) -> dict[Any, Any] | None:
        try:
            return StorageLink(self._state, new_referents).read()
        except ModError:  # Its last dump stands.
            return None

    def value_codec(self, function: Callable[..., Any], game_objects: GameObjects) -> ValueCodec:
        if isinstance(function, GuestFunction) and function.vm is self._vm:
            return SandboxCodec(function, game_objects, self._state)
        return ValueCodec(function, game_objects, {})

    def load_persistent(self, dump: Dump) -> None:
        self._vm.work("load_persistent", text=dump.text.decode())

    def dump_persistent(self) -> dict[str, Node] | None:
        if self._vm.is_broken or not (text := self._vm.work("dump_persistent")):
            return None
        objects = [None] * text.count('"object"')  # `PlainTable` refuses the keys that have one.
        return self._state.checked_roots(text, Referents(GameObjects(), objects=objects))

    def _listed(self, functions: Functions) -> str:
        """Return each call's id and the number of its function, which is 0 for another mod's."""
        number_of = self._vm.references.number_of
        return json.dumps([(id, number_of(each) or 0) for id, each in functions.items()])

    # Saving the functions of its timers and keeps

    def note_started(self) -> None:
        numbers = map(self._vm.references.number_of, callbacks_of(self._owner))
        self._vm.try_work(None, "note_started", text=json.dumps([*filter(None, numbers)]))

    def top_level_names(self) -> dict[str, str]:
        return self._vm.try_work(dict[str, str], "top_level_names") or {}

    def top_level_reads(self, function: Callable[..., Any]) -> dict[str, str]:
        if self._vm.references.number_of(function) is None:
            return {}
        return self._vm.try_work(dict[str, str], "top_level_reads", function) or {}

    def prepare_functions(
        self, roots: dict[str, Node] | None, referents: Referents, *, is_edited: bool
    ) -> None:
        self._loaded = referents
        self._vm.try_work(None, "prepare_functions", is_edited, text=to_json(roots).decode())

    def load_function(self, id: int, old: Callable[..., Any] | None) -> Callable[..., Any]:
        old = None if self._vm.references.number_of(old) is None else old
        with self._state.using(self._loaded):
            function = self._vm.ask(GuestFunction, "load_function", id, old)
        if function is None:
            raise ModError("the mod was stopped.")
        return function  # type: ignore[no-any-return]
