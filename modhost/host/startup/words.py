"""One mod's translated words, and whether those that its start-up took have changed since."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Final

from modhost.content.catalog import Catalog
from modhost.content.translations.translations import Translations
from modhost.core.errors import ModError
from modhost.core.ownership.owner import Owner, acting_as

_NOTED: Final = 500


class ModWords:
    """What `mod.t` and `mod.title_of` do."""

    def __init__(self, translations: Translations, registries: Catalog, owner: Owner) -> None:
        self._translations, self._registries, self._owner = translations, registries, owner
        self._at_start: list[tuple[Callable[[], str], str]] = []

    @property
    def are_stale(self) -> bool:
        """Whether the mod holds words, such as a panel's title, that a restart would change."""
        return any(translate() != text for translate, text in self._at_start)

    def text(self, key: str, args: Mapping[str, Any]) -> str:
        if not isinstance(key, str):
            raise ModError(f"mod.t needs the key of a message, not {key!r:.40}.")
        return self._noted(partial(self._translations.text, key, args, domain=self._owner.id))

    def title_of(self, registry: str, name: str) -> str:
        with acting_as(self._owner):
            full_name = self._registries.require(registry).full_name(name)
        return self._noted(partial(self._translations.title_of, registry, full_name))

    def _noted(self, translate: Callable[[], str]) -> str:
        text = translate()
        if self._owner.is_starting and len(self._at_start) < _NOTED:
            self._translations.is_used = True
            self._at_start.append((translate, text))
        return text
