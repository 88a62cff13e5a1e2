"""Finding a mod's functions in its source by what they say, wherever they stand in the file."""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from types import CodeType
from typing import Final, NamedTuple

from modhost.core.errors import ModError
from modhost.core.program import Code
from modhost.python.package import compile_file

_DEFINITIONS: Final = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_BINDERS: Final = ("staticmethod", "classmethod", "property")


class FunctionDefinition(NamedTuple):
    """One `def` or `lambda`."""

    file: str
    fingerprint: str
    code: CodeType


class Definitions:
    """The functions in a mod's files, each of which is parsed when it is first needed."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._files = {code.files.show(name): name for name in code.sources}
        self._by_file: dict[str, dict[str, FunctionDefinition]] = {}
        self._by_code: dict[tuple[str, CodeType], FunctionDefinition] = {}

    def file_of(self, code: CodeType) -> str | None:
        return self._files.get(code.co_filename)

    def of(self, code: CodeType) -> FunctionDefinition | None:
        """Return the definition of a running function's code, if it is the mod's."""
        if (file := self.file_of(code)) is None:
            return None
        self._parse(file)
        return self._by_code.get((file, code))

    def find(self, file: str, fingerprint: str) -> FunctionDefinition | None:
        return self._parse(file).get(fingerprint) if file in self._code.sources else None

    def is_value(self, name: str) -> bool:
        """Return whether the source does more with a function or a class than call it."""
        return name == "<lambda>" or name in self._names[0]

    def is_assigned(self, place: str) -> bool:
        """Return whether a variable, as "file:name", is given a new value, not another's."""
        return place in self._names[1]

    @cached_property
    def _names(self) -> tuple[set[str], set[str]]:
        values, assigned = set[str](), set[str]()
        for file in self._code.sources:
            try:
                nodes = list(ast.walk(self._tree(file)))
            except (ModError, SyntaxError, ValueError, RecursionError):  # It is never imported.
                continue
            values.update(_used_as_values(nodes))
            assigned.update(f"{file}:{name}" for name in _assigned(nodes))
        return values, assigned

    def _tree(self, file: str) -> ast.Module:
        return ast.parse(self._code.text(file))

    def _parse(self, file: str) -> dict[str, FunctionDefinition]:
        if file not in self._by_file:
            nodes = defaultdict(list)
            for node in ast.walk(self._tree(file)):
                if isinstance(node, _DEFINITIONS):
                    first = min(
                        each.lineno for each in (node, *getattr(node, "decorator_list", ()))
                    )
                    nodes[getattr(node, "name", "<lambda>"), first].append(node)
            found = self._by_file[file] = {}
            for code in _inner_code(compile_file(self._code, file)):
                if candidates := nodes[code.co_name, code.co_firstlineno]:
                    text = _hash(self._text(file, _enclosing(code, candidates)))
                    fingerprint = f"{text}-{_hash(' '.join(code.co_freevars))[:4]}"
                    definition = self._by_code[file, code] = FunctionDefinition(
                        file, fingerprint, code
                    )
                    found.setdefault(fingerprint, definition)
        return self._by_file[file]

    def _text(self, file: str, node: ast.AST) -> str:
        try:
            return ast.unparse(node)
        except (RecursionError, ValueError):  # A long expression, or a huge number.
            return ast.get_source_segment(self._code.text(file), node) or ""


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _inner_code(code: CodeType) -> Iterator[CodeType]:
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield each
            yield from _inner_code(each)


def _enclosing(code: CodeType, nodes: Sequence[ast.AST]) -> ast.AST:
    """Of several lambdas on one line, return the innermost whose body holds all of `code`."""
    spans = [(a, c, b, d) for a, b, c, d in code.co_positions() if a and b and d and c is not None]

    def holds(body: ast.expr) -> bool:
        start, end = (
            (body.lineno, body.col_offset),
            (body.end_lineno or 0, body.end_col_offset or 0),
        )
        return all(start <= (a, c) and (b, d) <= end for a, c, b, d in spans)

    lambdas = [each for each in nodes if isinstance(each, ast.Lambda) and holds(each.body)]
    return max(lambdas, key=lambda each: each.col_offset) if lambdas else nodes[0]


def _assigned(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        is_assignment = isinstance(node, ast.Assign | ast.AnnAssign)
        if is_assignment and not isinstance(node.value, ast.Name | ast.Attribute | ast.Subscript):  # type: ignore[attr-defined]
            for target in getattr(node, "targets", None) or [node.target]:  # type: ignore[attr-defined]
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
    names = {_name(each) for each in read if id(each) not in other}
    for node in nodes:
        if isinstance(node, ast.alias) and node.asname in names:
            names.add(node.name)
        elif any(_name(each) not in _BINDERS for each in getattr(node, "decorator_list", ())):
            names.add(node.name)  # type: ignore[attr-defined]
    return names


def _name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
