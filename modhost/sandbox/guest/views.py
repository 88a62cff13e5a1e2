"""Live views of the game's lists, dicts and sets, and of other mods' tables."""

import functools
from collections.abc import Iterable, Mapping, MutableMapping, MutableSequence, MutableSet
from typing import Any, ClassVar, Final, NoReturn

from modhost.core.errors import ModError
from modhost.core.text import did_you_mean
from modhost.exports.remote import RemoteContainer
from modhost.sandbox.guest import link
from modhost.sandbox.guest.link import request
from modhost.sandbox.guest.proxies import HostFunction, HostHandle, proxy_for
from modhost.sandbox.wire import Tables


class GuestView(HostHandle):
    """A container of the host's. `isinstance` takes it for the built-in one that it stands for."""

    __slots__ = ("__identity__", "__target__")
    __stands_for__: ClassVar[Any]
    __identity__: int

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return self.__stands_for__

    def __wire__(self, encoder: Any, depth: int) -> str:
        return f'{{"v":{self.__handle__}}}'

    def _read(self, name: str, *args: Any) -> Any:
        return request("read_view", self.__handle__, name, *args)

    def _change(self, name: str, *args: Any) -> Any:
        return request("view", self.__handle__, name, *args)

    def copy(self) -> Any:
        return self.__stands_for__(self._read("items"))

    __copy__ = copy

    def __deepcopy__(self, memo: Any) -> Any:
        return self.__stands_for__(self._read("copy"))

    def __iter__(self) -> Any:
        return iter(self._read("items"))

    def __eq__(self, other: object) -> bool:
        return bool(self.copy() == (other.copy() if type(other) is type(self) else other))

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return repr(self.copy())


class GuestList(GuestView, MutableSequence[Any]):
    """A view of a list."""

    __slots__ = ()
    __stands_for__ = list

    def __len__(self) -> int:
        return self._read("length")  # type: ignore[no-any-return]

    def __contains__(self, item: object) -> bool:
        return item in self.copy()

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self.copy()[index]
        if isinstance(index, tuple):  # An array's `cells[y, x]`.
            return functools.reduce(lambda inner, each: inner[each], index, self)
        if type(index) is int and index >= 0 and (item := self._read("get", index + 1)) is not None:
            return item
        return self._read("get", self._index(index) + 1)

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, tuple):
            self[index[:-1]][index[-1]] = value
        elif isinstance(index, slice):
            self._rewrite("__setitem__", index, value)
        else:
            self._change("replace", at := self._index(index), at + 1, [value])

    def __delitem__(self, index: Any) -> None:
        if isinstance(index, slice):
            self._rewrite("__delitem__", index)
        else:
            self._change("replace", at := self._index(index), at + 1, [])

    def insert(self, index: int, value: Any) -> None:
        self._change("replace", at := len(range(len(self))[:index]), at, [value])

    def extend(self, values: Iterable[Any]) -> None:
        values = list(values)
        self._change("replace", end := len(self), end, values)

    def pop(self, index: int = -1) -> Any:
        item = self[index]
        item = item.__deepcopy__(None) if type(item) in _VIEWS.values() else item
        del self[index]
        return item

    def clear(self) -> None:
        self._change("replace", 0, len(self), [])

    def reverse(self) -> None:
        self._rewrite("reverse")

    def sort(self, **options: Any) -> None:
        self._rewrite("sort", **options)

    def __add__(self, other: Any) -> Any:
        return self.copy() + list(other)

    def __radd__(self, other: Any) -> Any:
        return other + self.copy()

    def __mul__(self, count: int) -> Any:
        return self.copy() * count

    def _index(self, index: Any) -> int:
        try:
            return range(len(self))[index]  # type: ignore[no-any-return]
        except IndexError:
            raise IndexError("list index out of range") from None

    def _rewrite(self, name: str, *args: Any, **options: Any) -> None:
        length = len(items := self.copy())
        getattr(items, name)(*args, **options)
        self._change("replace", 0, length, items)


class GuestDict(GuestView, MutableMapping[Any, Any]):
    """A view of a dict."""

    __slots__ = ()
    __stands_for__ = dict

    def __len__(self) -> int:
        return self._read("size")  # type: ignore[no-any-return]

    def __contains__(self, key: object) -> bool:
        return self._read("has", key)  # type: ignore[no-any-return]

    def __getitem__(self, key: Any) -> Any:
        if (item := self._read("get", key)) is None and key not in self:
            raise KeyError(key)
        return item

    def __setitem__(self, key: Any, value: Any) -> None:
        self._change("put", key, value, False)

    def __delitem__(self, key: Any) -> None:
        self[key]
        self._change("put", key, None, True)

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]  # The view of what the game has stored, which is a copy of `default`.

    def items(self) -> Any:
        return self._read("items").items()

    def values(self) -> Any:
        return self._read("items").values()

    def __or__(self, other: Any) -> Any:
        return self.copy() | dict(other)

    def __ror__(self, other: Any) -> Any:
        return other | self.copy()

    def __ior__(self, other: Any) -> Any:
        self.update(other)
        return self


class GuestSet(GuestView, MutableSet[Any]):
    """A view of a set."""

    __slots__ = ()
    __stands_for__ = set
    _from_iterable: ClassVar[Any] = staticmethod(set)

    def __len__(self) -> int:
        return self._read("length")  # type: ignore[no-any-return]

    def __contains__(self, member: object) -> bool:
        return self._read("has", member)  # type: ignore[no-any-return]

    def add(self, value: Any) -> None:
        self._change("add", value, False)

    def discard(self, value: Any) -> None:
        self._change("add", value, True)

    def update(self, *others: Iterable[Any]) -> None:
        for member in [member for each in others for member in each]:
            self.add(member)

    def __getattr__(self, name: str) -> Any:
        """Give the methods that change nothing, such as `union` and `issubset`."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(frozenset(self), name)


class OthersTable(HostHandle):
    """Another mod's table with methods. It has no public names that could hide a field."""

    __slots__ = ("__identity__", "__target__")
    __identity__: int
    __wire__ = GuestView.__wire__

    def __getitem__(self, key: Any) -> Any:
        if (value := _on_table(self, "get", key)) is None:
            raise KeyError(key)
        is_list = type(value) is OthersTable and _on_table(value, "run", "shape") == "list"
        return OthersList(value) if is_list else value

    def __setitem__(self, key: Any, value: Any) -> None:
        _on_table(self, "set", key, value)

    def __delitem__(self, key: Any) -> None:
        _on_table(self, "set", key, None)

    __setattr__ = __setitem__

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("__") and name in self:
            takes_self = type(value := self[name]) is HostFunction and value.takes_self
            return functools.partial(value, self) if takes_self else value
        if name in ("get", "keys", "items", "values"):
            return functools.partial(getattr(Mapping, name), self)
        if name == "copy":
            return self.__copy__
        if name in ("append", "extend", "insert") and not self:
            return getattr(OthersList(self), name)
        raise AttributeError(f"this table has no field '{name}'")

    def __contains__(self, key: Any) -> bool:
        return _on_table(self, "get", key) is not None

    def __iter__(self) -> Any:
        return iter(_on_table(self, "keys"))

    def __len__(self) -> int:
        return len(_on_table(self, "keys"))

    def __bool__(self) -> bool:
        return bool(_on_table(self, "run", "shape") != "empty")

    def __copy__(self, memo: object = None) -> Any:
        return _on_table(self, "contents")

    __deepcopy__ = __copy__

    def __repr__(self) -> str:
        return f"<shared {_on_table(self, 'run', 'tostring')}>"

    def __eq__(self, other: object) -> bool:
        return type(other) is OthersTable and other.__identity__ == self.__identity__

    def __hash__(self) -> int:
        return self.__identity__


class OthersList(MutableSequence[Any]):
    """A list inside another mod's table."""

    def __init__(self, table: OthersTable) -> None:
        self._table = table

    def __wire__(self, encoder: Any, depth: int) -> str:
        return self._table.__wire__(encoder, depth)  # type: ignore[misc]

    def __len__(self) -> int:
        return _on_table(self._table, "length")  # type: ignore[no-any-return]

    def __getitem__(self, index: Any) -> Any:
        keys = range(1, len(self) + 1)[index]
        return (
            list(map(self._table.__getitem__, keys))
            if isinstance(index, slice)
            else (self._table[keys])
        )

    def __setitem__(self, index: Any, value: Any) -> None:
        self._table[range(1, len(self) + 1)[index]] = value

    def __delitem__(self, index: Any) -> None:
        _on_table(self._table, "run", "remove", range(1, len(self) + 1)[index])

    def insert(self, index: int, value: Any) -> None:
        _on_table(self._table, "insert", len(range(len(self))[:index]) + 1, value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | OthersList) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))


class OthersData(HostHandle, RemoteContainer):
    """A container in another sandboxed mod's object."""

    __slots__ = ("__identity__", "__target__")
    __wire__ = GuestView.__wire__

    def __run__(self, operation: str, *args: Any) -> Any:
        return _on_table(self, "run", operation, *args)

    def __copy__(self, memo: object = None) -> Any:
        return _on_table(self, "contents")

    __deepcopy__ = __copy__


def _on_table(table: HostHandle, name: str, *args: Any) -> Any:
    return link.request_between_mods(Tables(), "view", table.__handle__, name, *args)


def _refuse(*args: Any, **keywords: Any) -> NoReturn:
    raise ModError("this is read-only. Change a copy of it instead.")


def _read_only_class(base: Any, names: str) -> Any:
    members: dict[str, Any] = dict.fromkeys(
        f"__setitem__ __delitem__ clear pop {names}".split(), _refuse
    )
    members["__reduce_ex__"] = lambda self, protocol: (base, (base(self),))  # A copy is plain.
    return type(base.__name__, (base,), members)


ReadOnlyList: Any = _read_only_class(list, "__iadd__ append extend insert remove reverse sort")
ReadOnlyDict: Any = _read_only_class(dict, "__ior__ popitem setdefault update")


class NamedValues(ReadOnlyDict):  # type: ignore[misc]
    """A read-only mapping whose keys are attributes too, as `mod.settings` is."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no '{name}' here.{did_you_mean(name, self)}")
        return self[name]

    __setattr__ = _refuse


_VIEWS: Final = {"list": GuestList, "array": GuestList, "dict": GuestDict, "set": GuestSet}


def _read_only(value: Any) -> Any:
    if type(value) is dict:
        return ReadOnlyDict({key: _read_only(item) for key, item in value.items()})
    if type(value) is list:
        return ReadOnlyList(map(_read_only, value))
    return frozenset(value) if type(value) is set else value


def _view(payload: list[Any]) -> Any:
    handle, kind, identity, target = payload
    view = proxy_for(handle, OthersData if kind == "shared data" else _VIEWS.get(kind, OthersTable))
    object.__setattr__(view, "__identity__", identity)
    object.__setattr__(view, "__target__", target)
    return OthersList(view) if kind == "shared list" else view


link.decoder.tags.update(v=_view, z=_read_only, M=NamedValues)
