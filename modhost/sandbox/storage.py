"""A copy of a sandboxed mod's storage that passes each change on, as a test or a game expects."""

from collections.abc import Callable
from typing import Any, Final, TypeAlias

from modhost.core.state.dumper import Unregistered

Path: TypeAlias = tuple[Any, ...]
"""The keys that lead from `mod.storage` to a container."""
Send: TypeAlias = Callable[[Path, str, tuple[Any, ...], dict[str, Any]], object]
"""Calls a method of the container at a path."""

_CHANGING: Final[dict[type, str]] = {
    dict: "__setitem__ __delitem__ __ior__ clear pop popitem setdefault update",
    list: "__setitem__ __delitem__ __iadd__ append clear extend insert pop remove reverse sort",
    set: "__ior__ __isub__ add clear discard remove update",
}


def _passing_on(base: type, name: str) -> Callable[..., Any]:
    def method(self: Any, *args: Any, **keywords: Any) -> Any:
        self.__send__(self.__path__, name, args, keywords)
        return getattr(base, name)(self, *args, **keywords)

    return method


def _editable_class(base: Any, names: str) -> Any:
    members: dict[str, Any] = {name: _passing_on(base, name) for name in names.split()}
    members["__reduce_ex__"] = lambda self, protocol: (base, (base(self),))  # A copy is plain.
    members["__repr__"] = lambda self: repr(base(self)) if base is set else base.__repr__(self)
    return type(base.__name__, (base,), members)


_EDITABLE: Final = {base: _editable_class(base, names) for base, names in _CHANGING.items()}


class StoredInstance(_EDITABLE[dict]):  # type: ignore[misc,valid-type,type-arg]
    """The fields of an instance, as attributes. Its class stays in the guest."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"this copy of a sandboxed mod's object has no field {name!r}")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


_EDITABLE[Unregistered] = StoredInstance


def editable(storage: dict[Any, Any], send: Send) -> dict[Any, Any]:
    """Return the same data in containers that call `send` before each change."""
    made: dict[int, Any] = {}
    pending: list[Any] = []

    def wrap(value: Any, path: Path) -> Any:
        if (cls := _EDITABLE.get(type(value))) is not None and id(value) not in made:
            copy = made[id(value)] = cls(value)
            vars(copy).update(__path__=path, __send__=send)
            pending.append((value, copy))
        return made[id(value)] if cls else value

    root: dict[Any, Any] = wrap(storage, ())
    for value, copy in pending:
        if not isinstance(value, set):
            base: Any = dict if isinstance(value, dict) else list
            for key, item in value.items() if base is dict else enumerate(value):
                base.__setitem__(copy, key, wrap(item, (*copy.__path__, key)))
    return root
