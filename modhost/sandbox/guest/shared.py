"""What other mods do to this mod's objects, and to the containers in those."""

import dataclasses
import functools
import inspect
from collections import deque
from collections.abc import Callable
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.exposure.expose import Field, exposed_members
from modhost.core.values.converters import key_order
from modhost.exports.python_tables import PythonTable, item_of
from modhost.exports.remote import ERRORS, KINDS, LOOKUPS, REMOTE_METHODS
from modhost.sandbox.guest.declarations import written
from modhost.sandbox.guest.link import ByReference, request
from modhost.sandbox.guest.proxies import HostObject

_CONTAINERS: Final = (dict, list, set, deque)
_TABLE_OPERATOR: Final[Callable[..., Any]] = PythonTable(None).operator()
_last_sorted: Final[list[Any]] = [set(), []]
"""The last set that Lua has read by index, and its members in order."""


def contents(target: Any) -> Any:
    """Return an object as plain data, with its functions."""
    if isinstance(target, _CONTAINERS):
        return target.copy()
    is_dataclass = dataclasses.is_dataclass(target)
    names = [e.name for e in dataclasses.fields(target)] if is_dataclass else _names(target)
    return {name: getattr(target, name) for name in names}


def operate(target: Any, name: str, *args: Any) -> Any:
    """Do what another mod asks of a dict with functions, or of an object as if it were one."""
    if isinstance(target, dict | list):
        result = _TABLE_OPERATOR(target, name, *args)
        return _live(result) if name in ("index", "rawget") else result
    is_public = bool(args) and type(args[0]) is str and not args[0].startswith("_")
    if name in ("index", "rawget"):
        value = _own_attribute(target, args[0]) if is_public else None
        if inspect.ismethod(value) and value.__self__ is target:  # Its caller passes `self`.
            return value.__func__
        return _live(value)
    if name == "newindex" and is_public:
        return setattr(target, args[0], _checked(target, *args))
    if name in ("keys", "len", "shape", "tostring"):
        return {"keys": _names(target), "len": 0, "shape": "table"}.get(name, str(target))
    raise ModError(f"this {type(target).__name__} of a sandboxed mod does not support that.")


def operate_on_data(container: Any, name: str, *args: Any) -> Any:
    """Do what another mod asks of a container in an object."""
    if name == "items":
        kind = next(each for each, cls in KINDS.items() if isinstance(container, cls))
        items = container.items() if isinstance(container, dict) else container
        return kind, tuple(map(_live, items)), *([container.maxlen] if kind == "deque" else ())
    if name == "call":
        return _call(container, *args)
    if isinstance(container, set):
        return _on_set(container, name, *args)
    if name in ("index", "rawget"):
        return _live(item_of(container, *args))
    return _on_sequence(container, name, *args)


def _live(value: Any) -> Any:
    """Return a value in a form through which a change reaches it."""
    if type(value) is tuple:
        return tuple(map(_live, value))
    return ByReference(value, is_data=True) if isinstance(value, _CONTAINERS) else value


def _call(container: Any, name: str, bounds: Any, args: Any, keywords: Any) -> tuple[Any, Any]:
    """Return None and a method's result, or else the number of its error and that one's text."""
    if name not in REMOTE_METHODS:
        raise ModError(f"this container does not support '{name}'.")
    try:
        part = [slice(*bounds)] if bounds else []
        result = getattr(container, name)(*part, *args, **dict(keywords))
    except ERRORS as error:
        return next(n for n, each in enumerate(ERRORS) if isinstance(error, each)), error.args
    if result is NotImplemented:
        return ERRORS.index(TypeError), (f"a {type(container).__name__} cannot take that",)
    is_lookup = name in LOOKUPS or name == "setdefault"
    return None, _live(result) if is_lookup else None if result is container else result


def _on_sequence(container: Any, name: str, *args: Any) -> Any:
    if not isinstance(container, deque) or name not in ("newindex", "insert", "take_back"):
        return _TABLE_OPERATOR(container, name, *args)
    _TABLE_OPERATOR(items := list(container), name, *args)
    container.clear()
    return container.extend(items)


def _on_set(members: set[Any], name: str, *args: Any) -> Any:
    """Lua has a set as a sorted list, in which a string is also a key to true."""
    if name == "newindex" and type(args[0]) is str:
        return members.add(args[0]) if args[1] else members.discard(args[0])
    if name in ("index", "rawget") and type(args[0]) is str:
        return args[0] in members or None
    if members != _last_sorted[0]:
        _last_sorted[:] = set(members), sorted(members, key=key_order)
    if name not in ("newindex", "insert", "remove", "take_back"):
        return _TABLE_OPERATOR(_last_sorted[1], name, *args)
    _TABLE_OPERATOR(items := list(_last_sorted[1]), name, *args)
    members.clear()
    return members.update(items)


def _checked(target: Any, name: str, value: Any) -> Any:
    """Return a value as the host's check of an exposed field leaves it."""
    cls: Any = type(target)
    annotation = _annotations(cls).get(name)
    if annotation is None or value is _own_attribute(target, name):  # As after `+=`.
        return value
    return request("check", annotation, value, name, cls.__name__)


@functools.cache
def _annotations(cls: Any) -> dict[str, Any]:
    members = exposed_members(cls).items()
    return {name: written(each.annotation()) for name, each in members if isinstance(each, Field)}


def _own_attribute(target: Any, name: str) -> Any:
    """A service asks the host for what it lacks, and the host would ask it again."""
    find = object.__getattribute__ if isinstance(target, HostObject) else getattr
    try:
        return find(target, name)
    except AttributeError:
        return None


def _names(target: Any) -> list[str]:
    return [name for name in getattr(target, "__dict__", ()) if not name.startswith("_")]
