"""A lupa runtime with its unsafe defaults turned off, and the host's scripts compiled for it."""

import functools
from importlib import resources
from typing import Any, NoReturn

from lupa import lua54  # Plain `lupa` is Lua 5.5, which mixes up Python objects.


def _refuse(*_: object) -> NoReturn:
    raise AttributeError("Lua cannot look into Python objects")


def new_interpreter() -> Any:
    """Strings cross as bytes, so nothing that Lua holds can fail to decode."""
    return lua54.LuaRuntime(
        encoding=None,
        register_eval=False,
        register_builtins=False,
        unpack_returned_tuples=True,
        attribute_handlers=(_refuse, _refuse),
        max_memory=0,  # No limit yet, but this turns the counting on.
    )


@functools.cache
def host_scripts() -> dict[bytes, bytes]:
    """The bytecode of scripts/*.lua. It is stripped, which marks its frames as the host's."""
    dump = new_interpreter().eval(
        b"function(text, name) return string.dump(assert(load(text, name)), true) end"
    )
    return {
        script.name.removesuffix(".lua").encode(): dump(script.read_bytes(), script.name.encode())
        for script in (resources.files(__package__) / "scripts").iterdir()
        if script.name.endswith(".lua")
    }


def syntax_error(source: bytes, name: bytes) -> bytes | None:
    load = new_interpreter().globals().load
    result = load(source, b"@" + name, b"t")
    return result[1] if isinstance(result, tuple) else None
