"""Finding a mod's functions in its source by what they say, wherever they stand in the file."""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from types import CodeType
from typing import Final, NamedTuple

from modhost.core.program import Code
from modhost.python.package import compile_file

_DEFINITIONS: Final = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_TIMERS: Final = ("after", "every")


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
        self._handed_over: set[str] | None = None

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

    def is_timer(self, definition: FunctionDefinition) -> bool:
        """Return whether the source hands this function to `after` or `every`."""
        if self._handed_over is None:
            trees = (ast.parse(self._code.text(name)) for name in self._code.sources)
            self._handed_over = {name for tree in trees for name in _handed_over(tree)}
        return not self._handed_over.isdisjoint(
            (definition.code.co_name, definition.fingerprint.partition("-")[0])
        )

    def _parse(self, file: str) -> dict[str, FunctionDefinition]:
        if file not in self._by_file:
            nodes = defaultdict(list)
            for node in ast.walk(ast.parse(self._code.text(file))):
                if isinstance(node, _DEFINITIONS):
                    first = min(
                        each.lineno for each in (node, *getattr(node, "decorator_list", ()))
                    )
                    nodes[getattr(node, "name", "<lambda>"), first].append(node)
            found = self._by_file[file] = {}
            for code in _inner_code(compile_file(self._code, file)):
                if candidates := nodes[code.co_name, code.co_firstlineno]:
                    text = _hash(ast.unparse(_enclosing(code, candidates)))
                    fingerprint = f"{text}-{_hash(' '.join(code.co_freevars))[:4]}"
                    definition = self._by_code[file, code] = FunctionDefinition(
                        file, fingerprint, code
                    )
                    found.setdefault(fingerprint, definition)
        return self._by_file[file]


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


def _handed_over(tree: ast.AST) -> Iterator[str]:
    """Yield the names, and the hashes of the lambdas, in the arguments of timers."""
    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and _name(call.func) in _TIMERS:
            for argument in (*call.args[1:], *(each.value for each in call.keywords)):
                for node in ast.walk(argument):
                    is_lambda = isinstance(node, ast.Lambda)
                    yield _hash(ast.unparse(node)) if is_lambda else _name(node)


def _name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
