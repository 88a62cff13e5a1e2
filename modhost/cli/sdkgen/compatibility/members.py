"""Comparing two versions of one field, method or hook."""

import re
from collections.abc import Iterator

from modhost.cli.sdkgen.compatibility.differences import Kind
from modhost.cli.sdkgen.compatibility.subtyping import NEVER, Subtyping
from modhost.cli.sdkgen.model import Function, Value

Findings = Iterator[tuple[Kind, str]]
"""The kind and the detail of each difference."""


def compare_fields(old: Value, new: Value, types: Subtyping) -> Findings:
    read = types.as_output(new.type)
    if old.read_only and not new.read_only:
        yield "added", "it may be written"
        # Its type has gained the names of an enum's members, which are only ever written.
        read = re.sub(r'"[^"]*"', lambda e: e[0] if e[0] in old.type else NEVER, read)
    if new.read_only and not old.read_only:
        yield "breaks", "it is now read-only"
    is_narrowed = not (old.read_only or new.read_only or types.includes(new.type, old.type))
    if is_narrowed or not types.includes(types.as_output(old.type), read):
        yield _retyped("it", old.type, new.type)


def compare_methods(old: Function, new: Function, types: Subtyping) -> Findings:
    """Compare a function that mods call: its parameters are input, and its result is output."""
    if new.waits and not old.waits:
        yield "breaks", "it now waits"
    if old.waits and not new.waits:
        yield "breaks", "it no longer waits, so Python cannot await it"
    yield from _moved_parameters(old, new)
    before, now = ({e.name: e for e in (*f.parameters, *f.keywords)} for f in (old, new))
    for each in old.keywords:
        if each.name not in now and new.other_keywords:
            now[each.name] = Value(each.name, new.other_keywords, optional=True)
        elif each.name not in now:
            yield "breaks", f"its parameter '{each.name}' is gone"
    for name, each in now.items():
        if name in before:
            yield from _compare_parameters(before[name], each, types)
        elif each.optional or name == "...":
            yield "added", f"the parameter '{name}'"
        else:
            yield "breaks", f"its new parameter '{name}' is required"
    if old.other_keywords and not new.other_keywords:
        yield "breaks", "it no longer takes any other keyword"
    elif old.other_keywords and not types.includes(new.other_keywords, old.other_keywords):
        yield _retyped("any other keyword", old.other_keywords, new.other_keywords)
    if old.returns and not types.includes(old.returns, new.returns):
        yield _retyped("its result", old.returns, new.returns)


def compare_hooks(old: Function, new: Function, types: Subtyping) -> Findings:
    """Compare a function that mods write: its parameters are output, and its result is input."""
    if old.waits != new.waits:
        yield ("added", "it may wait") if new.waits else ("breaks", "it may no longer wait")
    yield from _moved_parameters(old, new)
    before = {each.name: _given_type(each) for each in old.parameters}
    for each in new.parameters:
        if each.name not in before:
            yield "added", f"the parameter '{each.name}'"
        elif not types.includes(before[each.name], _given_type(each)):
            yield _retyped(f"'{each.name}'", before[each.name], _given_type(each))
    if old.returns and not types.includes(new.returns, old.returns):
        yield _retyped("its result", old.returns, new.returns)
    elif old.returns and old.first_result != new.first_result:
        yield "breaks", f"its first result {'now' if new.first_result else 'no longer'} decides"


def _moved_parameters(old: Function, new: Function) -> Findings:
    """Require both place and name, since a mod may rely on either."""
    before, now = ([each.name for each in function.parameters] for function in (old, new))
    if now[: len(before)] != before:
        yield "breaks", f"its parameters were ({', '.join(before)}), and are ({', '.join(now)})"


def _compare_parameters(old: Value, new: Value, types: Subtyping) -> Findings:
    if old.optional and not new.optional:
        yield "breaks", f"its parameter '{old.name}' is now required"
    elif old.optional and old.default != new.default:
        change = f"was {old.default or 'nil'}, and is {new.default or 'nil'}"
        yield "changed", f"the default of '{old.name}' {change}"
    if not types.includes(new.type, old.type):
        yield _retyped(f"'{old.name}'", old.type, new.type)


def _given_type(parameter: Value) -> str:
    is_nil = parameter.optional and not parameter.default
    return f"{parameter.type}|nil" if is_nil else parameter.type


def _retyped(what: str, old: str, new: str) -> tuple[Kind, str]:
    return "breaks", f"{what} was {old}, and is {new or 'nil'}"
