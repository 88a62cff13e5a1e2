"""Hints to add to Python's own errors about the use of modhost's classes."""

import inspect
import re
import sys
from typing import Final

from modhost.core.exposure.introspection import signature_of
from modhost.core.text import did_you_mean, it_has

_BAD_CALL: Final = re.compile(r"(\w+)\.(\w+)\(\) (?:missing|takes|got) ")


def hint_for(error: BaseException, text: str) -> str:
    """Return sentences to append to `text`, which is Python's message for `error`, or ""."""
    if type(error) is AttributeError and isinstance(error.name, str):
        is_ours = str(type(error.obj).__module__).startswith("modhost.")
        if not (is_ours and text.endswith(f"has no attribute '{error.name}'")):
            return ""
        names = [name for name in dir(error.obj) if not name.startswith("_")]
        hint = did_you_mean(error.name, names) or it_has(names)
        return f".{hint}" if hint else ""
    if type(error) is TypeError and (call := _BAD_CALL.search(text)):
        method = getattr(getattr(sys.modules["modhost"], call[1], None), call[2], None)
        if inspect.isfunction(method) and not call[2].startswith("_"):
            signature = signature_of(method)
            parameters = list(signature.parameters.values())[1:]
            bare = (str(each.replace(annotation=each.empty)) for each in parameters)
            return f". Call it as {call[2]}({', '.join(bare)})."
    return ""
