"""`modhost init` and `new`, which make a mod folder and a mod from the bundled files."""

import os
import re
import shutil
from pathlib import Path
from typing import Annotated, Final

import tomlkit
import typer

from modhost import ModError
from modhost.cli.bundled import bundled
from modhost.cli.commands.sdk import write_editor_setup
from modhost.cli.mod_folder import survey_mods
from modhost.cli.options import DEFAULT_MODS, Game, NewMods
from modhost.cli.output import say
from modhost.core.fs.atomic import drafting, rename
from modhost.core.fs.filenames import is_device, is_junk
from modhost.host.game import DEFAULT_GAME, make_game
from modhost.loader.discovery.id_from_filename import loose_key, parse_path

_NAME: Final = re.compile(r"\w(?:[\w .'()+&-]{0,62}[\w)'])?")
_TEMPLATE_GAME: Final = "from modhost.tower import Tower as Game"


def init(mods: NewMods = DEFAULT_MODS, game: Game = DEFAULT_GAME) -> None:
    """Create a mod folder with the samples and editor set-up. Existing files are kept."""
    root = make_game(game)
    mods.mkdir(parents=True, exist_ok=True)
    samples = _copy_samples(mods) if game == DEFAULT_GAME else []
    if samples:
        say(f"Added sample mods to {mods}: {', '.join(samples)}")
    for path in write_editor_setup(mods, type(root), game):
        say(f"Wrote {path}")
    say(f"{mods} is ready. Next: modhost new NAME, and modhost run")


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The mod's id and folder.")],
    lua: Annotated[bool, typer.Option("--lua/--python", help="The mod's language.")] = True,
    mods: NewMods = DEFAULT_MODS,
    game: Game = DEFAULT_GAME,
) -> None:
    """Create a working mod with a passing test."""
    _check_name(name)
    root, folder = make_game(game), mods / name
    taken = {record.id.casefold(): record.copies[0].path for record in survey_mods(mods, root).mods}
    if os.path.lexists(other := taken.get(name.casefold(), folder)):
        raise ModError(f"{other} already exists. Choose another name.")
    files = _files(name, "lua" if lua else "py", root)
    with drafting(folder) as draft:  # So that a running game never sees half of it.
        draft.mkdir()
        for file, text in files.items():
            (draft / file).write_text(text, "utf-8")
        rename(draft, folder)
    for file in files:
        say(f"Wrote {folder / file}")
    write_editor_setup(mods, type(root), game)
    say("Next: modhost run, and type hello. Edits take effect as you save them.")
    say("Then: modhost test, modhost check and modhost pack NAME")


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


def _check_name(name: str) -> None:
    if not _NAME.fullmatch(name) or is_device(name) or is_junk(name) or name == "settings.toml":
        raise ModError(
            f"{name!r} is not a valid folder name on every system. "
            "Use up to 64 letters, digits, spaces, - and _, such as lava_floors."
        )


def _files(name: str, suffix: str, game: object) -> dict[str, str]:
    """Return the mod's files. Only the manifest contains the name, quoted by a TOML writer."""
    templates = bundled("sdk") / "templates"
    language = templates / ("lua" if suffix == "lua" else "python")
    manifest = tomlkit.parse((templates / "mod.toml").read_text("utf-8"))
    manifest["id"] = name
    main = (language / f"main.{suffix}").read_text("utf-8")
    test = (language / f"test_main.{suffix}").read_text("utf-8")
    stem = re.sub(r"\W", "_", name)
    return {
        "mod.toml": tomlkit.dumps(manifest),
        f"main.{suffix}": main.replace(_TEMPLATE_GAME, _import_of(type(game))),
        f"test_{stem}.{suffix}": test,
    }


def _import_of(cls: type) -> str:
    if not all(map(str.isidentifier, [*cls.__module__.split("."), cls.__qualname__])):
        return "from typing import Any as Game"
    return f"from {cls.__module__} import {cls.__qualname__} as Game"
