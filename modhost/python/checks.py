"""Compiling a Python mod's source with the checks that let the host stop it, and its own imports.

Each loop, comprehension and function first tests a flag among its module's globals. So a stop is
raised only in the mod's code, and costs dispatch nothing. An import first asks if it is the mod's.
"""

import ast
import builtins
import functools
from collections.abc import Iterator
from types import CodeType
from typing import Final, TypeVar

from modhost.core.exposure.expose import WAITING_METHODS
from modhost.core.exposure.functions import refuse_unawaited
from modhost.core.scheduling.eager import NEED_TASK, need_task

IS_DUE: Final = "__modhost_is_due__"
IS_STOPPED: Final = "__modhost_is_stopped__"
IMPORTS: Final = "__modhost_importer__"
_DISCARD: Final = "__modhost_discard__"

DEFAULTS: Final = {
    IS_DUE: False,
    IS_STOPPED: False,
    IMPORTS: (),
    _DISCARD: refuse_unawaited,
    NEED_TASK: need_task,
}
"""The added names, with values that make the added code do nothing."""
# For a function that a library rebuilds from its code, with other globals.
vars(builtins).update(DEFAULTS)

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
    coroutines = {each.name for each in nodes if isinstance(each, ast.AsyncFunctionDef)}
    plain = {each.name for each in nodes if isinstance(each, ast.FunctionDef)}
    methods, functions = waiting | coroutines, waiting - plain | coroutines
    for node in nodes:  # Outermost first, so a function is judged before its loops get checks.
        match node:
            case ast.For() | ast.AsyncFor() | ast.While():
                node.body.insert(0, _test(IS_DUE, node))
            case ast.FunctionDef() | ast.AsyncFunctionDef() if _may_recurse(node):
                start = int(ast.get_docstring(node, clean=False) is not None)
                node.body.insert(start, _test(IS_DUE, node.body[min(start, len(node.body) - 1)]))
            case ast.Lambda(body=body):
                node.body = _at(body, ast.BoolOp(ast.Or(), [_name(IS_DUE, body), body]))
            case ast.comprehension(target=place):
                node.ifs.insert(0, _at(place, ast.UnaryOp(ast.Not(), _name(IS_DUE, place))))
            case ast.ExceptHandler() if not _reraises(node):
                node.body.insert(0, _test(IS_STOPPED, node))
            case ast.Expr(ast.Call(ast.Attribute(attr=name))) if name in methods:
                node.value = _call(_DISCARD, node.value, node.value)
            case ast.Expr(ast.Call(ast.Name(name))) if name in functions:
                node.value = _call(_DISCARD, node.value, node.value)
        for block in (getattr(node, name, None) for name in ("body", "orelse", "finalbody")):
            if isinstance(block, list):
                block[:] = map(_own_import_first, block)
    for node in nodes:
        if isinstance(node, ast.AsyncFunctionDef):
            _ask_for_task(node)
    return compile(tree, filename, "exec", dont_inherit=True)


def _ask_for_task(function: ast.AsyncFunctionDef) -> None:
    """Put `await need_task()` before each statement that waits.

    Others may run meanwhile, so it must not come where no `await` follows. Nor may it come inside
    a `with` or a `try`. A function that waits inside any such statement asks at its start.
    """
    if not _may_wait(function):
        return
    places = list(_waiting_statements(function.body))
    if any(hasattr(node, "body") or isinstance(node, ast.Match) for _, node in places):
        start = int(ast.get_docstring(function, clean=False) is not None)
        places = [(function.body, function.body[start])]
    for block, node in places:
        request = _at(node, ast.Await(_call(NEED_TASK, node)))
        block.insert(block.index(node), _at(node, ast.Expr(request)))


def _waiting_statements(block: list[ast.stmt]) -> Iterator[tuple[list[ast.stmt], ast.stmt]]:
    """Yield each statement that may wait, with its block. Look inside conditions and loops."""
    for node in filter(_may_wait, block):
        match node:
            case ast.If(test=head) | ast.While(test=head) | ast.For(iter=head) if not (
                _may_wait(head) or _may_wait(getattr(node, "target", head))
            ):
                yield from _waiting_statements(node.body)
                yield from _waiting_statements(node.orelse)
            case _:
                yield block, node


def _may_wait(tree: ast.AST) -> bool:
    waiting = ast.Await | ast.AsyncFor | ast.AsyncWith
    return any(isinstance(e, waiting) or getattr(e, "is_async", False) for e in _walk(tree))


def _own_import_first(node: ast.stmt) -> ast.stmt:
    """Return `if "a" in imports: b, c = imports("from a import b, c")`, with `node` as its else."""
    if isinstance(node, ast.Import):
        modules = [each.name for each in node.names]
    elif isinstance(node, ast.ImportFrom) and node.module != "__future__":
        modules = ["." * node.level + (node.module or "")]
    else:
        return node
    names = [each.asname or each.name.partition(".")[0] for each in node.names if each.name != "*"]
    constants = (_at(node, ast.Constant(each)) for each in (ast.unparse(node), *names))
    targets: list[ast.expr] = [_at(node, ast.Name(name, ast.Store())) for name in names]
    target = _at(node, ast.Tuple(targets, ast.Store()))
    own = _at(node, ast.Assign([target], _call(IMPORTS, node, *constants)))
    wanted = _at(node, ast.Constant(" ".join(modules)))
    is_own = _at(node, ast.Compare(wanted, [ast.In()], [_name(IMPORTS, node)]))
    return _at(node, ast.If(is_own, [own], [node]))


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


def _test(flag: str, place: ast.AST) -> ast.stmt:
    """Return `if flag: pass`. A flag that is set does its work when its truth is asked."""
    return _at(place, ast.If(_name(flag, place), [_at(place, ast.Pass())], []))


def _call(function: str, place: ast.AST, *arguments: ast.expr) -> ast.expr:
    return _at(place, ast.Call(_name(function, place), list(arguments), []))


def _name(name: str, place: ast.AST) -> ast.expr:
    return _at(place, ast.Name(name, ast.Load()))


def _at(place: ast.AST, node: N) -> N:
    return ast.copy_location(node, place)
