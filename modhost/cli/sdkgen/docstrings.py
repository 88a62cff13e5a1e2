"""Finding docstrings, and escaping them for the files that quote them."""

import ast
import functools
import inspect
import itertools
import re
import sys
from types import ModuleType
from typing import Final

from modhost import printable

NOTICE: Final = "Written by `modhost sdk`, which overwrites any edit."

_CODE_OR_MARKUP: Final = re.compile(r"(`[^`]+`)|[\\`<\[*&]|^[-@|#>~+=]")


def class_doc(cls: type) -> str:
    """Return a class's own docstring, ignoring one that `dataclass` or `NamedTuple` generated."""
    doc = vars(cls).get("__doc__") or ""
    return "" if doc.startswith(f"{cls.__name__}(") else inspect.cleandoc(doc)


def member_doc(cls: type, name: str) -> str:
    """Return the nearest docstring of a method, property or field, in `cls` or a base."""
    for base in cls.__mro__:
        member = vars(base).get(name)
        if isinstance(member, property) or inspect.isfunction(member):
            doc = member.__doc__
        else:
            doc = _field_docs(sys.modules.get(base.__module__)).get((base.__name__, name))
        if doc:
            return inspect.cleandoc(doc)
    return ""


def paragraphs(doc: str) -> list[str]:
    """Return each paragraph as one line of Markdown, with markup and annotations escaped."""
    lines = (" ".join(each.split()) for each in re.split(r"\n\s*\n", printable(doc)))
    return [
        _CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", line)
        for line in lines
        if line
    ]


def inline_markdown(doc: str) -> str:
    return " ".join(paragraphs(doc))


@functools.cache
def _field_docs(module: ModuleType | None) -> dict[tuple[str, str], str]:
    """Return the string below each annotated field, by class and field. Python discards them."""
    try:
        tree = ast.parse(inspect.getsource(module) if module else "")
    except (OSError, TypeError):  # Built in, or frozen without its source.
        return {}
    docs = {}
    for cls in (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)):
        for pair in itertools.pairwise(cls.body):
            match pair:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(doc))):
                    docs[cls.name, name] = doc
    return docs
