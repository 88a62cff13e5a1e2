"""The `Program` class for each language, and checking a mod's syntax with it."""

from typing import Final

from modhost.core.errors import ModError
from modhost.core.faults import Fault, describe
from modhost.core.limits import Limits
from modhost.core.program import Program
from modhost.host.lifecycle.data_program import DataProgram
from modhost.loader.discovery.candidates import Language, ModSource
from modhost.lua.program import LuaProgram
from modhost.python.program import PythonProgram

PROGRAMS: Final[dict[Language, type[Program]]] = {
    "lua": LuaProgram,
    "python": PythonProgram,
    "data": DataProgram,
}


def syntax_fault(source: ModSource, working: ModSource | None, limits: Limits) -> Fault | None:
    """Compile the entry file and whatever differs from the working version, running nothing."""
    if source is working:
        return None
    code = source.code
    before = working.code.sources if working and working.path == source.path else code.sources
    for name, text in code.sources.items():
        try:
            if name == code.entry or text != before.get(name):
                PROGRAMS[source.language].check(code, name, limits)
        except (ModError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
            where, length = code.files.show(name), limits.log_line_length
            return describe(error, mod=source.id, where=where, hook="", length=length)
    return None
