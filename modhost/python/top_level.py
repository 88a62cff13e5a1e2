"""What a Python mod's start-up defines. A save names these, and the next run has its own."""

import contextlib
import functools
import inspect
from collections import defaultdict
from collections.abc import Iterable
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, Final

from modhost.core.faults.fault import MOD_MARK
from modhost.core.ownership.owner import Registration
from modhost.core.state.definitions import SourceFunction
from modhost.core.state.dumper import CONTAINERS
from modhost.core.state.referents import is_from_mod
from modhost.python.definitions import PythonDefinitions
from modhost.python.package import Package
from modhost.python.usage import NameUsage


class TopLevel:
    """A mod's functions, and the objects that its modules held when it had started."""

    def __init__(self, definitions: PythonDefinitions, usage: NameUsage, package: Package) -> None:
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
        self._usage = usage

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

    def note_callbacks(self, registrations: list[Registration], storable: Iterable[type]) -> None:
        """Name the variables and the objects of start-up's callbacks, where no two are alike."""
        holders = (
            holder
            for each in registrations
            for holder in (each, getattr(each, "service", None), *getattr(each, "callbacks", ()))
        )
        pending = [getattr(holder, "function", holder) for holder in holders]
        cells, objects = (
            defaultdict[str, dict[int, Any]](dict),
            defaultdict[str, dict[int, Any]](dict),
        )
        while pending:
            value = pending.pop()
            if isinstance(value, MethodType):
                pending += value.__func__, value.__self__
            elif isinstance(value, FunctionType) and MOD_MARK in value.__globals__:
                file = self.definitions.file_of(value.__code__)
                for name, cell in zip(
                    value.__code__.co_freevars, value.__closure__ or (), strict=True
                ):
                    if id(cell) not in (alike := cells[f"{file}:{name}"]):
                        alike[id(cell)] = cell
                        pending.append(cell_contents(cell))
            elif is_from_mod(type(value)) and not isinstance(value, (*CONTAINERS, *storable)):
                objects[f"the {type(value).__name__}"][id(value)] = value
        for name, [cell, *others] in ((name, each.values()) for name, each in cells.items()):
            if not others:
                self.homes[name], self.home_names[id(cell)] = (cell, cell_contents(cell)), name
        for name, [value, *others] in ((name, each.values()) for name, each in objects.items()):
            if not others:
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

    def _name(self, value: Any, name: str) -> None:
        known = self.names.get(id(value), "")
        self.by_name.pop(known, None)
        joined = self.names[id(value)] = "|".join([*sorted({name, *known.split("|")} - {""}), ""])
        self.by_name[joined] = value


def innermost(function: Any) -> Any:
    while isinstance(function, functools.partial | MethodType):
        function = function.func if isinstance(function, functools.partial) else function.__func__
    return function


def cell_contents(cell: CellType) -> Any:
    with contextlib.suppress(ValueError):  # Its variable has yet to be assigned.
        return cell.cell_contents
    return None
