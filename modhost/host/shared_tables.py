"""A Lua table that its mod has given to others by reference, because it has methods."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.expose import expose
from modhost.core.foreign import ForeignObject
from modhost.lua.bridge.views import FieldView, View


class SharedTable(View):
    """Each use of it runs in the mod that owns it. In Python it has items and attributes."""

    kind = "shared"

    def __init__(self, origin: ForeignObject, operate: Callable[..., Any]) -> None:
        self.origin: Final = origin
        self._operate: Final = operate

    @property
    def identity(self) -> int:
        return id(self.origin)

    @expose
    def operate(self, name: str, *args: Any) -> Any:
        return self._operate(name, *args)

    def get(self, key: Any, default: Any = None) -> Any:
        return default if (value := self.operate("index", key)) is None else value

    def set(self, key: Any, value: Any) -> None:
        self.operate("newindex", key, value.copy() if isinstance(value, FieldView) else value)

    def length(self) -> int:
        return int(self.operate("len"))

    def keys(self) -> list[Any]:
        return list(self.operate("keys"))

    def copy(self) -> Any:
        raise ModError("another mod's table with methods cannot be stored. Store its data.")

    def __getitem__(self, key: Any) -> Any:
        if (value := self.get(key)) is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key: Any, value: Any) -> None:
        self.set(key, value)

    def __contains__(self, key: Any) -> bool:
        return self.get(key) is not None

    def __iter__(self) -> Iterator[Any]:
        return iter(self.keys())

    def __len__(self) -> int:
        return len(self.keys())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SharedTable) and other.origin is self.origin

    def __hash__(self) -> int:
        return self.identity

    def items(self) -> list[tuple[Any, Any]]:
        return [(key, self.get(key)) for key in self.keys()]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or (value := self.get(name)) is None:
            raise AttributeError(f"this table has no field '{name}'")
        takes_self = getattr(value, "parameters", ())[:1] == ("self",)
        return functools.partial(value, self) if takes_self else value

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("origin", "_operate"):
            super().__setattr__(name, value)
        else:
            self.set(name, value)
