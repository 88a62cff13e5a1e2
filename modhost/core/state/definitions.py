"""Which function a saved one is, in a source that may have been edited since.

A function is known by its parent and its label: its name, and the method and the literal strings
of the call that it is written in. Matching by neighbours, as a diff does, would often give a
deleted function's place to another.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")

STARTUP_FUNCTIONS: Final = ("awake", "on_game_start")


@dataclass(eq=False)
class SourceFunction:
    """A function, or a class, in a mod's source."""

    file: str
    index: int
    """Its position in the file, where each comes before those inside it."""
    parent: SourceFunction | None
    label: str = ""
    line: int = 0
    code: str = ""
    """A hash of what it does, wherever it stands."""
    shape: str = ""
    """The same, whatever its captured variables are called."""
    captures: tuple[str, ...] = ()
    """The variables of enclosing functions that it uses, in order of use."""
    from_startup: frozenset[str] = frozenset()
    """Those of them that belong to the top level or to `awake`, of which a run has one each."""
    body: Any = None
    """What the language makes the function from."""
    children: list[SourceFunction] = field(default_factory=list)


class OutlineEntry(NamedTuple):
    """A definition as a save has it."""

    parent: int | None
    """-1 at the top level. None if only its code is known."""
    label: str
    code: str
    name: str = ""
    """What `mod.storable` called it."""


Outlines: TypeAlias = Mapping[str, list[OutlineEntry]]
"""An entry for each definition in some files, by file."""


def label_of(method: str, strings: Iterable[str], name: str) -> str:
    quoted = ", ".join(f'"{each[:60]}"' for each in strings)
    return ".".join(filter(None, [f"{method}({quoted})" if quoted else method, name]))


class Definitions:
    """The definitions in one version of a mod. A language overrides `of` and `read`."""

    def __init__(self, files: Iterable[str], names: Mapping[str, Any]) -> None:
        """`names` has the code of each function that is given to `mod.storable`."""
        self._files: Final = frozenset(files)
        self._names: Final = names
        self._by_file: Final[dict[str, list[SourceFunction]]] = {}
        self._outlines: tuple[object, Outlines] = None, {}

    def of(self, code: Hashable) -> SourceFunction | None:
        """Return the definition for what `code_of` gave, or None if it is not the mod's own."""
        return None

    def read(self, file: str) -> list[SourceFunction]:
        """Return a file's definitions. It is called when they are first needed."""
        return []

    def former_code(self, definition: SourceFunction) -> str:
        """Return the hash by which a save of format 2 knows a function."""
        return definition.code

    def in_file(self, file: str) -> list[SourceFunction]:
        if file not in self._by_file and file in self._files:
            self._by_file[file] = self.read(file)
            for each in self._by_file[file]:
                if each.parent is not None:
                    each.parent.children.append(each)
        return self._by_file.get(file, [])

    def at(self, file: str, index: int) -> SourceFunction:
        return self.in_file(file)[index]

    def outlines(self) -> Outlines:
        """Return the outlines of the files whose definitions have been asked for."""
        names = {self.of(code): name for name, code in self._names.items()}
        if self._outlines[0] != (key := (len(self._by_file), names)):
            files = sorted(self._by_file.items())
            self._outlines = key, {f: [_entry(e, names.get(e, "")) for e in d] for f, d in files}
        return self._outlines[1]

    def follow(self, outlines: Outlines) -> Callable[[str, int], SourceFunction | None]:
        """Return a function from a file and an index in `outlines` to what that has become."""
        is_today = outlines is self._outlines[1]
        matched: dict[str, Mapping[int, SourceFunction | None]] = {}

        def find(file: str, index: int) -> SourceFunction | None:
            if file not in matched and is_today:
                matched[file] = dict(enumerate(self.in_file(file)))
            elif file not in matched:
                matched[file] = self._match(outlines.get(file, []), self.in_file(file))
            found = matched[file].get(index)
            return found if found and found.body else None

        return find

    def _match(
        self, old: list[OutlineEntry], new: list[SourceFunction]
    ) -> dict[int, SourceFunction | None]:
        found: dict[int, SourceFunction | None] = {}
        by_label = _grouped(new, lambda each: (each.parent, each.label))
        by_code = _grouped(new, lambda each: each.code)
        by_name = _grouped(new, lambda each: each.label.startswith("storable(") and each.label)
        groups = _grouped(range(len(old)), lambda index: old[index][:2])
        for (parent, label), indexes in groups.items():
            if parent is None:
                known = {f"line {e.line}": e for e in reversed(new)}
                known |= {self.former_code(e): e for e in reversed(new) if e.body}
                found |= {index: known.get(old[index].code) for index in indexes}
                continue
            siblings = by_label[None, label] if parent < 0 else []
            if holder := found.get(parent):
                siblings = [each for each in holder.children if each.label == label]
            codes = [old[index].code for index in indexes]
            for index, match in zip(indexes, _pair(codes, siblings), strict=True):
                named = self.of(self._names.get(old[index].name)) or _only(by_name[label])
                found[index] = named or match or _only(by_code[old[index].code])
        return found


def _pair(codes: list[str], siblings: list[SourceFunction]) -> list[SourceFunction | None]:
    """Pair definitions of one label: by equal code, and then a sole leftover in its position."""
    unpaired = {code: deque(same) for code, same in _grouped(siblings, lambda e: e.code).items()}
    pairs = [unpaired[code].popleft() if unpaired.get(code) else None for code in codes]
    leftovers = [each for same in unpaired.values() for each in same]
    if pairs.count(None) == 1 and leftovers == siblings[(at := pairs.index(None)) : at + 1]:
        pairs[at] = _only(leftovers)
    return pairs


def _entry(definition: SourceFunction, name: str) -> OutlineEntry:
    parent = definition.parent.index if definition.parent else -1
    return OutlineEntry(parent, definition.label, definition.code, name)


def _only(definitions: list[SourceFunction]) -> SourceFunction | None:
    return definitions[0] if len(definitions) == 1 else None


def _grouped(items: Iterable[T], key: Callable[[T], Any]) -> defaultdict[Any, list[T]]:
    groups = defaultdict[Any, list[T]](list)
    for each in items:
        groups[key(each)].append(each)
    return groups
