"""The `Program` class for each language, and checking a mod's syntax with it."""

from modhost.core.errors import ModError
from modhost.core.faults import Fault, describe
from modhost.core.limits import Limits
from modhost.core.program import Program
from modhost.host.lifecycle.data_program import DataProgram
from modhost.loader.discovery.candidates import Language, ModSource


def program_class(language: Language) -> type[Program]:
    """Return a language's class. A game imports only the languages that its mods are in."""
    if language == "lua":
        from modhost.lua.program import LuaProgram

        return LuaProgram
    if language == "python":
        from modhost.python.program import PythonProgram

        return PythonProgram
    return DataProgram


def syntax_fault(source: ModSource, working: ModSource | None, limits: Limits) -> Fault | None:
    """Compile the entry file and whatever differs from the working version, running nothing."""
    if source is working:
        return None
    code = source.code
    before = working.code.sources if working and working.path == source.path else code.sources
    for name, text in code.sources.items():
        try:
            if name == code.entry or text != before.get(name):
                program_class(source.language).check(code, name, limits)
        except (ModError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
            where, length = code.files.show(name), limits.log_line_length
            return describe(error, mod=source.id, where=where, hook="", length=length)
    return None
