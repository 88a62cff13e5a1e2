"""Dumps from a sandboxed mod. Its guest makes them, so they are checked as a stranger's save is."""

import contextlib
import json
from collections.abc import Hashable, Iterator, Mapping
from typing import Any, Final

from modhost.bridge.runtime import Code
from modhost.core.errors import ModError
from modhost.core.exposure.foreign import OwnedFunction
from modhost.core.state.checking import check_mod_values
from modhost.core.state.definitions import SourceFunction
from modhost.core.state.dump import TAG, Dump, Node, Reference, tagged_nodes, to_json
from modhost.core.state.loader import load_value
from modhost.core.state.referents import GameObjects, Referents
from modhost.core.state.value_codec import ValueCodec
from modhost.python.definitions import PythonDefinitions
from modhost.sandbox.references import GuestCode, GuestFunction
from modhost.sandbox.vm import SandboxVM

_ROOTS: Final = frozenset({"storage", "data", "functions", "shared"})


class SandboxDefinitions(PythonDefinitions):
    """The host reads the same source, and the guest says which of its functions a code is."""

    vm: SandboxVM

    def __init__(self, code: Code, names: Mapping[str, Any]) -> None:
        super().__init__(code, names)
        self._by_number: Final[dict[int, SourceFunction | None]] = {}

    def of(self, code: Hashable) -> SourceFunction | None:
        if not isinstance(code, GuestCode) or code.guest != id(self.vm):
            return None
        if code.number not in self._by_number:
            place = self.vm.try_work(tuple[str, int] | None, "definition", code.number)
            self._by_number[code.number] = place and self.find(*place)
        return self._by_number[code.number]

    def find(self, file: str, index: int) -> SourceFunction | None:
        found = self.in_file(file)
        return found[index] if 0 <= index < len(found) and found[index].body else None


class GuestState:
    """Serves a guest's requests about game objects during a dump or a load, and checks dumps."""

    def __init__(self, vm: SandboxVM, definitions: SandboxDefinitions) -> None:
        self.vm: Final = vm
        self._definitions: Final = definitions
        self._referents = Referents(GameObjects())
        vm.reads.update(describe=self._describe, resolve=self._resolve, key_of=self._key_of)

    @contextlib.contextmanager
    def using(self, referents: Referents) -> Iterator[None]:
        outer, self._referents = self._referents, referents
        try:
            yield
        finally:
            self._referents = outer

    def checked_roots(self, text: str, referents: Referents) -> dict[str, Node]:
        """Return the roots of a mod's values, unless a save that had them could not be loaded."""
        with refusing_malformed():
            roots = json.loads(text)
            if not roots.keys() <= _ROOTS:
                raise ValueError("it has unknown parts")
            check_mod_values(Dump.of(roots, _placeholders(referents)))
            if '"function"' in text:
                for _, node in tagged_nodes([*roots.values()], roots.get("shared", [])):
                    is_function = node[TAG] == "function"
                    if is_function and not self._definitions.find(node["file"], node["index"]):
                        raise ValueError("it names a function that the source does not have")
        return roots  # type: ignore[no-any-return]

    def _describe(self, target: Any, is_for_captures: bool) -> str:
        """`target` is a handle, whose object may be gone, or a record."""
        self._referents.is_for_captures = bool(is_for_captures)
        return to_json(self._referents.describe(self._find(target))).decode()

    def _resolve(self, node: Node) -> Any:
        return self._referents.resolve(node)

    def _key_of(self, target: Any) -> str | None:
        found = self._find(target)
        key = None if found is None else self._referents.game_objects.key_of(found)
        return None if key is None else repr(key)

    def _find(self, target: Any) -> Any:
        return self.vm.values.handles.find(target) if type(target) is int else target


class SandboxCodec(ValueCodec, OwnedFunction):
    """The codec of a sandboxed `serialize` or `deserialize`, whose value stays in the guest."""

    def __init__(self, method: GuestFunction, game_objects: GameObjects, state: GuestState) -> None:
        super().__init__(self, game_objects, {})
        self.where, self._method, self._state = method.where, method, state

    def __call__(self, *dump: Dump) -> Dump | None:
        """Deserialize a dump or, given none, return one."""
        state, referents = self._state, Referents(self.game_objects)
        if state.vm.budget.error is not None:
            return None
        with state.using(referents):
            if dump:
                referents.objects[:] = map(self.game_objects.resolve, dump[0].references)
                state.vm.work("load_value", text=dump[0].text.decode())
                return state.vm.ask(None, "deserialize", self._method)  # type: ignore[no-any-return]
            if not state.vm.ask(bool, "serialize", self._method):
                return None
            text = state.vm.work("dump_value")
        with refusing_malformed():
            roots = json.loads(text)
            roots = {"value": roots["value"], "shared": roots["shared"]}
            load_value(Dump.of(roots, _placeholders(referents)), Referents(GameObjects()))
        return Dump.of(roots, referents.references())

    def dump(self, result: Dump) -> Dump:
        return result

    def load(self, dump: Dump) -> Dump:
        return dump


def _placeholders(referents: Referents) -> tuple[Reference, ...]:
    return (Reference(),) * len(referents.objects)


@contextlib.contextmanager
def refusing_malformed() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ModError(f"its sandbox has given data that is not valid: {error}.") from None
