"""Writing the API as annotations for lua-language-server."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import resources
from typing import Final

from modhost.cli.sdkgen.docstrings import NOTICE, inline_markdown, paragraphs, renamed_to
from modhost.cli.sdkgen.model import Class, Function, GameApi, HookTable, Operator, Value
from modhost.cli.sdkgen.notation import is_name, literal, parenthesize, table_key, union

_NOT_IN_LUALS: Final = frozenset({"eq", "lt", "le", "rlt", "rle"})
"""Comparisons, which LuaLS accepts between any values."""


def definitions(api: GameApi) -> str:
    blocks: list[Iterable[str]] = [
        ["---@meta", f"-- {NOTICE}"],
        [f"---@type {api.mod}", "mod = nil"],
    ]
    for hook in api.entry:
        blocks.append([*_comment(hook.doc), f"---@type {_entry_type(hook)}", f"{hook.name} = nil"])
    blocks += map(_family, api.families)
    blocks += (_class(each, api) for each in api.classes)
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def plugin(api: GameApi) -> str:
    """Return the plugin that types the parameters of an unannotated `function awake(mod)`."""
    source = resources.files(__package__).joinpath("plugin.lua").read_text("utf-8")
    types = "".join(f"  {hook.name} = {literal(_entry_type(hook))},\n" for hook in api.entry)
    return f"-- {NOTICE}\n\n" + source.replace("ENTRY_TYPES = {}", f"ENTRY_TYPES = {{\n{types}}}")


def _entry_type(hook: Function) -> str:
    return _function_type(replace(hook, waits=False))  # Only Python may wait in them.


def _comment(doc: str) -> Iterator[str]:
    for index, paragraph in enumerate(paragraphs(doc)):
        if index:
            yield "---"
        yield f"--- {paragraph}"


def _variable(name: str) -> str:
    if name == "..." or is_name(name):
        return name
    return "".join(each if each.isascii() else "_" for each in name) + "_"


def _remark(value: Value) -> str:
    default = f"Default: `{value.default}`." if value.default else ""
    doc = renamed_to(value.deprecated) or inline_markdown(value.doc)
    parts = ["Read-only." if value.read_only else "", doc, default]
    return f" # {' '.join(filter(None, parts))}" if any(parts) else ""


def _field(value: Value) -> str:
    key = table_key(value.name)
    mark = "---@deprecated\n" * bool(value.deprecated)
    return f"{mark}---@field {key}{'?' * value.optional} {value.type}{_remark(value)}"


def _function_type(function: Function) -> str:
    parameters = ", ".join(
        f"{_variable(each.name)}{'?' * each.optional}: {parenthesize(each.type)}"
        for each in function.parameters
    )
    returns = f": {function.returns}" if function.returns else ""
    return f"{'async ' * function.waits}fun({parameters}){returns}"


def _family(family: HookTable) -> Iterator[str]:
    yield from _comment(family.doc)
    yield f"---@class {family.name}"
    controller = union(family.controllers) if family.controllers else "any"
    for name in ("awake", "destroy"):
        yield f"---@field {name}? fun(controller: {controller})"
    for hook in family.hooks:
        doc = hook.doc + " It may wait." * hook.waits
        yield _field(
            Value(hook.name, _function_type(hook), doc, optional=True, deprecated=hook.deprecated)
        )


def _class(cls: Class, api: GameApi) -> Iterator[str]:
    if cls.alias:
        yield f"---@alias {cls.alias} {'|'.join([cls.name, *cls.table_forms])}"
        yield ""
    if cls.methods:
        yield "do"  # A chunk may have only 200 locals at a time.
    yield from _comment(cls.doc)
    generics = f"<{', '.join(cls.generics)}>" if cls.generics else ""
    parents = [*cls.parents, *(f"{{ [{key}]: {value} }}" for key, value in cls.index)]
    yield f"---@class {cls.name}{generics}{': ' * bool(parents)}{', '.join(parents)}"
    yield from map(_field, cls.fields)
    yield from (f"---@field [{at}] {type_}" for at, type_ in enumerate(cls.items, 1))
    yield from dict.fromkeys(_operator(e) for e in cls.operators if e.name not in _NOT_IN_LUALS)
    if cls.call:
        yield f"---@overload {_function_type(cls.call)}"
    if cls.methods:
        yield "local class = {}"
        for method in cls.methods:
            yield ""
            yield from _method(cls, method, api)
        yield "end"


def _operator(operator: Operator) -> str:
    """Return an operator's annotation. LuaLS tries it with the object on either side."""
    operand = f"({operator.operand})" if operator.operand else ""
    return f"---@operator {operator.name.removeprefix('r')}{operand}: {operator.returns}"


def _method(cls: Class, method: Function, api: GameApi) -> Iterator[str]:
    options = f"{cls.name}.{method.name}"
    yield from _options(options, method)
    main, *others = _overloads(method, options)
    if method.listens:
        name, listener, *rest = main.parameters
        for event, kind in api.events.items():
            typed = replace(name, type=literal(event))
            typed_listener = replace(listener, type=f"fun(event: {kind}): any")
            others.append(replace(main, parameters=(typed, typed_listener, *rest)))
    if (cls.name, method.name) == (api.mod, "module"):
        for module, kind in api.modules.items():
            named = replace(main.parameters[0], type=literal(module))
            others.append(replace(main, parameters=(named,), returns=kind))
    if method.deprecated:
        yield f"---@deprecated {renamed_to(method.deprecated)}"
    yield from _comment(method.doc + "\n\nIt waits until it is done." * method.waits)
    if method.waits:
        yield "---@async"
    if method.generics:
        yield f"---@generic {', '.join(method.generics)}"
    for each in main.parameters:
        yield f"---@param {_variable(each.name)}{'?' * each.optional} {each.type}{_remark(each)}"
    if method.returns:
        yield f"---@return {method.returns}"
    receiver = (Value("self", cls.name),) if cls.separator == ":" else ()
    for form in others:
        with_self = replace(form, parameters=(*receiver, *form.parameters))
        yield f"---@overload {_function_type(with_self)}"
    names = [_variable(each.name) for each in main.parameters]
    if is_name(method.name):
        yield f"function class{cls.separator}{method.name}({', '.join(names)}) end"
    else:
        names = [each.name for each in receiver] + names
        yield f"class[{literal(method.name)}] = function({', '.join(names)}) end"


def _named_parameters(method: Function) -> list[Value]:
    """Return the positional parameters that the editor offers in the trailing table.

    The table can supply any, but an overload for each would hide all missing arguments.
    """
    return [
        each
        for index, each in enumerate(method.parameters)
        if each.optional or (index and method.keywords and each.name != "...")
    ]


def _options(name: str, method: Function) -> Iterator[str]:
    """Yield the class of the trailing table."""
    fields = [replace(each, optional=True) for each in _named_parameters(method)]
    fields += method.keywords
    if fields or method.other_keywords:
        yield f"---@class {name}"
        yield from map(_field, fields)
        if method.other_keywords:
            yield f"---@field [string] {method.other_keywords}"
        yield ""


def _overloads(method: Function, options: str) -> Iterator[Function]:
    """Yield the full signature, then those with a table in place of the last arguments."""
    table = Value("options", options, optional=all(each.optional for each in method.keywords))
    is_variadic = any(each.name == "..." for each in method.parameters)
    if (method.keywords or method.other_keywords) and not is_variadic:
        yield replace(method, parameters=(*method.parameters, table))
    else:
        yield method
    for index, each in enumerate(method.parameters):
        if each in _named_parameters(method) and not re.search(r"^any$|\btable\b", each.type):
            given = (*method.parameters[:index], replace(table, optional=False))
            yield replace(method, parameters=given)
