"""Generating the function that fires hooks around another, with that one's own signature."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

from modhost.core.dispatch.codegen import define
from modhost.core.exposure.introspection import signature_of
from modhost.hooks.method_specs import MethodSpecs, named_parameters


def generate(
    template: str,
    method: Callable[..., Any],
    specs: MethodSpecs,
    parts: Mapping[str, str],
    **names: object,
) -> Callable[..., Any]:
    """Return the function that a template defines. It may use `parts` and `names`."""
    count, skip = len(specs.parameters), specs.skip
    is_whole = len(named_parameters(method, skip)) >= count
    named = method if is_whole else _with_rest(specs.method)
    parameters = list(signature_of(named).parameters.values())
    bare = [each.replace(annotation=each.empty, default=each.empty) for each in parameters]
    waits = inspect.iscoroutinefunction(method)
    source = template.format(
        signature=inspect.Signature(bare),
        call=", ".join(f"{p}={p}" if p.kind is p.KEYWORD_ONLY else str(p) for p in bare),
        self=bare[0].name if bare else "",
        name=specs.name,
        names=", ".join(named_parameters(named, skip)[:count]),
        async_="async " * waits,
        await_="await " * waits,
        **parts,
    )
    wrapper = define(specs.name, source, **names)
    defaults = [each for each in parameters if each.default is not each.empty]
    wrapper.__defaults__ = tuple(p.default for p in defaults if p.kind is not p.KEYWORD_ONLY)
    wrapper.__kwdefaults__ = {p.name: p.default for p in defaults if p.kind is p.KEYWORD_ONLY}
    return functools.update_wrapper(wrapper, method)


def _with_rest(method: Callable[..., Any]) -> Callable[..., Any]:
    """Return a function with a method's parameters, and then any others."""
    parameters = {each.name: each for each in signature_of(method).parameters.values()}
    kinds = {each.kind for each in parameters.values()}
    rest = {"_rest": inspect.Parameter.VAR_POSITIONAL, "_keywords": inspect.Parameter.VAR_KEYWORD}
    added = [inspect.Parameter(name, kind) for name, kind in rest.items() if kind not in kinds]

    def stub() -> None: ...

    in_order = sorted([*parameters.values(), *added], key=lambda each: each.kind)
    stub.__signature__ = inspect.Signature(in_order)  # type: ignore[attr-defined]
    return stub
