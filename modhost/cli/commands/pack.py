"""`modhost pack`."""

import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Final

import typer

from modhost import Limits, ModError, Survey
from modhost.cli.commands.sandbox import build_with_progress
from modhost.cli.mod_folder import existing_folder, find_mod, limits_of, survey_mods, trial_host
from modhost.cli.options import DEFAULT_MODS, Game, Mods
from modhost.cli.output import say
from modhost.core.faults.log_capture import capture_log
from modhost.core.fs.atomic import write_atomically
from modhost.host.game import DEFAULT_GAME, make_game
from modhost.host.lifecycle.syntax import syntax_fault
from modhost.loader.discovery.candidates import Candidate, InvalidMod, ModSource
from modhost.loader.discovery.mod_reader import read_mod
from modhost.loader.load_order import with_dependencies
from modhost.loader.packing import build_zip, files_to_pack, is_packed

_KNOWN_HIDDEN: Final = re.compile(r"\.(git|hg|svn|venv|vscode|idea|DS_Store|luarc|_|\w+_cache)")


def pack(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The mod's id, or its path.")],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", dir_okay=False, show_default="ID-VERSION.zip", help="Where to write."
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an older zip.")] = False,
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
) -> None:
    """Zip a mod for players. The same files always produce the same bytes."""
    path, root = Path(name), make_game(game)
    is_path = len(path.parts) > 1 and path.exists()
    folder = (mods or DEFAULT_MODS) if is_path else existing_folder(mods)
    limits = limits_of(root)
    found = survey_mods(folder, root)
    is_elsewhere = is_path and path.parent.resolve() != folder.resolve()
    source = _source(
        [read_mod(path, limits)] if is_elsewhere else find_mod(found, name).copies, limits
    )
    out = out or _default_path(source, folder)
    if out.suffix.lower() != ".zip":
        raise ModError(f"a game would not recognise {out} as a mod. End its name with .zip.")
    files = files_to_pack(source, limits, without=out)
    data = build_zip(files)
    _require_loadable(data, limits)
    if not force and os.path.lexists(out) and out.read_bytes() != data:
        raise ModError(f"{out} already exists. Raise the version, or pass --out or --force.")
    write_atomically(out, data)
    say(f"Packed {source.id} {source.version} into {out}: {len(files)} files.")
    if hidden := _hidden_names(source):
        say(f"Left out, as their names begin with a dot: {', '.join(hidden)}")
    if source.language.has_full_rights:
        say(*_rights_for_players(source, out, found, game))


def _rights_for_players(source: ModSource, packed: Path, found: Survey, game: str) -> list[str]:
    """Say whether players must trust a mod. It is tried in the sandbox, which is safe."""
    must_trust = f"each player must allow it: modhost trust {source.id}"
    if source.manifest.rights == "full":
        return [f"It asks for full rights, so {must_trust}"]
    if missing := build_with_progress(source.language.make_sandbox()):
        return [f"It contains Python. Without the sandbox, {must_trust}", f"Not tried: {missing}"]
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(packed, scratch)
        for path in _needed_by(source, found):
            (shutil.copytree if path.is_dir() else shutil.copy)(path, Path(scratch, path.name))
        with (
            capture_log("modhost", lambda record: None),
            trial_host(Path(scratch), game, python="sandboxed") as host,
        ):
            if not host.in_game:
                host.new_game()
            record = host.mods[source.id]
            state, problem = record.state, record.problem.replace(f"{scratch}{os.sep}", "")
    if state == "loaded":
        return ["It starts in the sandbox. To try all of it there, run: modhost test --sandbox"]
    if state == "waiting":
        return [f"It could not be tried in the sandbox: {problem}"]
    return [f"It does not run in the sandbox: {problem}"]


def _needed_by(source: ModSource, found: Survey) -> list[Path]:
    sources = {each.id: each.source for each in found.mods if each.source} | {source.id: source}
    needs = {id: [e.id for e in each.manifest.depends] for id, each in sources.items()}
    ids = set(with_dependencies([source.id], needs)) - {source.id}
    return [sources[id].path for id in sorted(ids) if id in sources]


def _source(found: Sequence[Candidate | None], limits: Limits) -> ModSource:
    if found[0] is None:
        raise ModError("that is not a mod. Name a mod's folder, or its .lua or .py file.")
    copies = [each for each in found if each and each.path.suffix.lower() != ".zip"]
    if not copies:
        raise ModError(f"{found[0].path} is already packed.")
    if isinstance(source := copies[0], InvalidMod):
        raise ModError(source.message, where=source.where, mod=source.id)
    if fault := syntax_fault(source, None, limits):
        raise fault.to_error()
    return source


def _default_path(source: ModSource, mods: Path) -> Path:
    """Return a path outside the mod folder, where the zip would be a second copy of the mod."""
    stem = source.id if source.version == "0" else f"{source.id}-{source.version}"
    is_inside = Path.cwd().resolve().is_relative_to(mods.resolve())
    return (mods.resolve().parent if is_inside else Path()) / re.sub(r"[*?|]", "_", f"{stem}.zip")


def _hidden_names(source: ModSource) -> list[str]:
    """Return the hidden files and folders that are not a known tool's, and so may be needed."""
    names = []
    for parent, folders, files in os.walk(source.path):
        hidden = [n for n in (*folders, *files) if n[0] == "." and not _KNOWN_HIDDEN.match(n)]
        names += [Path(parent, name).relative_to(source.path).as_posix() for name in hidden]
        folders[:] = filter(is_packed, folders)
    return sorted(names)


def _require_loadable(data: bytes, limits: Limits) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (trial := Path(scratch, "mod.zip")).write_bytes(data)
        if isinstance(found := read_mod(trial, limits), InvalidMod):
            raise ModError(f"the game would refuse this zip: {found.message}")
