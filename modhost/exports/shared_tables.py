"""A table that its mod has given to others by reference, as Lua and as Python see it."""

import functools
import operator
from collections.abc import Iterator, Mapping, MutableSequence
from typing import Any, Final

from modhost.bridge.views import View
from modhost.core.exposure.expose import expose
from modhost.core.exposure.foreign import TableReference
from modhost.core.values.containers import keys_after
from modhost.core.values.converters import Converter, register
from modhost.exports.remote import RemoteContainer

_DICT_METHODS: Final = ("get", "keys", "items", "values")
_LIST_METHODS: Final = ("append", "extend", "insert")


class SharedView(View):
    """A shared table as Lua sees it. A subclass says how each use reaches the table."""

    kind = "shared"
    is_data = False

    def run(self, name: str, *args: Any) -> Any:
        """Do one of the operations of shared_tables.lua."""
        raise NotImplementedError

    def put(self, key: Any, value: Any, *, inserts: bool) -> None:
        raise NotImplementedError

    def methods(self) -> dict[str, Any]:
        raise NotImplementedError

    def copy(self) -> Any:
        raise NotImplementedError

    @expose
    def operate(self, name: str, *args: Any) -> Any:
        return self.run(name, *args)

    @expose
    def insert(self, index: int, value: Any) -> None:
        self.put(index, value_of(value), inserts=True)

    def get(self, key: Any) -> Any:
        return self.run("index", key)

    def set(self, key: Any, value: Any) -> None:
        self.put(key, value_of(value), inserts=False)

    def length(self) -> int:
        return int(self.run("len") or 0)  # A mod that has been stopped answers nothing.

    def keys(self, after: Any = None) -> list[Any]:
        keys = list(self.run("keys") or ())
        return keys if after is None else keys_after(keys, after)

    def as_value(self) -> "Shared":
        return SharedData(self) if self.is_data else SharedTable(self)


class Shared(TableReference):
    """The base of Python's forms of a shared table."""

    __slots__ = ("__view__",)
    __view__: SharedView

    def __init__(self, view: SharedView) -> None:
        object.__setattr__(self, "__view__", view)

    def __copy__(self) -> Any:
        return self.__view__.copy()

    def __deepcopy__(self, memo: object) -> Any:
        return self.__view__.copy()

    def __methods__(self) -> dict[str, Any]:
        return self.__view__.methods()


class SharedTable(Shared):
    """A shared table as Python sees it. It has no public names that could hide a field."""

    __slots__ = ()
    __noun__ = "table with methods"

    def __getitem__(self, key: Any) -> Any:
        if (value := self.__view__.get(key)) is None:
            raise KeyError(key)
        return _item(value)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.__view__.set(key, value)

    def __delitem__(self, key: Any) -> None:
        self.__view__.set(key, None)

    __setattr__ = __setitem__

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("__") and (value := self.__view__.get(name)) is not None:
            takes_self = callable(value) and getattr(value, "parameters", ())[:1] == ("self",)
            return functools.partial(value, self) if takes_self else _item(value)
        if name in _DICT_METHODS:
            return functools.partial(getattr(Mapping, name), self)
        if name == "copy":
            return self.__copy__
        if name in _LIST_METHODS and not self:
            return getattr(SharedList(self.__view__), name)
        raise AttributeError(f"this table has no field '{name}'")

    def __contains__(self, key: Any) -> bool:
        return self.__view__.get(key) is not None

    def __iter__(self) -> Iterator[Any]:
        return iter(self.__view__.keys())

    def __len__(self) -> int:
        return len(self.__view__.keys())

    def __bool__(self) -> bool:
        return bool(self.__view__.run("shape") != "empty")

    def __repr__(self) -> str:
        return f"<shared {self.__view__.run('tostring')}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SharedTable) and hash(other) == hash(self)

    def __hash__(self) -> int:
        return self.__view__.identity


class SharedList(Shared, MutableSequence[Any]):
    """A list inside a shared table, as Python sees it. Its indexes start at 0."""

    def __len__(self) -> int:
        return self.__view__.length()

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        return _item(self.__view__.get(self._key(index)))

    def __setitem__(self, index: Any, value: Any) -> None:
        self.__view__.set(self._key(index), value)

    def __delitem__(self, index: Any) -> None:
        self.__view__.run("remove", self._key(index))

    def insert(self, index: int, value: Any) -> None:
        self.__view__.insert(len(range(len(self))[:index]) + 1, value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | SharedList) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))

    def _key(self, index: int) -> int:
        return range(1, len(self) + 1)[operator.index(index)]


class SharedData(Shared, RemoteContainer):
    """A container in a sandboxed mod's object, as Python sees it."""

    __slots__ = ()
    __noun__ = "container of a sandboxed mod"

    def __run__(self, operation: str, *args: Any) -> Any:
        return self.__view__.run(operation, *args)


def value_of(value: Any) -> Any:
    """Return what a view stands for, or any other value as it is."""
    return value.as_value() if isinstance(value, View) else value


def _item(value: Any) -> Any:
    is_list = isinstance(value, SharedTable) and value.__view__.run("shape") == "list"
    return SharedList(value.__view__) if is_list else value


register(Converter(SharedTable, "value", lambda table: table.__view__))
register(Converter(SharedList, "value", lambda items: items.__view__))
register(Converter(SharedData, "value", lambda items: items.__view__))
