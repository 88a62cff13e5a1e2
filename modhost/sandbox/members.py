"""A sandboxed mod's uses of game objects, functions and views. Each goes by exposed members."""

import inspect
from collections.abc import Callable
from typing import Any, Final, NamedTuple

from modhost.bridge.changes import ModFunction
from modhost.bridge.field_views import DictView, FieldView, ListView, SetView, as_read
from modhost.bridge.handles import Handles
from modhost.bridge.members import Member, Method, call_function, member_table
from modhost.bridge.slots import Slot
from modhost.core.errors import MissingMemberError, ModError
from modhost.core.exposure.expose import member_users
from modhost.core.exposure.functions import is_function
from modhost.core.text import it_has
from modhost.core.values.data import SCALARS, Record
from modhost.exports.calls import share
from modhost.exports.shared_tables import SharedView
from modhost.sandbox.classes import NEEDS_FULL_RIGHTS
from modhost.sandbox.references import GuestFunction, GuestService, Reads
from modhost.sandbox.wire import FIELD_BITS, NAME_MASK
from modhost.services.service import TriggerChain
from modhost.ui.widgets import Node

_MOST_READ_AHEAD: Final = 8
_WHEN_GONE: Final = {"disposed": True, "alive": False}
_VIEW_OPERATIONS: Final[dict[str, tuple[Any, Callable[..., Any]]]] = {
    "length": (ListView | SharedView, lambda view: view.length()),
    "size": (DictView, lambda view: len(view.keys())),
    "get": (FieldView | SharedView, lambda view, key: view.get(key)),
    "items": (FieldView, lambda view: view.items()),
    "copy": (FieldView, lambda view: view.as_value()),
    "has": (DictView | SetView, lambda view, key: view.has(key)),
    "replace": (ListView, lambda view, start, stop, new: view.replace(start, stop, list(new))),
    "put": (DictView, lambda view, key, value, removes: view.put(key, value, removes=removes)),
    "add": (SetView, lambda view, member, removes: view.put(member, removes=removes)),
    "set": (SharedView, lambda view, key, value: view.set(key, value)),
    "insert": (SharedView, lambda view, index, value: view.insert(int(index), value)),
    "keys": (SharedView, lambda view: view.keys()),
    "run": (SharedView, lambda view, name, *args: view.operate(str(name), *args)),
    "contents": (SharedView, lambda view: view.copy()),
}
READS_OF_VIEWS: Final = frozenset({"length", "size", "get", "items", "copy", "has"})


class _Field(NamedTuple):
    """What a short cut needs of one field of one class."""

    slot: Slot | None
    writable_types: frozenset[type]
    can_be_disposed: bool


class MemberAccess:
    """The requests of one guest that name an object by its handle."""

    def __init__(self, handles: Handles, names: list[str]) -> None:
        self._handles: Final = handles
        self._names: Final = names
        self._fields: Final[dict[tuple[type, int], _Field]] = {}
        self._methods: Final[dict[tuple[type, str], tuple[Method, bool]]] = {}
        self._found: Final[dict[tuple[type, str, str], Member | None]] = {}
        member_users.add(self)

    def forget_members(self, cls: type) -> None:
        self._found.clear()
        self._fields.clear()
        self._methods.clear()

    def member(self, cls: type, group: str, name: str) -> Member | None:
        key = cls, group, name
        if (found := self._found.get(key)) is None and (
            found := member_table(cls).by_name.get(key[1:])
        ):
            self._found[key] = found
        return found

    def read(self, field: int) -> Any:
        """Do `get` for a short cut, which has a handle and the number of a name in one."""
        handle = self._handles.by_number.get(field >> FIELD_BITS)
        target: Any = handle and (handle.held if handle.ref is None else handle.ref())
        key = type(target), field & NAME_MASK
        slot, _, can_be_disposed = self._fields.get(key) or self._field(*key)
        if slot is None or (can_be_disposed and target.disposed):
            return self.get(field >> FIELD_BITS, self._names[key[1]])
        value = slot.get(target)
        return value if type(value) in SCALARS else as_read(slot, target, value)

    def write(self, field: int, number: float) -> None:
        """Do `set` for a short cut."""
        handle = self._handles.by_number.get(field >> FIELD_BITS)
        target: Any = handle and (handle.held if handle.ref is None else handle.ref())
        key = type(target), field & NAME_MASK
        slot, types, can_be_disposed = self._fields.get(key) or self._field(*key)
        is_plain = type(number) in types and number == number
        if slot is None or not is_plain or (can_be_disposed and target.disposed):
            self.set(field >> FIELD_BITS, self._names[key[1]], number)
        else:
            setattr(target, slot.name, number)

    def note_read(self, field: int, function: GuestFunction, args: tuple[Any, ...]) -> None:
        """Have a stored number of a function's argument sent along with its later calls."""
        target, name = self._handles.find(field >> FIELD_BITS), field & NAME_MASK
        slot, _, can_be_disposed = self._fields[type(target), name]
        if slot is None or slot.declared.is_computed or len(function.reads) > _MOST_READ_AHEAD:
            return
        for place in (place for place, each in enumerate(args) if each is target):
            reads = function.reads.setdefault((place, type(target)), Reads(can_be_disposed))
            if len(reads.attributes) < _MOST_READ_AHEAD:
                reads.attributes[self._names[name]] = slot.name

    def _field(self, cls: type, number: int) -> _Field:
        getter: Any = self.member(cls, "getter", self._names[number])
        slot = getter and getter.action.slot
        types = slot.plain_types if slot and slot.declared.writable else frozenset()
        found = self._fields[cls, number] = _Field(slot, types, hasattr(cls, "disposed"))
        return found

    def get(self, handle: int, name: str) -> Any:
        """Read an attribute: a field, a widget's class, or else an item, as Lua's dot does."""
        target = self._handles.find(handle)
        if name in _WHEN_GONE and target is None:
            return _WHEN_GONE[name]
        getter = self.member(cls := type(target), "getter", name)
        if target is None or (getter and not getter.allow_disposed):
            self._handles.usable(handle)
        if getter is not None:
            return getter.action(target, ())
        if self.member(cls, "method", name):  # `expose_type` has added it since.
            return lambda *args, **keywords: self.call(handle, name, list(args), keywords)
        if isinstance(found := vars(cls).get(name), type) and issubclass(found, Node):
            return found
        is_chain = cls is TriggerChain and type(target._service) is GuestService
        if is_chain and (method := target._service.functions.get(name)):  # Before an action.
            return target._chained(share(method, method.owner))
        if self.member(cls, "method", "__getitem__"):
            try:
                return self.get_item(handle, name)
            except KeyError:
                pass
            except ModError as error:
                raise MissingMemberError(error.message, where=error.where, mod=error.mod) from None
        raise _no_member(target, name, it_has(member_table(cls).names))

    def set(self, handle: int, name: str, value: Any) -> None:
        target = self._handles.usable(handle)
        if setter := self.member(cls := type(target), "setter", name):
            setter.action(target, [value])
        elif self.member(cls, "getter", name):
            raise MissingMemberError(f"'{name}' of {member_table(cls).subject} is read-only.")
        elif self.member(cls, "method", "__setitem__"):
            member_table(cls).newindex(target, [name, value])
        else:
            raise _no_member(target, name, " Keep your own data in mod.data(object).")
        self._handles.weigh(handle)

    def call(self, handle: int, name: str, args: list[Any], keywords: Any = None) -> Any:
        target = self._handles.usable(handle)
        method, has_weight = self._methods.get((type(target), name)) or self._method(target, name)
        arguments, named = method.signature.bind(args, keywords or None)
        result = getattr(target, method.name)(*arguments, **named)
        if has_weight:
            self._handles.weigh(handle)
        return result

    def _method(self, target: object, name: str) -> tuple[Method, bool]:
        member = self.member(cls := type(target), "method", name)
        if member is None or not isinstance(member.action, Method):
            raise _no_member(target, name)
        found = self._methods[cls, name] = member.action, hasattr(member.cls, "__weight__")
        return found

    def parameters(self, handle: int, name: str) -> str:
        """Return the positional parameters of a method, as `_signature` reads them."""
        member = self.member(type(self._handles.usable(handle)), "method", name)
        listed = member.action.signature.positional if member else ()  # type: ignore[attr-defined]
        return " ".join(f"{each.name},1,{not each.required:d}" for each in listed)

    def invoke(self, handle: int, args: list[Any], named: Any) -> Any:
        """Call a function of the game's, or of another mod's."""
        keywords = dict(named)
        if not is_function(function := self._handles.usable(handle)):
            return self.call(handle, "__call__", args, keywords)
        if isinstance(function, ModFunction):
            return function(*args, **keywords)
        return call_function(function, args, keywords or None)

    def get_item(self, handle: int, key: Any) -> Any:
        target = self._handles.usable(handle)
        if isinstance(target, Record) and isinstance(key, str):
            target[key]  # type: ignore[index]  # It raises for a missing field, and `index` does not.
            return member_table(type(target)).index(target, [key])
        if self.member(type(target), "method", "__getitem__") and not isinstance(key, slice):
            return self.call(handle, "__getitem__", [key])
        return self.items(handle)[key]

    def items(self, handle: int) -> list[Any]:
        target = self._handles.usable(handle)
        if isinstance(target, Record):
            return [(key, self.get_item(handle, key)) for key in vars(target)]
        return member_table(type(target)).items(target, ())

    def contains(self, handle: int, item: Any) -> bool:
        target = self._handles.usable(handle)
        has_items = self.member(type(target), "method", "__getitem__")
        is_asked = has_items and hasattr(type(target), "__contains__") and isinstance(item, str)
        return item in (target if is_asked else self.items(handle))

    def length(self, handle: int) -> int:
        target = self._handles.usable(handle)
        return member_table(type(target)).len(target, ())

    def text(self, handle: int) -> str:
        target = self._handles.find(handle)
        return "object" if target is None else member_table(type(target)).tostring(target, ())

    def operate(self, handle: int, name: str, operands: list[Any]) -> Any:
        target = self._handles.usable(handle)
        if (operator := self.member(type(target), "operator", name)) is None:
            raise _no_member(target, name)
        return operator.action(target, operands)

    def view(self, handle: int, name: str, *args: Any) -> Any:
        classes, operation = _VIEW_OPERATIONS[name]
        if not isinstance(view := self._handles.usable(handle), classes):
            raise ModError(f"this container does not support '{name}'.")
        return operation(view, *args)


def _no_member(target: object, name: str, otherwise: str = "") -> MissingMemberError:
    table = member_table(type(target))
    if not name.startswith("_") and inspect.getattr_static(target, name, table) is not table:
        problem = f"'{name}' of {table.subject} is not exposed, so a sandboxed mod cannot use it."
        return MissingMemberError(f"{problem} {NEEDS_FULL_RIGHTS}")
    return MissingMemberError(table.no_member(name, otherwise).message)
