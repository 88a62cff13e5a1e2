"""The settings as a mod reads them."""

from collections.abc import Iterator, Mapping
from typing import Any

from modhost.core.text import did_you_mean
from modhost.core.values.data import deep_copy


class Settings(Mapping[str, Any]):
    """A mod's settings, which it reads as `settings.damage` or as `settings["damage"]`."""

    def __init__(self, values: dict[str, Any]) -> None:
        self._values: dict[str, Any] = deep_copy(values)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._values:
            hint = did_you_mean(name, self._values) or " Declare it in mod.toml."
            raise AttributeError(f"the mod has no setting '{name}'.{hint}")
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)
