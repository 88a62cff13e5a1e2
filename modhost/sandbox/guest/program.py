"""The mod's modules and values, served by the code that serves a mod with full rights."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final

from modhost.bridge.runtime import Code
from modhost.core.exposure.expose import WAITING_METHODS
from modhost.core.fs.files import Files
from modhost.core.limits import MEGABYTE, Limits
from modhost.core.state.dump import TAG, Dump, Node, to_json
from modhost.core.state.dumper import CONTAINERS, Dumper
from modhost.core.state.loader import load_value
from modhost.core.state.randomness import state_from_hex, state_to_hex
from modhost.core.state.referents import GameObjects, Referents, lost
from modhost.python.program import PythonProgram
from modhost.sandbox.guest import api, calls, link, proxies
from modhost.sandbox.guest.checks import FLAGS
from modhost.sandbox.guest.link import objects, request
from modhost.sandbox.guest.views import OthersData, OthersList, OthersTable
from modhost.sandbox.wire import ROOT

_CHUNK_BYTES: Final = 2 * MEGABYTE
"""As text, this many bytes fit in one message."""


@dataclass(frozen=True)
class HostFiles(Files):
    """The mod's own files, which the host reads."""

    def read(self, name: str) -> bytes:
        chunks = [request("read_file", name, 0, _CHUNK_BYTES)]
        while len(chunks[-1]) == _CHUNK_BYTES:
            chunks.append(request("read_file", name, len(chunks) * _CHUNK_BYTES, _CHUNK_BYTES))
        return b"".join(chunks)

    def show(self, name: str) -> str:
        return ROOT + name if name not in ("", ".") else ROOT[:-1]


class HostReferents(Referents):
    """Asks the host for the node of each of its objects, and for the object of each node."""

    def __init__(self) -> None:
        super().__init__(GameObjects(key_of=_key_of))

    def describe(self, value: object) -> Node:
        if isinstance(value, OthersTable | OthersList):
            return lost("another mod's table with methods")
        if isinstance(value, OthersData):
            return lost("a container of a sandboxed mod")
        if (target := _for_host(value)) is None:
            return super().describe(value)
        return json.loads(request("describe", target, self.is_for_captures))

    def add(self, target: object) -> Node:
        return lost(f"an instance of {type(target).__name__}")

    def resolve(self, node: Node) -> Any:
        if node[TAG] == "lent":
            return objects[node["holder"]][node["number"]]
        return request("resolve", node)


class _NumberingDumper(Dumper):
    """Makes every container a shared node, so that the host can name it by its number."""

    spill_depth = 0

    def __init__(self) -> None:
        super().__init__(HostReferents(), api.values.classes)
        self.containers: Final[dict[int, Any]] = {}

    def put_shared(self, holder: Any, key: Any, value: Any) -> None:
        super().put_shared(holder, key, value)
        self.containers[holder[key]["to"]] = value


def _for_host(value: Any) -> Any:
    if isinstance(value, proxies.HostHandle):
        return value.__handle__
    return value if proxies.is_record(value) else None


def _key_of(value: Any) -> Any:
    target = _for_host(value)
    return None if target is None else request("key_of", target)


class GuestProgram:
    """The host's operations on the mod. A last parameter called `text` follows the message."""

    def __init__(
        self, id: str, entry: str, package: str, limits: Any, waiting: set[str], text: str
    ) -> None:
        request("started")
        link.encoder.limits = Limits(**limits)
        WAITING_METHODS.update(waiting)
        sources = {name: each.encode("latin-1") for name, each in json.loads(text).items()}
        code = Code(entry, sources, HostFiles(), package)
        self._program: Final = PythonProgram(id, code, code.files, api.values)
        self._revision: tuple[int, Any] = 0, None
        self._unregistered: set[str] = set()
        self._value: Any = None
        """What is on its way between the mod's call and the host's work on it."""

    def run(self) -> dict[str, Any]:
        return calls.methods(self._program.run(FLAGS))

    def calling_line(self) -> str:
        frame = next(link.mod_frames(), None)
        return f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else ""

    def definition(self, code: int) -> tuple[str, int] | None:
        found = self._program.definitions.of(link.codes[code])
        return (found.file, found.index) if found else None

    def sweep(self, dropped: list[int], freed: set[int], thoroughly: bool) -> Any:
        for number in dropped:
            link.forget(number)
        if not any(link.mod_frames()):
            link.last_error[1] = None
        return proxies.sweep(freed, thoroughly=thoroughly)

    def revision(self, text: str) -> tuple[int, str, bool]:
        count, before = self._revision
        now = self._program.revision(_functions(text))
        self._revision = count + (now != before), now
        has_data = any(True for _ in api.values.data_pairs())
        return self._revision[0], state_to_hex(api.random.getstate()), has_data

    def dump(self, text: str) -> bytes:
        roots, self._unregistered = self._program.dump(HostReferents(), _functions(text))
        return to_json(roots)

    def unregistered(self) -> list[str]:
        return sorted(self._unregistered)

    def load(self, random: str, text: str) -> None:
        api.random.setstate(state_from_hex(random))
        self._program.load(_dump(text), HostReferents())

    def finish_load(self, put_back: bool) -> None:
        self._program.finish_load(put_back=put_back)

    def lend_storage(self) -> bytes:
        self._value = api.values.storage
        return self.lend_value()

    def lend_value(self) -> bytes:
        (dumper := _NumberingDumper()).add("value", self._value)
        self._value = dumper.containers
        return to_json(dumper.roots())

    def take_lent(self) -> link.ByReference:
        containers, self._value = self._value, None
        return link.ByReference(containers)

    def change_lent(self) -> None:
        target, name, args, keywords = self._value
        self._value = args, keywords
        if isinstance(target, CONTAINERS):
            getattr(target, name)(*args, **keywords)
        elif name == "__setitem__":
            setattr(target, *args)
        else:
            getattr(vars(target), name)(*args, **keywords)

    def serialize(self, method: Callable[[], Any]) -> bool:
        self._value = method()
        return self._value is not None

    def dump_value(self) -> bytes:
        value, self._value = self._value, None
        (dumper := Dumper(HostReferents(), api.values.classes)).add("value", value)
        return to_json(dumper.roots())

    def load_value(self, text: str) -> None:
        self._value = load_value(_dump(text), HostReferents(), api.values.classes)

    def deserialize(self, method: Callable[[Any], object]) -> None:
        value, self._value = self._value, None
        method(value)

    def load_persistent(self, text: str) -> None:
        self._program.load_persistent(_dump(text))

    def dump_persistent(self) -> bytes:
        roots = self._program.dump_persistent()
        return b"" if roots is None else to_json(roots)

    def note_started(self, text: str) -> None:
        self._program.note_top_level([objects[number] for number in json.loads(text)])

    def top_level_names(self) -> dict[str, str]:
        return self._program.top_level_names()

    def top_level_reads(self, function: Callable[..., Any]) -> dict[str, str]:
        return self._program.top_level_reads(function)

    def prepare_functions(self, is_edited: bool, text: str) -> None:
        self._program.prepare_functions(json.loads(text), HostReferents(), is_edited=is_edited)

    def load_function(self, id: int, old: Callable[..., Any] | None) -> Callable[..., Any]:
        return self._program.load_function(id, old)


def _functions(text: str) -> dict[int, Any]:
    """Another mod's function has no number, and is lost as any that is not the mod's own is."""
    return {id: objects.get(number, len) for id, number in json.loads(text)}


def _dump(text: str) -> Dump:
    return Dump.from_text(text.encode())
