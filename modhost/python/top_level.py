"""What a Python mod's start-up defines. A save names these, and the next run has its own."""

import contextlib
import functools
import inspect
from collections import defaultdict
from collections.abc import Iterable
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any, Final

from modhost.core.faults import MOD_MARK
from modhost.core.owner import Registration
from modhost.core.restorable import Restorable
from modhost.core.state.dumper import CONTAINERS
from modhost.core.state.referents import is_from_mod
from modhost.python.fingerprints import Definitions
from modhost.python.package import Package


class TopLevel:
    """A mod's functions, and the objects that its modules held when it had started."""

    def __init__(self, definitions: Definitions, package: Package) -> None:
        self.definitions: Final = definitions
        self.package: Final = package
        self.by_name: Final[dict[str, Any]] = {"cancel": Restorable.cancel}
        self.names: Final = {id(Restorable.cancel): "cancel"}
        self.homes: Final[dict[str, tuple[CellType, Any]]] = {}
        """The variables that start-up's callbacks have, such as awake's, and their first values."""
        self.home_names: Final[dict[int, str]] = {}

    def clear(self) -> None:
        self.by_name.clear()
        self.homes.clear()

    def is_own(self, value: Any) -> bool:
        """Return whether the mod's source has made what `by_name` holds, and not imported it."""
        if type(value) is FunctionType:
            return value is Restorable.cancel or self.definitions.of(value.__code__) is not None
        if type(value) in (dict, list, set):
            places = (name for name, each in self.by_name.items() if each is value)
            return any(map(self.definitions.is_assigned, places))
        return self.package.defines(value if isinstance(value, type) else type(value))

    def only_called(self, value: Any) -> str:
        """Return the name of a function or class of the mod's that its source only calls, or ""."""
        name = ""
        if type(value) is FunctionType and self.definitions.of(value.__code__):
            name = value.__code__.co_name
        elif isinstance(value, type) and self.package.defines(value):
            name = value.__name__
        return "" if not name or self.definitions.is_value(name) else name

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
                self.by_name[name], self.names[id(value)] = value, name

    def note(self, file: str, module: ModuleType, storage: dict[Any, Any]) -> None:
        stored = {id(storage), *map(id, storage.values())}
        for name, value in vars(module).items():
            is_own = is_from_mod(type(value)) or type(value) in (dict, list, set, type, ModuleType)
            if (
                (is_own or inspect.isroutine(value))
                and id(value) not in stored
                and name[:2] != "__"
            ):
                self.by_name[f"{file}:{name}"] = value
                self.names.setdefault(id(value), f"{file}:{name}")


def innermost(function: Any) -> Any:
    while isinstance(function, functools.partial | MethodType):
        function = function.func if isinstance(function, functools.partial) else function.__func__
    return function


def cell_contents(cell: CellType) -> Any:
    with contextlib.suppress(ValueError):  # Its variable has yet to be assigned.
        return cell.cell_contents
    return None
