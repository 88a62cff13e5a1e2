"""Checking a mod's syntax."""

from modhost.core.errors import ModError
from modhost.core.faults.fault import Fault, describe
from modhost.core.limits import Limits
from modhost.loader.discovery.candidates import ModSource


def syntax_fault(source: ModSource, working: ModSource | None, limits: Limits) -> Fault | None:
    """Compile the entry file and whatever differs from the working version, running nothing."""
    if source is working:
        return None
    code = source.code
    before = working.code.sources if working and working.path == source.path else code.sources
    for name, text in code.sources.items():
        try:
            if name == code.entry or text != before.get(name):
                source.language.runtime_class().check(code, name, limits)
        except (ModError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
            where, length = code.files.show(name), limits.log_line_length
            return describe(error, mod=source.id, where=where, hook="", length=length)
    return None
