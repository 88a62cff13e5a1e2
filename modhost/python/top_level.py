"""What a Python mod's start-up defines. A save names these, and the next run has its own."""

import contextlib
import dis
import functools
import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, Final

from modhost.bridge.runtime import Code
from modhost.core.faults.fault import MOD_MARK
from modhost.core.ownership.owner import Owner, Registration
from modhost.core.state.definitions import SourceFunction
from modhost.core.state.dumper import CONTAINERS, fields
from modhost.core.state.referents import is_from_mod
from modhost.python.checks import DEFAULTS
from modhost.python.definitions import PythonDefinitions, inner_code
from modhost.python.package import Package
from modhost.python.usage import NameUsage

_MOST_ENTRIES: Final = 200
"""Of one container in an outline. A larger one counts as that many."""


class TopLevel:
    """A mod's functions, and the objects that its modules held when it had started."""

    def __init__(self, code: Code, definitions: PythonDefinitions, package: Package) -> None:
        self.definitions: Final = definitions
        self.package: Final = package
        self.by_name: Final[dict[str, Any]] = {"cancel": Registration.cancel}
        """Each value, under all of its names with bars between them."""
        self.names: Final = {id(Registration.cancel): "cancel"}
        self.functions: Final[dict[CodeType, FunctionType]] = {}
        """The functions of its modules and their classes."""
        self.homes: Final[dict[str, tuple[CellType, Any]]] = {}
        """The variables that start-up's callbacks have, such as awake's, and their first values."""
        self.home_names: Final[dict[int, str]] = {}
        self._code = code

    @functools.cached_property
    def _usage(self) -> NameUsage:
        return NameUsage(self._code)

    def clear(self) -> None:
        for each in (self.by_name, self.functions, self.homes):
            each.clear()

    def definition_of(self, value: Any) -> SourceFunction | None:
        return self.definitions.of(value.__code__) if type(value) is FunctionType else None

    def is_own(self, value: Any) -> bool:
        """Return whether the mod's source has made what `by_name` holds, and not imported it."""
        if type(value) is FunctionType:
            return value is Registration.cancel or self.definition_of(value) is not None
        if type(value) in (dict, list, set):
            return any(map(self._usage.is_assigned, self.names[id(value)].split("|")))
        return self.package.defines(value if isinstance(value, type) else type(value))

    def only_called(self, value: Any) -> str:
        """Return the name of a function or class of the mod's that its source only calls, or ""."""
        name = ""
        if self.definition_of(value):
            name = value.__code__.co_name
        elif isinstance(value, type) and self.package.defines(value):
            name = value.__name__
        return "" if not name or self._usage.is_value(name) else name

    def note_callbacks(self, callbacks: Iterable[Any], storable: Iterable[type]) -> None:
        """Name the variables and the objects of start-up's callbacks, where no two are alike."""
        pending = list(callbacks)
        cells = defaultdict[str, dict[int, CellType]](dict)
        objects = defaultdict[str, dict[int, Any]](dict)
        while pending:
            value = pending.pop()
            if isinstance(value, MethodType):
                pending += value.__func__, value.__self__
            elif isinstance(value, FunctionType) and MOD_MARK in value.__globals__:
                file = self.definitions.file_of(value.__code__)
                for name, cell in cells_of(value).items():
                    if id(cell) not in (alike := cells[f"{file}:{name}"]):
                        alike[id(cell)] = cell
                        pending.append(cell_contents(cell))
            elif is_from_mod(type(value)) and not isinstance(value, (*CONTAINERS, *storable)):
                objects[f"the {type(value).__name__}"][id(value)] = value
        for name, cell in _unambiguous(cells):
            self.homes[name], self.home_names[id(cell)] = (cell, cell_contents(cell)), name
        for name, value in _unambiguous(objects):
            self._name(value, name)

    def note(self, file: str, module: ModuleType, storage: dict[Any, Any]) -> None:
        stored = {id(storage), *map(id, storage.values())}
        for name, value in vars(module).items():
            is_own = is_from_mod(type(value)) or type(value) in (dict, list, set, type, ModuleType)
            if (
                (is_own or inspect.isroutine(value))
                and id(value) not in stored
                and name[:2] != "__"
            ):
                self._name(value, f"{file}:{name}")
            is_class = isinstance(value, type) and self.package.defines(value)
            for each in vars(value).values() if is_class else [value]:
                is_function = type(each) is FunctionType and MOD_MARK in each.__globals__
                if is_function and "<locals>" not in each.__code__.co_qualname:
                    self.functions[each.__code__] = each

    def reads(self, function: Callable[..., Any], kept: Iterable[int]) -> dict[str, str]:
        """Outline, by name, what a function shares with the top level, but for the ids `kept`."""
        reads, seen = {}, set(kept)
        pending: list[tuple[str, Any, bool]] = [("", function, False)]
        for name, value, is_global in pending:
            is_code = isinstance(value, FunctionType | MethodType | functools.partial)
            if id(value) in seen and (is_code or not _is_scalar(value)):
                continue
            seen.add(id(value))
            if is_code:
                pending += _used_by(value)
            elif (is_global or id(value) in self.names) and not isinstance(
                value, type | ModuleType
            ):
                reads[name] = _outline(value)
        return reads

    def _name(self, value: Any, name: str) -> None:
        known = self.names.get(id(value), "")
        self.by_name.pop(known, None)
        joined = self.names[id(value)] = "|".join([*sorted({name, *known.split("|")} - {""}), ""])
        self.by_name[joined] = value


def callbacks_of(owner: Owner) -> Iterator[Any]:
    """Yield the functions and the services that a mod has registered, among other things."""
    for each in owner.registrations:
        for holder in (each, getattr(each, "service", None), *getattr(each, "callbacks", ())):
            yield getattr(holder, "function", holder)


def cells_of(function: FunctionType) -> dict[str, CellType]:
    """Return the variables that a function has captured, by name."""
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))


def cell_contents(cell: CellType) -> Any:
    with contextlib.suppress(ValueError):  # Its variable has yet to be assigned.
        return cell.cell_contents
    return None


def _unambiguous(groups: dict[str, dict[int, Any]]) -> Iterator[tuple[str, Any]]:
    """Yield each name that has only one value, with that value."""
    for name, alike in groups.items():
        if len(alike) == 1:
            yield name, next(iter(alike.values()))


def _used_by(function: Any) -> Iterator[tuple[str, Any, bool]]:
    if isinstance(function, MethodType):
        yield from (("", function.__func__, False), ("self", function.__self__, False))
    elif isinstance(function, functools.partial):
        parts = function.func, *function.args, *function.keywords.values()
        yield from (("an argument", each, False) for each in parts)
    elif MOD_MARK in (scope := function.__globals__):
        for name, cell in cells_of(function).items():
            yield name, cell_contents(cell), False
        used = (name for name in _global_names(function.__code__) if name not in DEFAULTS)
        yield from ((name, scope[name], True) for name in used if name in scope)


def _global_names(code: CodeType) -> Iterator[str]:
    for part in (code, *inner_code(code)):
        yield from (each.argval for each in dis.get_instructions(part) if "GLOBAL" in each.opname)


def _is_scalar(value: object) -> bool:
    return value is None or type(value) in (bool, int, float, str)


def _brief(value: object) -> str:
    is_huge = type(value) is int and value.bit_length() > 64
    return ascii(value) if _is_scalar(value) and not is_huge else value.__class__.__name__


def _outline(value: Any) -> str:
    if not isinstance(value, CONTAINERS):
        if not is_from_mod(type(value)):
            return _brief(value)
        # The host's own parts of an object differ between full rights and the sandbox.
        own = (e for e in fields(value).items() if not type(e[1]).__module__.startswith("modhost."))
        return _outline({name: item for name, item in own if name != "__handle__"})
    if len(value) > _MOST_ENTRIES:
        return "large"
    pairs = value.items() if isinstance(value, dict) else ((each, None) for each in value)
    return ",".join(sorted(f"{_brief(key)}={_brief(item)}" for key, item in pairs))
