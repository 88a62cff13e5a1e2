"""The host's half of wire.py: what crosses to a guest, and the checks on what comes back."""

import enum
import inspect
import marshal
import re
from collections.abc import Awaitable, Callable
from typing import Any, Final, TypeAlias

from pydantic import BaseModel

from modhost.bridge.changes import ModFunction
from modhost.bridge.field_views import ArrayView, DictView, FieldView, SetView
from modhost.bridge.handles import Handles
from modhost.bridge.records import record_checker, record_type
from modhost.bridge.view_limits import note_view, note_written
from modhost.bridge.views import ReadOnly, View
from modhost.core.errors import ModError
from modhost.core.exposure.expose import has_members, member_users
from modhost.core.exposure.functions import is_function
from modhost.core.limits import Limits
from modhost.core.values.converters import RawText, converter_for
from modhost.exports.shared_tables import Shared, SharedData, SharedList
from modhost.sandbox.classes import GuestClasses, ModuleName, is_plain_enum, widget_fields
from modhost.sandbox.references import GuestFunction, GuestReferences
from modhost.sandbox.wire import SCALARS, Decoder, Encoder, Tables
from modhost.ui.widgets import Node

_LONGEST_QUICK_TEXT: Final = 1024
_MARSHAL_VERSION: Final = 2
_VIEW_KINDS: Final = {DictView: "dict", SetView: "set", ArrayView: "array"}
_SHARED_KINDS: Final[dict[type, str]] = {SharedList: "shared list", SharedData: "shared data"}
_NEEDS_A_LOOK: Final = re.compile(r"[0-9\\](?:[0-9]{18}|u[dD])")
"""Finds what may be an integer of over 64 bits, or half of a surrogate pair."""
_SURROGATE: Final = re.compile("[\ud800-\udfff]")
_MALFORMED: Final = (ValueError, TypeError, LookupError, AttributeError, StopIteration)

_WidgetClass: TypeAlias = tuple[type, int, list[str]]
"""A class, how many of its fields go by position, and the names of the rest."""


class PendingResult:
    """An awaitable that the guest has been given. If that never awaits it, it is closed."""

    def __init__(self, awaitable: Awaitable[Any], tables: Tables | None = None) -> None:
        self.awaitable: Final = awaitable
        self.tables: Final = tables
        """Those of the call of another mod that it is the rest of."""

    def __del__(self) -> None:
        state = inspect.iscoroutine(self.awaitable) and inspect.getcoroutinestate(self.awaitable)
        if state == inspect.CORO_CREATED:
            self.awaitable.close()  # type: ignore[attr-defined]


class HostEncoder(Encoder):
    """Writes the host's values for one guest."""

    def __init__(self, values: "GuestValues", tables: Tables | None = None) -> None:
        super().__init__(values.limits, tables)
        self._handles, self._classes = values.handles, values.classes
        self._references, self._proxied = values.references, values.proxied

    def encode_other(self, value: Any, depth: int) -> str:
        cls: Any = type(value)
        if (number := self._proxied.get(cls)) is not None:
            return f'{{"h":[{self._handles.number_of(value)},{number}]}}'
        if (number := self._references.number_of(value)) is not None:
            return f'{{"r":{number}}}'
        if cls is ReadOnly:
            return self._encode_copy(value, depth)
        if cls is ModuleName:
            return f'{{"m":{self.encode(value.name)}}}'
        if isinstance(value, View | Shared):
            return self._encode_view(value, depth)
        if isinstance(value, type):
            if value.__module__ == "builtins":
                return f'{{"B":{self.encode(value.__name__)}}}'
            return f'{{"c":{self._classes.number_of(value)}}}'
        if isinstance(value, enum.Enum) and is_plain_enum(cls):
            return self.tagged("e", [self._classes.number_of(cls), value.value], depth)
        if fields := _fields_by_value(value):
            return self.tagged("R", [self._classes.number_of(cls), *fields.values()], depth)
        if isinstance(value, tuple) and hasattr(cls, "_fields"):
            return self.tagged("N", [" ".join(cls._fields), *value], depth)
        if not has_members(cls) and (text := self._encode_converted(value, depth)):
            return text
        return self._encode_object(value, depth)

    def _encode_object(self, value: Any, depth: int) -> str:
        cls = type(value)
        if inspect.iscoroutine(value):
            pending = self._handles.number_of(PendingResult(value))
            return self.tagged("a", [pending, value.__name__], 0)
        if cls is PendingResult:
            return self.tagged("a", [self._handles.number_of(value), ""], 0)
        if is_function(value):
            parameters = getattr(value, "parameters", ()) if isinstance(value, ModFunction) else ()
            details = isinstance(value, ModFunction), parameters[:1] == ("self",)
            return self.tagged("f", [self._handles.number_of(value), *details], 0)
        number = self._classes.number_of(cls)
        if not cls.__module__.startswith("modhost.sandbox."):  # One of those may be its own.
            self._proxied[cls] = number
        return f'{{"h":[{self._handles.number_of(value)},{number}]}}'

    def _encode_converted(self, value: Any, depth: int) -> str:
        if (converter := converter_for(type(value))) is None or converter.kind == "object":
            return ""
        if type(plain := converter.to_plain(value)) is bytes:
            return self.encode_bytes(plain)
        if converter.kind == "mapping":
            text = self.encode(dict(plain), depth)
            return f'{{"M":{text}}}' if hasattr(type(value), "__getattr__") else text
        if converter.kind != "list":
            return self.encode(plain, depth)
        if isinstance(value, tuple):
            return self.tagged("t", plain, depth)
        return self.encode_all(plain, depth)

    def _encode_copy(self, copy: ReadOnly, depth: int) -> str:
        value, names, is_computed = copy
        if names:
            return self.tagged("N", [" ".join(names), *value], depth)
        if isinstance(value, tuple):
            return self.tagged("t", value, depth)
        text = self.encode(value, depth)
        return text if is_computed else f'{{"z":{text}}}'

    def _encode_view(self, value: Any, depth: int) -> str:
        view = value if isinstance(value, View) else value.__view__
        if (number := self._references.number_of(getattr(view, "origin", None))) is not None:
            return f'{{"r":{number}}}'
        kind, target = _SHARED_KINDS.get(type(value), "shared"), None
        if isinstance(view, FieldView):
            note_view(self._handles, view, self.limits.value_bytes)
            # The guest keeps the object's proxy with the view, so that its weight still counts.
            kind, target = _VIEW_KINDS.get(type(view), "list"), view.root.weighed()
        return self.tagged("v", [self._handles.number_of(view), kind, view.identity, target], 0)


class GuestValues:
    """Converts between one guest's messages and the host's values, within the mod's limits."""

    def __init__(self, limits: Limits, references: GuestReferences) -> None:
        self.limits: Final = limits
        self.references: Final = references
        self.handles: Final = Handles()
        self.classes: Final = GuestClasses()
        self.proxied: Final[dict[type, int]] = {}
        """The number of each class whose instances are known to cross as handles."""
        self.encoder: Final = HostEncoder(self)
        self._decoder: Final = Decoder()
        self._widgets: Final[dict[int, _WidgetClass]] = {}
        tags: dict[str, Callable[[Any], Any]] = {
            "h": self.handles.usable,
            "v": lambda number: self.handles.usable(number).as_value(),
            "c": self.classes.as_value,
            "F": references.function,
            "O": references.object,
            "D": lambda number: references.object(number, is_data=True),
            "R": self._record,
            "w": self._widget,
        }
        self._decoder.tags.update(tags)
        member_users.add(self)

    def forget_members(self, cls: type) -> None:
        self.proxied.clear()

    def encoder_for(self, tables: Tables | None) -> HostEncoder:
        return self.encoder if tables is None else HostEncoder(self, tables)

    def quick_call(self, function: GuestFunction, flags: int, args: tuple[Any, ...]) -> str:
        """Return the message for a call in its quick form, or "" if it has none."""
        crossing, objects = list(args), []
        for place, each in enumerate(args):
            if (number := self.proxied.get(kind := type(each))) is not None:
                crossing[place] = self.handles.number_of(each)
                reads = function.reads.get((place, kind))
                objects.append((place, number, reads and reads.of(each)))
            elif kind not in SCALARS or (kind is str and len(each) > _LONGEST_QUICK_TEXT):
                return ""
        message = function.number, flags, crossing, objects
        return marshal.dumps(message, _MARSHAL_VERSION).decode("latin-1")

    def decode(self, text: str, start: int = 0, tables: Tables | None = None) -> Any:
        """Return the value in a message, which may be anything that a mod has made up."""
        limits, decoder = self.limits, self._decoder
        is_long = len(text) > limits.value_depth
        if is_long:
            limits.check("value_bytes", len(text), "this value is too large to pass")
            limits.check("handles", len(self.references), "too many of its functions are held")
            note_written(self.handles, len(text))
        try:
            if tables is None:
                value = decoder.scan(text, start)[0]
            else:
                value = decoder.decode(text, start, tables)
            if (is_long and text.count("[") > limits.value_depth) or _NEEDS_A_LOOK.search(text):
                return self._checked(value, 0, {})
        except RecursionError:
            raise self.encoder.too_deep() from None
        except _MALFORMED as error:
            raise ModError(f"this value cannot be passed to the game: {error}.") from None
        return value

    def _checked(self, value: Any, depth: int, seen: dict[int, int]) -> Any:
        """Refuse what Lua could not have passed, and mark text that is not valid as Lua's is."""
        kind = type(value)
        if kind is int and value.bit_length() > 63:
            raise ModError("this integer does not fit in 64 bits. Pass it as a string.")
        if kind is str:
            return RawText(value) if _SURROGATE.search(value) else value
        if kind not in (list, tuple, dict, set, frozenset) or seen.get(id(value), -1) >= depth:
            return value
        if depth > self.limits.value_depth + 2:
            raise self.encoder.too_deep()
        seen[id(value)] = depth
        items = [self._checked(each, depth + 1, seen) for each in value]
        if kind is dict:
            inner = [self._checked(each, depth + 1, seen) for each in value.values()]
            items = list(zip(items, inner, strict=True))
        if kind in (tuple, frozenset):
            del seen[id(value)]  # It is replaced, and its id may be used again.
            return kind(items)
        value.clear()
        value.extend(items) if kind is list else value.update(items)
        return value

    def _record(self, payload: Any) -> Any:
        number, *values = payload
        cls: Any = self.classes.by_number[number]
        if hasattr(cls, "__declared_by_value__"):
            return cls(**dict(zip(cls.model_fields, values, strict=True)))
        names = record_type(cls).names  # type: ignore[union-attr]
        return record_checker(cls)(dict(zip(names, values, strict=True)))

    def _widget(self, payload: Any) -> Any:
        cls, count, keywords = self._widgets.get(payload[0]) or self._widget_class(payload[0])
        if not keywords:
            return cls(*payload[1:])
        named = dict(zip(keywords, payload[1 + count :], strict=True))
        return cls(*payload[1 : 1 + count], **named)

    def _widget_class(self, number: int) -> _WidgetClass:
        if not issubclass(cls := self.classes.by_number[number], Node):
            raise TypeError("it is no widget")
        fields = widget_fields(cls)
        keywords = [name for name, is_keyword, *_ in fields if is_keyword]
        found = self._widgets[number] = cls, len(fields) - len(keywords), keywords
        return found


def _fields_by_value(value: Any) -> dict[str, Any] | None:
    """Return the fields of a record, or of a dataclass that a sandboxed mod has declared."""
    if isinstance(value, BaseModel):
        return dict(value) if hasattr(type(value), "__declared_by_value__") else None
    record = record_type(type(value))
    return {name: getattr(value, name) for name in record.names} if record else None
