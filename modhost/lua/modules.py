"""Finds what `require` names among a mod's own files."""

from modhost.core.errors import ModError
from modhost.core.program import Code
from modhost.core.text import did_you_mean, shorten


def source_of(code: Code, name: str) -> bytes:
    """A first line that starts with `#` is skipped, as stock Lua does in a file."""
    text = code.text(name)
    return ("--" + text if text.startswith("#") else text).encode()


def find_module(code: Code, module: str) -> dict[str, object]:
    """Case decides only between two files, so a mod written on Windows runs everywhere."""
    stem = module.replace("\\", "/").removeprefix("./").replace(".", "/")
    folded = {name.casefold(): name for name in code.sources}
    for wanted in (f"{stem}.lua", f"{stem}/init.lua"):
        if file := wanted if wanted in code.sources else folded.get(wanted.casefold()):
            return {"file": file, "text": source_of(code, file)}
    known = [name[: -len(".lua")].replace("/", ".") for name in code.sources]
    raise ModError(
        f"module '{shorten(module, 100)}' not found: the mod has no {shorten(stem, 100)}.lua, "
        f"and require reaches only its own files.{did_you_mean(module, known)}"
    )
