"""Finding the mod folder, and the mods in it."""

from pathlib import Path
from typing import Any

from modhost import Limits, ModError, ModRecord, Survey, SyncHost, did_you_mean, survey
from modhost.cli.options import DEFAULT_MODS
from modhost.host.base import state_of
from modhost.host.game import game_version, host_options, make_game, starts_at_title
from modhost.host.lifecycle.rights import PythonRule


def existing_folder(mods: Path | None) -> Path:
    if mods is None and not DEFAULT_MODS.is_dir():
        raise ModError("there is no mods folder here. Run modhost init, or pass --mods DIR.")
    return mods or DEFAULT_MODS


def limits_of(game: object) -> Limits:
    return host_options(game).get("limits") or Limits()


def survey_mods(folder: Path, game: object, **options: Any) -> Survey:
    return survey(folder, api_version=str(game_version(game)), **host_options(game), **options)


def trial_host(mods: Path | None, game: str, *, python: PythonRule) -> SyncHost[Any]:
    """Return a host that tries the folder's mods on a new game. It has not started yet."""
    root = make_game(game)
    host = SyncHost(
        root,
        existing_folder(mods),
        python=python,
        in_game=not starts_at_title(root),
        **host_options(root),
    )
    state_of(host).is_trial = True
    return host


def find_mod(found: Survey, name: str) -> ModRecord:
    """Return the mod with this id, or at this path."""
    by_id = {record.id: record for record in found.mods}
    paths = {copy.path.absolute(): record for record in found.mods for copy in record.copies}
    by_name = {path.name: record for path, record in paths.items()}
    if record := by_id.get(name) or by_name.get(name) or paths.get(Path(name).absolute()):
        return record
    hint = did_you_mean(name, by_id) or " Run modhost list to see the ids."
    raise ModError(f"there is no mod '{name}'.{hint}")
