"""`modhost init`."""

import os
import shutil
from pathlib import Path

from modhost.cli.bundled import bundled
from modhost.cli.commands.sdk import write_editor_setup
from modhost.cli.options import DEFAULT_MODS, Game, NewMods
from modhost.cli.output import say
from modhost.core.fs.filenames import is_junk
from modhost.host.game import DEFAULT_GAME, make_game
from modhost.loader.discovery.id_from_filename import loose_key, parse_path


def main(mods: NewMods = DEFAULT_MODS, game: Game = DEFAULT_GAME) -> None:
    """Create a mod folder with the samples and editor set-up. Existing files are kept."""
    root = make_game(game)
    mods.mkdir(parents=True, exist_ok=True)
    samples = _copy_samples(mods) if game == DEFAULT_GAME else []
    if samples:
        say(f"Added sample mods to {mods}: {', '.join(samples)}")
    for path in write_editor_setup(mods, type(root)):
        say(f"Wrote {path}")
    say(f"{mods} is ready. Next: modhost new NAME, and modhost run")


def _copy_samples(mods: Path) -> list[str]:
    """Copy each sample and its test, unless a mod of that name exists. Return the ids copied."""
    taken = {loose_key(parse_path(path).id) for path in mods.iterdir()}
    added = set()
    for sample in bundled("mods").iterdir():
        id, copy = sample.stem.removeprefix("test_"), mods / sample.name
        if is_junk(sample.name) or loose_key(id) in taken or os.path.lexists(copy):
            continue
        added.add(id)
        for file in sorted(sample.rglob("*")) if sample.is_dir() else [sample]:
            inside = file.relative_to(sample.parent)
            if file.is_file() and not any(map(is_junk, inside.parts)):
                (mods / inside).parent.mkdir(exist_ok=True, parents=True)
                shutil.copyfile(file, mods / inside)  # Not its mode: the original may be read-only.
    return sorted(added)
