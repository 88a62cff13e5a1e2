"""What a guest can do with an object of some class, derived from `@expose` and annotations."""

import functools
import inspect
import itertools
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Final, NamedTuple, TypeAlias

from modhost.bridge.field_views import read_field
from modhost.bridge.slots import Slot
from modhost.bridge.views import View
from modhost.core.errors import ModError
from modhost.core.exposure.expose import (
    Field,
    aliases_of,
    class_cache,
    exposed_members,
    has_members,
    noun_of,
    signature_for,
)
from modhost.core.exposure.operators import OPERATORS
from modhost.core.text import did_you_mean, it_has, with_article
from modhost.core.values.converters import converter_for
from modhost.core.values.data import Record
from modhost.core.values.signatures import Signature

Action: TypeAlias = Callable[[Any, Sequence[Any]], Any]
"""An operation on an object, with a guest's arguments."""

_ALWAYS_READABLE: Final = ("disposed", "alive")
"""The fields by which a mod asks whether it can still use an object."""


class Member(NamedTuple):
    """An operation that the guest calls by number, on an instance of `cls`."""

    name: str
    action: Action
    cls: type
    allow_disposed: bool = False
    group: str = ""
    """Tells apart members of one name, such as a field's getter and its setter."""

    def forwarding(self) -> "Member":
        """Return a member that holds nothing of this one, and calls whatever replaces it."""
        name, cls, group = self.name, self.cls, self.group

        def forward(target: Any, args: Sequence[Any]) -> Any:
            table = member_table(cls)
            for each in table.members:
                if (each.name, each.group) == (name, group):
                    return each.action(target, args)
            if group == "setter":
                return table.newindex(target, [name, *args])
            raise table.no_member(name)

        return self._replace(action=forward)


class MemberTable:
    """A class's numbered members. All runtimes share it, and each adds its own offset."""

    def __init__(self, cls: type) -> None:
        exposed = exposed_members(cls)
        fields = {n: Slot.of(n, each) for n, each in exposed.items() if isinstance(each, Field)}
        self.noun: Final = noun_of(cls)
        self.subject: Final = with_article(self.noun)
        self.members: Final[list[Member]] = []
        self.names = [name for name in exposed if not name.startswith("__")]
        self._item_slots: dict[str, Slot] = {}
        self._methods = {
            name: Method(cls, name, signature_for(cls, each))
            for name, each in exposed.items()
            if not isinstance(each, Field)
        }
        self._operators = {
            short: self._methods[n] for n, short in OPERATORS.items() if n in self._methods
        }

        def add(group: str, name: str, action: Action, allow_disposed: bool = False) -> int:
            self.members.append(Member(name, action, cls, allow_disposed, group))
            return len(self.members) - 1

        methods = {name: add("method", name, method) for name, method in self._methods.items()}
        special = {
            name: add("special", name, getattr(self, name), name == "tostring")
            for name in ("index", "newindex", "items", "len", "tostring")
        }
        self.description: Final[dict[str, Any]] = {  # What a guest makes proxies from.
            "noun": self.noun,
            "subject": self.subject,
            "variable": self.noun.rpartition(" ")[2],
            "methods": {name: methods[name] for name in self.names if name in methods},
            "by_reference": {
                name: flags
                for name, method in self._methods.items()
                if any(flags := [each.by_reference for each in method.signature.positional])
            },
            "getters": {
                n: add("getter", n, Getter(cls, f), n in _ALWAYS_READABLE)
                for n, f in fields.items()
            },
            "setters": {
                n: add("setter", n, Setter(cls, f, self.subject))
                for n, f in fields.items()
                if f.declared.writable
            },
            "operators": {
                name: add("operator", name, self._operator(name)) for name in self._operators
            },
            "aliases": aliases_of(cls),
            "shares_objects": getattr(cls, "kind", None) == "shared" and issubclass(cls, View),
            "has_items": "__getitem__" in methods or "__setitem__" in methods,
            "special": {**special, "call": methods.get("__call__")},
        }

    @functools.cached_property
    def by_name(self) -> dict[tuple[str, str], Member]:
        """Its members by group and name, under their old names too."""
        found = {(each.group, each.name): each for each in self.members}
        aliases = self.description["aliases"].items()
        return found | {
            (g, old): m for (g, n), m in found.items() for old, to in aliases if to == n
        }

    def index(self, target: Any, args: Sequence[Any]) -> Any:
        (key,) = args
        if isinstance(key, int) and "__iter__" in self._methods:
            return next(itertools.islice(target, key - 1, None), None) if key > 0 else None
        if "__getitem__" in self._methods:
            try:
                if isinstance(target, Record) and isinstance(key, str):
                    return read_field(self._item_slot(target, key), target)
                return self._methods["__getitem__"](target, args)
            except KeyError:
                return None  # As in a table.
        raise self.no_member(key, it_has(self.names))

    def newindex(self, target: Any, args: Sequence[Any]) -> Any:
        if args[0] in self.names:
            raise ModError(f"'{args[0]}' of {self.subject} is read-only.")
        if "__setitem__" in self._methods:
            return self._methods["__setitem__"](target, args)
        raise self.no_member(args[0], " Keep your own data in a table with the object as key.")

    def items(self, target: Any, args: Sequence[Any]) -> list[Any]:
        if "__iter__" not in self._methods:
            raise ModError(f"{self.subject} is not a collection.{it_has(self.names)}")
        return list(target)

    def len(self, target: Any, args: Sequence[Any]) -> int:
        return len(target if "__len__" in self._methods else self.items(target, args))

    def tostring(self, target: Any, args: Sequence[Any]) -> str:
        # Never a default repr, which shows an address, or a dataclass's, which shows all fields.
        return str(target) if "__str__" in self._methods else self.noun

    def _item_slot(self, record: Record, key: str) -> Slot:
        """Return the slot for a field of an event, which a guest reads as an item."""
        if (slot := self._item_slots.get(key)) is None:
            field, validate = record.__describe_field__(key)
            slot = Slot(key, field, operator.itemgetter(key), validate)
            if field.annotation() is not Any:  # A mod may give an untyped event any keys.
                self._item_slots[key] = slot
        return slot

    def _operator(self, name: str) -> Action:
        reflected = name if name == "eq" else f"r{name}"

        def operate(target: Any, args: Sequence[Any]) -> Any:
            result = self._operators[name].operate(target, args)
            if isinstance(result, _Refusal) and args:
                other = member_table(type(args[0]))._operators.get(reflected)
                second = other.operate(args[0], [target]) if other else result
                result = result if isinstance(second, _Refusal) else second
            if not isinstance(result, _Refusal):
                return result
            if name == "eq":  # Anything can be compared with anything.
                return False
            raise ModError(
                f"{self.subject} cannot be used with this operand. {result.reason}".strip()
            )

        return operate

    def no_member(self, key: object, otherwise: str = "") -> ModError:
        hint = did_you_mean(key, self.names) if isinstance(key, str) else ""
        return ModError(f"{self.subject} has no member {key!r}.{hint or otherwise}")


@dataclass(frozen=True)
class Getter:
    """The action that reads a field."""

    cls: type
    slot: Slot

    def __call__(self, target: Any, args: Sequence[Any]) -> Any:
        return read_field(self.slot, target)


@dataclass(frozen=True)
class Setter:
    """The action that assigns to a field."""

    cls: type
    slot: Slot
    subject: str

    def __call__(self, target: Any, args: Sequence[Any]) -> None:
        self.slot.write(target, args[0], self.subject)


class _Refusal(NamedTuple):
    """The result of an operator's method that does not take the other operand."""

    reason: str = ""


class Method:
    """An exposed method. Calling it checks a guest's arguments against its annotations."""

    def __init__(self, cls: type, name: str, declared: Callable[..., Any]) -> None:
        self._declared = declared
        self.cls: Final = cls
        self.name: Final = name

    @functools.cached_property
    def signature(self) -> Signature:
        return Signature(self._declared, self.name, self.cls, skip=1)

    def __call__(self, target: Any, args: Sequence[Any]) -> Any:
        arguments, keywords = self.signature.bind(args)
        return getattr(target, self.name)(*arguments, **keywords)

    def operate(self, target: Any, operands: Sequence[Any]) -> Any:
        """Call an operator's method, and return its result or a `_Refusal`."""
        cls = type(target)
        try:
            operands, _ = self.signature.bind(operands, {})
            if self._is_untyped and (made := converter_for(cls)) and made.kind == "object":
                operands = [made.from_plain(made.cls, each) for each in operands]
        except (ModError, ValueError) as error:
            return _Refusal(error.message if isinstance(error, ModError) else str(error))
        try:
            result = getattr(target, self.name)(*operands)
        except (AttributeError, TypeError) as error:
            # An unannotated method often assumes that the other operand is of its own class.
            if not self._is_untyped or all(isinstance(each, cls) for each in operands):
                raise
            return _Refusal(str(error))
        return _Refusal() if result is NotImplemented else result

    @functools.cached_property
    def _is_untyped(self) -> bool:
        return all(each.annotation in (Any, object) for each in self.signature.positional)


def call_function(
    function: Callable[..., Any], args: Sequence[Any], named: dict[str, Any] | None = None
) -> Any:
    """Call a function that a guest was given. Without `named`, a last table may have keywords."""
    if named and isinstance(function, functools.partial) and named.keys() & function.keywords:
        raise ModError(f"this function takes no '{min(named.keys() & function.keywords)}'.")
    if not inspect.isfunction(function):
        return function(*args, **named or {})
    if (signature := vars(function).get("__modhost_signature__")) is None:
        signature = vars(function)["__modhost_signature__"] = Signature(function, function.__name__)
    arguments, keywords = signature.bind(args, named)
    return function(*arguments, **keywords)


def member_table(cls: type) -> MemberTable:
    """Return a class's table, which is made once."""
    tables = class_cache(cls) if has_members(cls) else {}
    if MemberTable not in tables:
        tables[MemberTable] = MemberTable(cls)
    table: MemberTable = tables[MemberTable]
    return table
