"""All that a mod can reach in an API, by owner, with inheritance flattened."""

import re
from collections.abc import Iterator
from typing import Final, Literal, NamedTuple

from modhost.cli.sdkgen.model import Class, Function, GameApi, Value
from modhost.loader.load_order import with_dependencies

_ENTRY: Final = "the entry file"


class Reachable(NamedTuple):
    """A member or a hook, and how a mod uses it."""

    use: Literal["field", "method", "function", "hook"]
    """Lua calls a method with a colon, and a function with a dot."""
    value: Value | Function


class Surface:
    """Each owner's members, by their labels. An owner is a class, or whatever else has hooks."""

    def __init__(self, api: GameApi) -> None:
        self.classes: Final = {each.name: each for each in api.classes}
        self._parents: Final = {each.name: each.parents for each in api.classes}
        self.members: Final[dict[str, dict[str, Reachable]]] = {}
        for name in self.classes:
            # Ancestors first, so that the nearest class's member is the one that stays.
            line = sorted(self.lineage(name), key=lambda each: (len(self.lineage(each)), each))
            self.members[name] = dict(e for each in line for e in _own(self.classes[each]))
        tables = [(each.holders or [each.name], each.hooks) for each in api.families]
        for holders, hooks in [*tables, ([_ENTRY], api.entry)]:
            for holder in holders:
                found = {f"hook {each.name}": Reachable("hook", each) for each in hooks}
                self.members.setdefault(holder, {}).update(found)
        members = (member for each in self.members.values() for member in each.values())
        types = (type_ for member in members for type_ in _types(member))
        forms = (form for each in api.classes for form in each.table_forms)
        words = set(re.findall(r"\w+", " ".join([*types, *forms])))
        self.in_types: Final = {
            e.name for e in api.classes if not words.isdisjoint([e.name, e.alias])
        }
        """The classes that some member takes or gives."""
        parents = {parent for each in api.classes for parent in each.parents}
        hooked = {holder for each in api.families for holder in each.holders}
        self.bases: Final = parents - self.in_types - hooked - {api.game, *api.events.values()}
        """The classes that a mod meets only as the parents of others."""

    def lineage(self, name: str) -> set[str]:
        """Return a class and its ancestors."""
        return with_dependencies([name], self._parents)


def _own(cls: Class) -> Iterator[tuple[str, Reachable]]:
    for field in cls.fields:
        yield field.name, Reachable("field", field)
    for method in cls.methods:
        yield method.name, Reachable("method" if cls.separator == ":" else "function", method)
    for at, (field, _) in enumerate(zip(cls.fields, cls.items, strict=False), 1):
        yield f"item {at} as {field.name}", Reachable("field", Value(field.name, "any"))
    if cls.call:
        yield "operator call", Reachable("method", cls.call)
    for each in cls.operators:
        yield f"operator {each.name}", _operator(each.operand, each.returns)
    for key, value in cls.index:
        # A union of keys serves each of them, so that a wider one is an addition.
        for choice in key.split("|") if re.fullmatch(r"[\w|]+", key) else [key]:
            yield f"operator [{choice}]", _operator("", value)


def _operator(operand: str, returns: str) -> Reachable:
    parameters = (Value("operand", operand),) if operand else ()
    return Reachable("method", Function("", "", parameters, returns))


def _types(member: Reachable) -> list[str]:
    if isinstance(value := member.value, Value):
        return [value.type]
    return [value.returns, *(each.type for each in (*value.parameters, *value.keywords))]
