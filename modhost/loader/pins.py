"""`mods.lock`: the exact versions and hashes of a set of mods."""

import re
from collections.abc import Mapping
from typing import Any, Final, NamedTuple

from modhost.core.errors import ModError
from modhost.loader import toml
from modhost.loader.manifests.requirements import checked_id
from modhost.loader.manifests.versions import Version

LOCK_NAME: Final = "mods.lock"
_FORMAT: Final = 1


class Pin(NamedTuple):
    """One version and, if it came as a zip, that file's hash."""

    version: Version
    sha256: str | None = None


def lock_text(
    pins: Mapping[str, Pin], name: str = LOCK_NAME, more: Mapping[str, Any] | None = None
) -> str:
    import tomlkit

    mods = {
        id: {"version": str(pin.version), **({"sha256": pin.sha256} if pin.sha256 else {})}
        for id, pin in sorted(pins.items())
    }
    text: str = tomlkit.dumps({"format": _FORMAT, "mods": mods, **(more or {})})
    return f"# Install exactly these mods with: modhost sync {name}\n{text}"


def read_lock(text: str, shown: str) -> dict[str, Pin]:
    data = toml.parse(text, shown)
    if type(number := data.get("format")) is int and number > _FORMAT:
        raise ModError(
            f"this lock file has the newer format {number}. Update the game.", where=shown
        )
    if number not in (_FORMAT, str(_FORMAT)) or not isinstance(mods := data.get("mods"), dict):
        raise ModError(
            "this is neither a lock file nor a save. modhost lock writes one.", where=shown
        )
    pins = {}
    for id, table in mods.items():
        try:
            pins[checked_id(id)] = _pin(table)
        except ValueError as problem:
            raise ModError(f"{problem}.", where=toml.locate(text, shown, [id])) from None
    return pins


def _pin(table: Any) -> Pin:
    if not isinstance(table, dict) or not isinstance(version := table.get("version"), str):
        raise ValueError('each mod needs a version in quotes, such as version = "1.0"')
    if unknown := table.keys() - {"version", "sha256"}:
        raise ValueError(f"there is no key {min(unknown)!r:.60}. The keys are version and sha256")
    sha256 = table.get("sha256")
    if sha256 is not None and not re.fullmatch("[0-9a-fA-F]{64}", str(sha256)):
        raise ValueError("a sha256 is 64 hexadecimal digits")
    return Pin(Version.parse(version), sha256 and str(sha256).lower())
