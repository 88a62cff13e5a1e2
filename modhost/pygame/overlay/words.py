"""The overlay's own words and the mods' titles, in the player's language."""

from collections.abc import Callable
from typing import Any, Final, TypeAlias

from modhost import Host, ModRecord, SyncHost

AnyHost: TypeAlias = Host[Any] | SyncHost[Any]
Words: TypeAlias = Callable[..., str]

DOMAIN: Final = "modhost"
"""What mods call the overlay when they translate it."""
_LONGEST: Final = 2000
"""Any of the overlay's messages must fit in a widget, however a mod translates it."""


def words_of(host: AnyHost) -> Words:
    """Return a function from a key and arguments to one of the overlay's own messages."""
    return lambda key, **args: host.translations.text(key, args, domain=DOMAIN)[:_LONGEST]


def mod_title(host: AnyHost, record: ModRecord) -> str:
    stated = record.manifest.name if record.manifest else ""
    return (host.translations.find("mod-name", domain=record.id) or stated or record.id)[:200]
