"""A Python mod's functions, read from the syntax trees of its own source."""

import ast
import contextlib
import hashlib
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import takewhile
from types import CodeType
from typing import Any, Final

from modhost.bridge.runtime import Code
from modhost.core.errors import ModError
from modhost.core.state.definitions import STARTUP_FUNCTIONS, Definitions, SourceFunction, label_of
from modhost.python.package import compile_file
from modhost.python.usage import name_of

_DEFINITIONS: Final = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_UNHASHED: Final = ("ctx", "kind", "type_comment")


class PythonDefinitions(Definitions):
    """The `Definitions` of a Python mod. A body is a code object, and a class has none."""

    def __init__(self, code: Code, names: Mapping[str, Any]) -> None:
        super().__init__(code.sources, names)
        self.nodes: Final[dict[SourceFunction, Any]] = {}
        self._code = code
        self._shown = {code.files.show(name): name for name in code.sources}
        self._by_code: dict[tuple[str, CodeType], SourceFunction] = {}

    def file_of(self, code: CodeType) -> str | None:
        return self._shown.get(code.co_filename)

    def of(self, code: Hashable) -> SourceFunction | None:
        if not isinstance(code, CodeType) or (file := self.file_of(code)) is None:
            return None
        self.in_file(file)
        return self._by_code.get((file, code))

    def former_code(self, definition: SourceFunction) -> str:
        with contextlib.suppress(RecursionError, ValueError):
            text, names = ast.unparse(self.nodes[definition]), definition.body.co_freevars
            return f"{_hash(text)}-{_hash(' '.join(names))[:4]}"
        return ""

    def read(self, file: str) -> list[SourceFunction]:
        try:
            tree, module = ast.parse(self._code.text(file)), compile_file(self._code, file)
        except (ModError, SyntaxError, ValueError, RecursionError):  # It is never imported.
            return []
        found = list(self._find(file, tree))
        by_start = defaultdict[object, list[SourceFunction]](list)
        for each in (each for each in found if not isinstance(self.nodes[each], ast.ClassDef)):
            node = self.nodes[each]
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            by_start[getattr(node, "name", "<lambda>"), first].append(each)
        for code in inner_code(module):
            if candidates := by_start[code.co_name, code.co_firstlineno]:
                definition = self._by_code[file, code] = self._innermost(code, candidates)
                definition.body, definition.line = code, code.co_firstlineno
        for each in found:
            _describe(each, self.nodes[each])
        return found

    def _find(self, file: str, tree: ast.AST) -> Iterator[SourceFunction]:
        pending: list[tuple[Any, SourceFunction | None, str, str]] = [(tree, None, "", "")]
        count = 0
        while pending:
            node, parent, call, name = pending.pop()
            if isinstance(node, _DEFINITIONS):
                label = getattr(node, "name", "") or label_of(call, (), name)
                yield (parent := SourceFunction(file, count, parent, label))
                self.nodes[parent], count, call = node, count + 1, ""
            if isinstance(node, ast.Call):
                before = takewhile(lambda each: not isinstance(each, ast.Lambda), node.args)
                call = label_of(name_of(node.func), filter(None, map(_text_of, before)), "")
            name = name_of(node.targets[0]) if isinstance(node, ast.Assign) else ""
            name = (node.arg or "") if isinstance(node, ast.keyword) else name
            children = [(each, parent, call, name) for each in ast.iter_child_nodes(node)]
            if isinstance(node, ast.Dict):
                keys = map(_text_of, node.keys)
                children = [(v, parent, call, k) for k, v in zip(keys, node.values, strict=True)]
            pending += reversed(children)

    def _innermost(self, code: CodeType, candidates: Sequence[SourceFunction]) -> SourceFunction:
        """Return the innermost of the lambdas on one line that has all of this code."""
        starts = [
            (line, column)
            for line, _, column, end in code.co_positions()
            if line is not None and column is not None and end
        ]

        def encloses(body: Any) -> bool:
            first, last = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
            return all(first <= each <= last for each in starts)

        is_lambda = code.co_name == "<lambda>"
        enclosing = [each for each in candidates if is_lambda and encloses(self.nodes[each].body)]
        return enclosing[-1] if enclosing else candidates[0]


def _describe(definition: SourceFunction, node: ast.AST) -> None:
    """Hash a tree without its empty fields, which differ between versions of Python."""
    free = definition.body.co_freevars if definition.body else ()
    used, code, shape = dict[str, int](), list[str](), list[str]()
    pending: list[Any] = [getattr(node, "args", None), getattr(node, "body", None)]
    while pending:
        if isinstance(each := pending.pop(), ast.AST):
            word = type(each).__name__
            for name, value in ast.iter_fields(each):
                if name not in _UNHASHED and value is not None and value != []:
                    pending += value, name
        elif isinstance(each, list):
            word = str(len(each))
            pending += each
        else:
            word = hex(each) if type(each) is int else ascii(each)
        code.append(word)
        is_captured = isinstance(each, str) and each in free and code[-2:-1] == ["'id'"]
        shape.append(f"#{used.setdefault(each, len(used))}" if is_captured else word)
    definition.code, definition.shape = _hash(" ".join(code)), _hash(" ".join(shape))
    definition.captures = tuple(dict.fromkeys([*used, *free]))
    definition.from_startup = frozenset(name for name in free if _is_startups(name, definition))


def _is_startups(name: str, definition: SourceFunction) -> bool:
    parent = definition.parent
    while parent and not (parent.body and name in parent.body.co_cellvars):
        parent = parent.parent
    return bool(parent and not parent.parent and parent.label in STARTUP_FUNCTIONS)


def _text_of(node: ast.AST | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def inner_code(code: CodeType) -> Iterator[CodeType]:
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield each
            yield from inner_code(each)
