"""Writing the modder's API reference as Markdown."""

from collections.abc import Iterable, Iterator
from typing import Final

from modhost.cli.sdkgen.docstrings import NOTICE, inline_markdown, paragraphs, renamed_to
from modhost.cli.sdkgen.model import Class, Function, GameApi, HookTable, Operator, Value
from modhost.cli.sdkgen.notation import parenthesize

_INTRODUCTION: Final = """\
Everything that a mod can reach from {mod}. `mod.game` is a {game}.

Names are the same in both languages, and signatures are Lua's. `?` marks what may be left out.
The arguments in braces go in a trailing table, or by keyword in Python. A method that *waits* is
awaited in Python. Only a hook that *may wait* can call one."""

_SYMBOLS: Final = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "div": "/",
    "idiv": "//",
    "mod": "%",
    "pow": "^",
    "band": "&",
    "bor": "|",
    "bxor": "~",
    "shl": "<<",
    "shr": ">>",
    "unm": "-",
    "bnot": "~",
    "eq": "==",
    "lt": "<",
    "le": "<=",
}


def reference(api: GameApi) -> str:
    return "\n\n".join(filter(None, _blocks(api))) + "\n"


def _blocks(api: GameApi) -> Iterator[str]:
    yield f"# API reference\n\n<!-- {NOTICE} -->"
    yield _INTRODUCTION.format(mod=_link(api.mod), game=_link(api.game))
    yield "## The entry file\n\nIt may define these. In Lua they are globals, and so is `mod`."
    yield "\n".join(list_item(_signature(hook), hook.doc) for hook in api.entry)
    if api.families:
        yield "## Hooks\n\nAny hook may also have `awake(controller)` and `destroy(controller)`."
    for family in api.families:
        yield from _family(family)
    if api.events:
        yield "## Events\n\nThe names that `on` takes, and what the listener receives."
        yield "\n".join(f"- `{name}`: {_link(kind)}" for name, kind in api.events.items())
    if api.modules:
        yield "## Modules\n\nThe names that `mod.module` takes."
        yield "\n".join(f"- `{name}`: {_link(kind)}" for name, kind in api.modules.items())
    yield "## Objects"
    yield _links(cls.name for cls in api.classes)
    for cls in api.classes:
        yield from _class(cls)
        if cls.name == api.mod:
            yield "In Python only:"
            yield "\n".join(list_item(each.name, each.doc) for each in api.python_only)


def _family(family: HookTable) -> Iterator[str]:
    yield f"### {family.name}"
    yield from paragraphs(family.doc)
    if family.holders:
        yield f"For `add_hook` of {_links(sorted(family.holders))}."
    yield from (f'For `mod.hook_all("{name}", ...)`.' for name in family.whole)
    yield "\n".join(
        list_item(
            _signature(hook),
            _doc(hook),
            "may wait" if hook.waits else "the first result is used" * hook.first_result,
        )
        for hook in family.hooks
    )


def _class(cls: Class) -> Iterator[str]:
    yield f"### {cls.name}"
    yield from paragraphs(cls.doc)
    if cls.parents:
        yield f"It has all members of {_links(cls.parents)}."
    if cls.items:
        yield "Its fields can also be read by position, from 1."
    if cls.alias:
        forms = " or ".join(f"`{form}`" for form in cls.table_forms)
        yield f"A `{cls.alias}` is a `{cls.name}`, or a table: {forms}."
    methods = [
        (cls.separator + _signature(each), each) for each in cls.methods if not each.inherited
    ]
    if cls.call:
        methods.append((_signature(cls.call).removeprefix(cls.call.name), cls.call))
    yield "\n".join(
        [
            *(
                list_item(_value(each), _doc(each), "read-only" * each.read_only)
                for each in cls.fields
            ),
            *(list_item(f"[{key}]: {value}", "") for key, value in cls.index),
            *(list_item(code, _doc(each), "waits" * each.waits) for code, each in methods),
            *(list_item(_operator(cls, each), each.doc) for each in cls.operators),
        ]
    )


def _doc(member: Value | Function) -> str:
    return renamed_to(member.deprecated) or member.doc


def _operator(cls: Class, operator: Operator) -> str:
    name = operator.name.removeprefix("r")
    if not operator.operand:
        return f"{_SYMBOLS[name]}{cls.name}: {operator.returns}"
    other = f"({operator.operand})" if "|" in operator.operand else operator.operand
    left, right = (cls.name, other) if name == operator.name else (other, cls.name)
    return f"{left} {_SYMBOLS[name]} {right}: {operator.returns}"


def list_item(code: str, doc: str, mark: str = "") -> str:
    return " ".join(filter(None, [f"- `{code}`", mark and f"*({mark})*", inline_markdown(doc)]))


def _value(value: Value) -> str:
    if value.default:
        return f"{value.name}: {value.type} = {value.default}"
    return f"{value.name}{'?' * value.optional}: {parenthesize(value.type)}"


def _signature(function: Function) -> str:
    parameters, keywords = [*map(_value, function.parameters)], [*map(_value, function.keywords)]
    if function.other_keywords:
        keywords.append(f"[string]: {function.other_keywords}")
    if keywords:
        parameters.append(f"{{ {', '.join(keywords)} }}")
    returns = f": {function.returns}" if function.returns else ""
    return f"{function.name}({', '.join(parameters)}){returns}"


def _link(name: str) -> str:
    return f"[{name}](#{name.lower()})"


def _links(names: Iterable[str]) -> str:
    return ", ".join(map(_link, names))
