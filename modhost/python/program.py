"""A Python mod's modules and values. It runs in the host's process, or inside the sandbox."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

from modhost.bridge.runtime import TIMER_WORDS, Code, Dumped, Functions, Runtime
from modhost.core.errors import ModError
from modhost.core.fs.files import Files
from modhost.core.limits import Limits
from modhost.core.state.dump import Dump, Node
from modhost.core.state.plain import PlainDumper, plain_dict
from modhost.core.state.referents import GameObjects, Referents
from modhost.core.state.value_codec import ValueCodec
from modhost.core.state.values import ModValues
from modhost.python.checks import IMPORTS
from modhost.python.closures import ClosureDumper, ClosureLoader
from modhost.python.definitions import PythonDefinitions
from modhost.python.import_views import ImportViews
from modhost.python.package import Package, compile_file
from modhost.python.persistent import PersistentPaths
from modhost.python.revision import revision_of
from modhost.python.top_level import TopLevel


class PythonProgram(Runtime):
    """The part of a Python mod's `Runtime` that needs no host."""

    first_index = 0

    def __init__(self, id: str, code: Code, files: Files, values: ModValues) -> None:
        self.definitions: PythonDefinitions = PythonDefinitions(code, values.functions)
        self._package = Package(id, code, files)
        self._values = values
        self._has_timers = any(map(TIMER_WORDS.search, code.sources.values()))
        self._top = TopLevel(code, self.definitions, self._package)
        self._loader: ClosureLoader | None = None
        self._persistent_revision = revision_of({})

    @staticmethod
    def check(code: Code, name: str, limits: Limits) -> None:
        compile_file(code, name)

    def run(self, names: Mapping[str, Any] | None = None) -> object:
        """Run the entry file. Each module gets `names` as globals."""
        imports = ImportViews(self._package)
        own = {IMPORTS: imports, "__import__": imports.import_}
        return self._package.import_entry({**own, **(names or {})})

    def note_top_level(self, callbacks: Iterable[Any]) -> None:
        """Do `note_started`, given the functions and objects that start-up has registered."""
        if self._has_timers:
            self._top.note_callbacks(callbacks, self._values.classes.values())
            for file, module in self._package.modules().items():
                self._top.note(file, module, self._values.storage)

    def revision(self, functions: Functions) -> Hashable:
        values = self._values
        rest = [[*values.data_pairs()], [*values.classes], [*functions.values()]]
        persistent = revision_of(values.persistent) if functions else None  # For captures' paths.
        return revision_of(values.storage), revision_of(rest), persistent

    def dump(self, referents: Referents, functions: Functions) -> Dumped:
        dumper = ClosureDumper(referents, self._values.classes)
        self._values.dump(dumper)
        if functions:
            dumper.add_functions(functions, self._top, PersistentPaths(self._values))
        return Dumped(dumper.roots(), dumper.unregistered)

    def load(self, dump: Dump, referents: Referents) -> None:
        self._loader = ClosureLoader(dump, referents, self._values.classes, self._top)
        self._loader.use_persistent(PersistentPaths(self._values))
        try:
            self._values.load(self._loader)
        except ValueError as error:
            raise ModError(f"its stored data does not fit its classes: {error}.") from None

    def load_persistent(self, dump: Dump) -> None:
        self._values.persistent = plain_dict(dump)

    def dump_persistent(self) -> dict[str, Node] | None:
        values, before = self._values, self._persistent_revision
        self._persistent_revision = revision_of(values.persistent)
        if self._persistent_revision == before:
            return None
        dumper = PlainDumper(values.storage)
        dumper.add("storage", values.persistent)
        return dumper.roots()

    def top_level_names(self) -> dict[str, str]:
        return dict.fromkeys(self._top.by_name, "value") | dict.fromkeys(self._top.homes, "home")

    def prepare_functions(
        self, roots: dict[str, Node] | None, referents: Referents, *, is_edited: bool
    ) -> None:
        assert self._loader is not None
        self._loader.is_edited = is_edited
        self._loader.use_persistent(PersistentPaths(self._values))  # Start-up may have added some.
        if roots is not None:
            self._loader.relink(roots)

    def load_function(self, id: int, old: Callable[..., Any] | None) -> Callable[..., Any]:
        assert self._loader is not None
        try:
            return self._loader.function(id, old)
        except ValueError as error:
            raise ModError(f"{error}.") from None

    def top_level_reads(self, function: Callable[..., Any]) -> dict[str, str]:
        kept = id(self._values.storage), *PersistentPaths(self._values).containers
        return self._top.reads(function, kept)

    def value_codec(self, function: Callable[..., Any], game_objects: GameObjects) -> ValueCodec:
        return ValueCodec(function, game_objects, self._values.classes)

    def finish_load(self, *, put_back: bool = False) -> None:
        if not put_back:
            self._loader = self._values.loader = None
        for table, key, value in self._loader.removed if self._loader else ():
            table.setdefault(key, value)

    def close(self) -> None:
        self._loader = None
        self._top.clear()
        self._values.clear()
        self._package.close()
