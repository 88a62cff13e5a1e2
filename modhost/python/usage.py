"""How a Python mod's source uses its names, which decides what a stranger's save may name."""

import ast
from collections.abc import Iterator
from typing import Final

from modhost.bridge.runtime import Code
from modhost.core.errors import ModError

_BINDERS: Final = ("staticmethod", "classmethod", "property")


class NameUsage:
    """What the files of one version of a mod do with names."""

    def __init__(self, code: Code) -> None:
        self._values: set[str] = set()
        self._assigned: set[str] = set()
        for file in code.sources:
            try:
                nodes = list(ast.walk(ast.parse(code.text(file))))
            except (ModError, SyntaxError, ValueError, RecursionError):  # It is never imported.
                continue
            self._values.update(_used_as_values(nodes))
            self._assigned.update(f"{file}:{name}" for name in _assigned(nodes))

    def is_value(self, name: str) -> bool:
        """Return whether the source does more with a function or a class than call it."""
        return name == "<lambda>" or name in self._values

    def is_assigned(self, place: str) -> bool:
        """Return whether a variable, as "file:name", is given a new value, not another's."""
        return place in self._assigned


def _assigned(nodes: list[ast.AST]) -> Iterator[str]:
    for node in (each for each in nodes if isinstance(each, ast.Assign | ast.AnnAssign)):
        if not isinstance(node.value, ast.Name | ast.Attribute | ast.Subscript):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                yield from (each.id for each in ast.walk(target) if isinstance(each, ast.Name))


def _used_as_types(node: ast.AST) -> list[ast.AST | None]:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr="storable"), args)):
            return [*args]
        case ast.Call(ast.Name("isinstance" | "issubclass"), [_, classes]):
            return [classes]
        case ast.ClassDef(bases=bases):
            return [*bases]
    return [getattr(node, name, None) for name in ("annotation", "returns", "type")]


def _used_as_values(nodes: list[ast.AST]) -> set[str]:
    """Return the names that are read for anything but a call, a member or a type."""
    other = {id(each.func) for each in nodes if isinstance(each, ast.Call)}
    other |= {id(each.value) for each in nodes if isinstance(each, ast.Attribute)}
    types = (each for node in nodes for each in _used_as_types(node) if each)
    other |= {id(part) for each in types for part in ast.walk(each)}
    read = (each for each in nodes if type(getattr(each, "ctx", None)) is ast.Load)
    names = {name_of(each) for each in read if id(each) not in other}
    for node in nodes:
        if isinstance(node, ast.alias) and node.asname in names:
            names.add(node.name)
        elif any(name_of(each) not in _BINDERS for each in getattr(node, "decorator_list", ())):
            names.add(node.name)  # type: ignore[attr-defined]
    return names


def name_of(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
