"""The classes that a sandboxed mod has met, and what it may import from the game's modules."""

import contextlib
import dataclasses
import enum
import inspect
import sys
import typing
from types import ModuleType
from typing import Any, Final, NamedTuple

from modhost.bridge.members import member_table
from modhost.bridge.records import record_checker, record_type
from modhost.core.errors import ModError
from modhost.core.exposure.expose import has_members
from modhost.core.state.referents import is_from_mod
from modhost.core.text import did_you_mean, shorten
from modhost.core.values.converters import converter_for
from modhost.core.values.data import SCALARS
from modhost.events.chain import EventChain
from modhost.events.event import Event, is_model
from modhost.events.signals import Delegate, EventTarget, Signal
from modhost.hooks.expose_module import exposed_modules
from modhost.hooks.hook_set import has_hooks
from modhost.scripts import actions
from modhost.ui import widgets

NEEDS_FULL_RIGHTS: Final = (
    "If the mod needs that, it needs full rights. A player gives them with the command: trust ID. "
    'Its author asks for them with rights = "full" in mod.toml.'
)
_EMITTERS: Final = (Signal, Delegate, EventTarget, EventChain)
"""Lua makes these with the methods of `mod.events`."""


class InvalidFieldError(ModError, ValueError):
    """An event's field has a wrong value. It is a `ValueError`, as pydantic's error is."""


class ModuleName(NamedTuple):
    """One of the game's modules, which the guest has a stand-in for."""

    name: str


class GuestClasses:
    """Numbers and describes classes and the names of their members, for one guest."""

    def __init__(self) -> None:
        self.numbers: Final[dict[type, int]] = {}
        self.by_number: Final[list[type]] = []
        self.names: Final[list[str]] = []
        """The names of members, by the numbers that the short cuts use."""
        self._name_numbers: Final[dict[str, int]] = {}

    def number_of(self, cls: type) -> int:
        if cls not in self.numbers:
            self.numbers[cls] = len(self.by_number)
            self.by_number.append(cls)
        return self.numbers[cls]

    def describe(self, number: int) -> dict[str, Any]:
        """Return what the guest makes its stand-in for a class from."""
        cls: Any = self.by_number[number]
        found = {"name": cls.__name__, "module": cls.__module__, "kind": "object"}
        if issubclass(cls, enum.Enum):
            values = {name: each.value for name, each in cls.__members__.items()}
            bases = [each.__name__ for each in (enum.Flag, int, str) if issubclass(cls, each)]
            return found | {"kind": "enum", "values": values, "bases": bases}
        found["bases"] = [each for each in cls.__bases__ if _is_worth_knowing(each)]
        if issubclass(cls, BaseException):
            return found | {"kind": "error"}
        if issubclass(cls, widgets.Node):
            return found | {"kind": "widget", "fields": widget_fields(cls)}
        if (record := record_type(cls)) is not None:
            return found | {"kind": "record", "fields": list(record.names)}
        return found | {
            "fields": self._numbered(cls, "getter"),
            "methods": self._numbered(cls, "method"),
            "by_reference": member_table(cls).description["by_reference"],
            "is_awaitable": hasattr(cls, "__await__"),
            "event_name": cls.event_name if issubclass(cls, Event) else None,
        }

    def as_value(self, number: int) -> Any:
        """Return what a class is where the guest passes it. The host might call a class itself."""
        cls = self.by_number[number]
        if issubclass(cls, Event) or hasattr(cls, "__declared_by_value__"):
            return cls
        if is_model(cls):
            return getattr(cls, "event_name", cls.__name__)
        return f"{cls.__module__}.{cls.__name__}"

    def construct(self, number: int, args: list[Any], keywords: dict[str, Any]) -> Any:
        """Make an instance of a class, if Lua could make one too."""
        cls: Any = self.by_number[number]
        if issubclass(cls, Event) and not args:
            try:
                return cls.build(keywords)
            except ModError as error:
                raise InvalidFieldError(error.message, where=error.where) from None
        if (record := record_type(cls)) is not None:
            return record_checker(cls)(dict(zip(record.names, args, strict=False)) | keywords)
        if (converter := converter_for(cls)) and converter.kind == "object":
            table = dict(enumerate(args, 1)) | keywords if keywords else args
            return converter.from_plain(cls, table)
        if cls in _EMITTERS:
            return cls(*map(str, args), **{name: bool(each) for name, each in keywords.items()})
        raise ModError(
            f"a sandboxed mod cannot make a {cls.__name__}. Ask the game for one or, where it "
            f"takes data, pass a dict of the fields. {NEEDS_FULL_RIGHTS}"
        )

    def _numbered(self, cls: type, group: str) -> dict[str, int]:
        names = (name for each, name in member_table(cls).by_name if each == group)
        return {name: self._name_number(name) for name in names}

    def _name_number(self, name: str) -> int:
        if name not in self._name_numbers:
            self._name_numbers[name] = len(self.names)
            self.names.append(name)
        return self._name_numbers[name]


def widget_fields(cls: Any) -> list[list[Any]]:
    """Return the name of each field, whether it goes by keyword, and its default if it has one."""
    return [
        [each.name, each.kw_only, *[each.default] * (each.default is not dataclasses.MISSING)]
        for each in sorted(dataclasses.fields(cls), key=lambda each: bool(each.kw_only))
        if each.init
    ]


def is_plain_enum(cls: type) -> bool:
    return issubclass(cls, enum.Enum) and all(_is_plain(each.value) for each in cls)


def is_offered(name: str, game: object) -> bool:
    """Return whether a mod may import a module. None is ever imported for it."""
    if (module := sys.modules.get(name)) is None or not _is_games(module):
        return False
    packages = {each.__module__.partition(".")[0] for each in type(game).__mro__}
    if name.partition(".")[0] in {"modhost", *packages}:
        return True
    inside = [each for key, each in list(sys.modules.items()) if f"{key}.".startswith(f"{name}.")]
    return any(each in exposed_modules or _has_exposed_class(each) for each in inside)


def imported(module_name: str, name: str, game: object) -> Any:
    """Return a name of a module: a class, a module, or a function that mods may call."""
    names = vars(sys.modules[module_name]) if is_offered(module_name, game) else {}
    if (exposed := exposed_modules.get(sys.modules.get(module_name))) is not None:  # type: ignore[arg-type]
        with contextlib.suppress(ModError):
            return exposed[name]
    if name not in names or name.startswith("_"):
        classes = (key for key, each in names.items() if _is_importable_class(each))
        problem = f"{module_name} has no '{shorten(name, 100)}'."
        raise AttributeError(problem + did_you_mean(name, classes))
    value, is_ours = names[name], module_name.partition(".")[0] == "modhost"
    if isinstance(value, ModuleType) and is_offered(value.__name__, game):
        return ModuleName(value.__name__)
    if _is_importable_class(value) or any(value is getattr(actions, e) for e in actions.__all__):
        return value
    if is_ours and name in names.get("__all__", ()) and _is_plain(value):
        return value
    if typing.get_origin(value) is not None:  # A name for a type, which only annotations use.
        return object
    raise ModError(
        f"a sandboxed mod cannot import '{name}' from {module_name}. It can import only classes, "
        f"and the functions that the game offers. {NEEDS_FULL_RIGHTS}"
    )


def importable(module_name: str, game: object) -> list[str]:
    """Return the names of a module that `import *` gives."""
    names, found = vars(sys.modules[module_name]) if is_offered(module_name, game) else {}, []
    for name in list(names.get("__all__", names)):
        with contextlib.suppress(ModError, AttributeError):
            imported(module_name, name, game)
            found.append(name)
    return found


def _is_games(module: ModuleType) -> bool:
    top = str(getattr(module, "__name__", "")).partition(".")[0]
    return top not in sys.stdlib_module_names and not top.startswith("_modhost_")


def _has_exposed_class(module: Any) -> bool:
    top = str(getattr(module, "__name__", "")).partition(".")[0]
    classes = (e for e in list(getattr(module, "__dict__", {}).values()) if inspect.isclass(e))
    own = (each for each in classes if str(each.__module__).partition(".")[0] == top)
    return any(has_members(each) or has_hooks(each) or issubclass(each, Event) for each in own)


def _is_importable_class(value: Any) -> bool:
    if not isinstance(value, type) or is_from_mod(value):
        return False
    return is_plain_enum(value) or not issubclass(value, enum.Enum)


def _is_worth_knowing(base: type) -> bool:
    library = base.__module__.partition(".")[0]
    is_error = issubclass(base, BaseException)
    return is_error or not (library in sys.stdlib_module_names or library == "pydantic")


def _is_plain(value: Any) -> bool:
    if type(value) in (dict, list, tuple):
        return all(map(_is_plain, value.items() if type(value) is dict else value))
    return type(value) in (*SCALARS, str)
