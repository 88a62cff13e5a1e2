"""A lupa runtime with its unsafe defaults turned off, and the host's scripts compiled for it."""

import functools
from collections.abc import Iterator
from importlib import resources
from importlib.resources.abc import Traversable
from time import thread_time
from typing import Any, NoReturn

from lupa import lua54  # Plain `lupa` is Lua 5.5, which mixes up Python objects.

from modhost.core.limits import Limits


def _refuse(*_: object) -> NoReturn:
    raise AttributeError("Lua cannot access the attributes of Python objects")


def new_interpreter() -> Any:
    """Return an interpreter that passes strings as bytes, so that none can fail to decode."""
    return lua54.LuaRuntime(
        encoding=None,
        register_eval=False,
        register_builtins=False,
        unpack_returned_tuples=True,
        attribute_handlers=(_refuse, _refuse),
        max_memory=0,  # No limit yet, but this turns the counting on.
    )


@functools.cache
def host_scripts(folder: str = "scripts") -> dict[bytes, bytes]:
    """Return a folder's bytecode by module name. Stripping marks its frames as the host's."""
    dump = new_interpreter().eval(
        b"function(text, name) return string.dump(assert(load(text, name)), true) end"
    )
    sources = _sources(resources.files(__package__) / folder)
    return {name.encode(): dump(text, name.encode()) for name, text in sources}


def _sources(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for each in folder.iterdir():
        if each.is_dir():
            yield from _sources(each, f"{prefix}{each.name}.")
        elif each.name.endswith(".lua"):
            yield prefix + each.name.removesuffix(".lua"), each.read_bytes()


def boot(interpreter: Any, host: dict[str, Any]) -> dict[str, Any]:
    """Run scripts/boot.lua with `host` as the module of that name, and return its exports."""
    scripts, table = host_scripts(), interpreter.table_from
    start = interpreter.globals().load(scripts[b"boot"], b"boot", b"b")
    exports = start(table(scripts), table({name.encode(): each for name, each in host.items()}))
    return {name.decode(): each for name, each in exports.items()}


def syntax_error(source: bytes, name: bytes, limits: Limits) -> bytes | None:
    """Compile a file within the limits of one call, and return Lua's message if that fails."""
    lua, deadline = new_interpreter(), thread_time() + limits.call_seconds
    compile = lua.globals().load(host_scripts()[b"sandbox.compile"], b"compile", b"b")()
    check = lua.eval(b"function(in_time) return function() assert(in_time()) end end")
    lua.set_max_memory(limits.memory_bytes + 2 * len(source))
    result = compile(source, b"@" + name, b"t", None, check(lambda: thread_time() < deadline))
    if not isinstance(result, tuple):
        return None
    if thread_time() >= deadline:
        raise limits.exceeded("call_seconds", "this file takes too long to compile")
    if result[1] == b"not enough memory":
        raise limits.exceeded("memory_bytes", "this file takes too much memory to compile")
    problem: bytes = result[1]
    return problem.partition(b"\nstack traceback:")[0]
