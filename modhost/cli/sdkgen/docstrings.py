"""Finding docstrings, and escaping them for the files that quote them."""

import ast
import functools
import inspect
import itertools
import re
import sys
from types import ModuleType
from typing import Final, NamedTuple

from modhost import printable

NOTICE: Final = "Written by `modhost sdk`, which overwrites any edit."

_CODE_OR_MARKUP: Final = re.compile(r"(`[^`]+`)|[\\`<\[*&]|^[-@|#>~+=]")


class Declaration(NamedTuple):
    """The statement that defines a name, and its docstring."""

    node: ast.stmt
    doc: str


def class_doc(cls: type) -> str:
    """Return a class's own docstring, ignoring one that `dataclass` or `NamedTuple` generated."""
    doc = vars(cls).get("__doc__") or ""
    return "" if doc.startswith(f"{cls.__name__}(") else inspect.cleandoc(doc)


def member_doc(cls: type, name: str) -> str:
    """Return the nearest docstring of a method, property or field, in `cls` or a base."""
    for base in cls.__mro__:
        member, declared = vars(base).get(name), members_of(base).get(name)
        doc = member.__doc__ if isinstance(member, property) or inspect.isfunction(member) else None
        if doc := doc or (declared and declared.doc):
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


def members_of(cls: type) -> dict[str, Declaration]:
    """Return what a class's own source declares, in its body and in its `__init__`."""
    return _declarations(sys.modules.get(cls.__module__)).get(cls.__name__, {})


def globals_of(module: ModuleType) -> dict[str, Declaration]:
    return _declarations(module).get("", {})


@functools.cache
def _declarations(module: ModuleType | None) -> dict[str, dict[str, Declaration]]:
    """Parse a module, since Python discards the docstrings of fields and constants."""
    try:
        tree = ast.parse(inspect.getsource(module) if module else "")
    except (OSError, TypeError):  # Built in, or frozen without its source.
        return {}
    classes = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    return {"": _declared_in(tree.body), **{cls.name: _declared_in(cls.body) for cls in classes}}


def _declared_in(body: list[ast.stmt], prefix: str = "") -> dict[str, Declaration]:
    found: dict[str, Declaration] = {}

    def add(name: str, new: Declaration) -> None:
        if name not in found or (new.doc and not found[name].doc):
            found[name] = new

    for node, below in itertools.zip_longest(body, body[1:]):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() if not prefix:
                add(node.name, Declaration(node, ast.get_docstring(node) or ""))
                if node.name == "__init__":
                    for name, attribute in _declared_in(node.body, "self.").items():
                        add(name, attribute)
            case ast.If(body=branch):
                for name, conditional in _declared_in(branch, prefix).items():
                    add(name, conditional)
            case ast.AnnAssign(target) | ast.Assign([target]):
                text, doc = ast.unparse(target), ast.get_docstring(ast.Module([below], []))
                if text.startswith(prefix) and (name := text.removeprefix(prefix)).isidentifier():
                    add(name, Declaration(node, doc or ""))
    return found


def renamed_to(new_name: str) -> str:
    """Return what is said of an old name, or "" if there is no new one."""
    return new_name and f"Deprecated: it is now `{new_name}`."
