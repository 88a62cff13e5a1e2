"""Compiling a Python mod's source with the checks that let the host stop it.

Each loop, comprehension and function first tests a flag in the mod's own builtins. So a stop is
raised only in the mod's code, and costs dispatch nothing.
"""

import ast
import functools
from collections.abc import Iterator
from types import CodeType
from typing import Final, TypeVar

from modhost.core.expose import WAITING_METHODS

IS_DUE: Final = "__modhost_is_due__"
CHECK: Final = "__modhost_check__"
RERAISE_STOP: Final = "__modhost_reraise_stop__"
DISCARD: Final = "__modhost_discard__"

N = TypeVar("N", bound=ast.AST)

_NO_CODE: Final = frozenset({"annotation", "returns", "ctx", "op", "ops"})
"""Annotations stay as they were written, since they may be kept as text."""


def compile_with_checks(source: str, filename: str) -> CodeType:
    return _compile(source, filename, frozenset(WAITING_METHODS))


@functools.lru_cache(maxsize=16)
def _compile(source: str, filename: str, waiting: frozenset[str]) -> CodeType:
    """Cached, since a file is compiled to check it, to run it and to find its functions."""
    tree = ast.parse(source, filename)
    nodes = list(_walk(tree))
    waiting |= {each.name for each in nodes if isinstance(each, ast.AsyncFunctionDef)}
    for node in nodes:  # Outermost first, so a function is judged before its loops get checks.
        match node:
            case ast.For() | ast.AsyncFor() | ast.While():
                node.body.insert(0, _statement(CHECK, node))
            case ast.FunctionDef() | ast.AsyncFunctionDef() if _may_recurse(node):
                start = int(ast.get_docstring(node, clean=False) is not None)
                node.body.insert(
                    start, _statement(CHECK, node.body[min(start, len(node.body) - 1)])
                )
            case ast.Lambda():
                node.body = _at(node.body, ast.BoolOp(ast.Or(), [_test(node.body), node.body]))
            case ast.comprehension():
                node.ifs.insert(0, _at(node.target, ast.UnaryOp(ast.Not(), _test(node.target))))
            case ast.ExceptHandler() if not _reraises(node):
                node.body.insert(0, _statement(RERAISE_STOP, node))
            case ast.Expr(ast.Call(ast.Attribute(attr=name) | ast.Name(name))) if name in waiting:
                node.value = _call(DISCARD, node.value, node.value)
    return compile(tree, filename, "exec", dont_inherit=True)


def _walk(tree: ast.AST) -> Iterator[ast.AST]:
    pending: list[object] = [tree]
    while pending:
        if isinstance(node := pending.pop(), list):
            pending += node
        elif isinstance(node, ast.AST) and not isinstance(node, ast.Name | ast.Constant):
            yield node
            pending += (getattr(node, name) for name in node._fields if name not in _NO_CODE)


def _may_recurse(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Return whether it makes a call, or may be called implicitly, as a property or operator is."""
    is_implicit = bool(function.decorator_list) or function.name.startswith("__")
    return is_implicit or any(isinstance(each, ast.Call) for each in _walk(function))


def _reraises(handler: ast.ExceptHandler) -> bool:
    return isinstance(last := handler.body[-1], ast.Raise) and last.exc is None


def _statement(function: str, place: ast.AST) -> ast.stmt:
    """Return `if is_due: function()`."""
    call = _at(place, ast.Expr(_call(function, place)))
    return _at(place, ast.If(_name(IS_DUE, place), [call], []))


def _test(place: ast.AST) -> ast.expr:
    """Return `is_due and check()`, which is always false."""
    return _at(place, ast.BoolOp(ast.And(), [_name(IS_DUE, place), _call(CHECK, place)]))


def _call(function: str, place: ast.AST, *arguments: ast.expr) -> ast.expr:
    return _at(place, ast.Call(_name(function, place), list(arguments), []))


def _name(name: str, place: ast.AST) -> ast.expr:
    return _at(place, ast.Name(name, ast.Load()))


def _at(place: ast.AST, node: N) -> N:
    return ast.copy_location(node, place)
