"""`modhost list`."""

import json
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from modhost import Fault, ModRecord, Survey, printable
from modhost.bridge.languages import languages
from modhost.cli.mod_folder import survey_mods
from modhost.cli.options import DEFAULT_MODS, Game, Mods, NoPython, Sandboxed, python_rule
from modhost.cli.output import say
from modhost.core.text import mark_lines
from modhost.host.game import DEFAULT_GAME, make_game


def list_mods(
    mods: Mods = None,
    game: Game = DEFAULT_GAME,
    no_python: NoPython = False,
    sandbox: Sandboxed = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for tools.")] = False,
) -> None:
    """List the mods in load order, with their problems. None of their code runs."""
    folder = mods or DEFAULT_MODS
    listing = _listing(
        survey_mods(
            folder, make_game(game), python=python_rule(no_python=no_python, sandbox=sandbox)
        )
    )
    if as_json:
        typer.echo(json.dumps(listing, indent=2))
    else:
        say(*list(_lines(listing)) or [f"There are no mods in {folder.absolute()}."])


def _listing(found: Survey) -> dict[str, list[Any]]:
    faults: dict[str, list[Fault]] = {}
    for fault in found.faults:
        faults.setdefault(fault.mod, []).append(fault)
    mods = [_entry(record, faults.pop(printable(record.id), [])) for record in found.mods]
    return {"mods": mods, "problems": [str(fault) for rest in faults.values() for fault in rest]}


def _entry(record: ModRecord, faults: list[Fault]) -> dict[str, Any]:
    problems = [": ".join(filter(None, (fault.where, fault.message))) for fault in faults]
    problem = None if record.disabled else record.problem
    if problem and not any(fault.message in problem for fault in faults):
        problems.insert(0, problem)
    state, source = "ready" if record.state == "loaded" else record.state, record.source
    return {
        "id": record.id,
        "state": "disabled" if record.disabled else state,
        "version": record.version,
        "language": record.language,
        "full_rights": bool(source and source.language.has_full_rights and not record.sandboxed),
        "sandboxed": record.sandboxed,
        "description": record.manifest.description if record.manifest else "",
        "path": str((record.source or record.copies[0]).path),
        "problems": problems,
    }


def _lines(listing: dict[str, list[Any]]) -> Iterator[str]:
    mods = listing["mods"]
    versions = ["-" if mod["version"] in (None, "0") else mod["version"] for mod in mods]
    id_width = max((len(mod["id"]) for mod in mods), default=0)
    version_width = max(map(len, versions), default=0)
    for mod, version in zip(mods, versions, strict=True):
        known = languages().get(mod["language"])
        language = known.label_for(is_sandboxed=mod["sandboxed"]) if known else "-"
        yield f"{mod['id']:{id_width}}  {mod['state']:8}  {version:{version_width}}  {language}"
        yield from (mark_lines("    ", problem) for problem in mod["problems"])
    yield from listing["problems"]
