"""Whether every value of one type is a value of another."""

import itertools
import re
from typing import Final

from modhost.cli.sdkgen.compatibility.type_parser import NIL, TypeTerm, Union, parse_type
from modhost.cli.sdkgen.model import GameApi
from modhost.loader.load_order import reachable

NEVER: Final = "never"
"""The type with no values."""

_WIDER_TYPES: Final = {
    r'".*"': "string",
    r"true|false": "boolean",
    r"-?\d+": "integer",
    r"integer|-?(\d.*|inf|nan)": "number",
    r"fun\(": "function",
}


class Subtyping:
    """The types of two versions of an API. Classes are related as in the new one."""

    def __init__(self, old: GameApi, new: GameApi) -> None:
        classes = [*old.classes, *new.classes]
        self._parents = {each.name: each.parents for each in classes}
        self._aliases = {each.alias: each for each in classes if each.alias}
        self._hook_tables = {each.name for each in (*old.families, *new.families)}
        variables = {name for cls in classes for name in cls.generics}
        variables |= {name for cls in classes for each in cls.methods for name in each.generics}
        self._unconstrained = {"any", "unknown", *(variables - self._parents.keys())}
        self._assumed: set[tuple[Union, Union]] = set()

    def includes(self, wide: str, narrow: str) -> bool:
        return self._includes(parse_type(wide), parse_type(narrow))

    def as_output(self, type_: str) -> str:
        """Return a writable field's type as it is read: an object, and never a table for one."""
        aliases = self._aliases
        return re.sub(r"\w+", lambda e: aliases[e[0]].name if e[0] in aliases else e[0], type_)

    def _includes(self, wide: Union, narrow: Union) -> bool:
        if (pair := (wide, narrow)) in self._assumed:  # A table form may hold its own alias.
            return True
        self._assumed.add(pair)
        wider = self._expanded(wide)
        others = self._expanded(tuple(each for each in narrow if each not in wide))
        result = all(any(self._term_includes(w, n) for w in wider) for n in others)
        self._assumed.remove(pair)
        return result

    def _expanded(self, union: Union) -> list[TypeTerm]:
        terms: list[TypeTerm] = []
        for term in union:
            cls = self._aliases.get(term.name)
            terms += parse_type("|".join([cls.name, *cls.table_forms])) if cls else [term]
        return terms

    def _term_includes(self, wide: TypeTerm, narrow: TypeTerm) -> bool:
        if wide.name in self._unconstrained or narrow.name == NEVER:
            return True
        if self._hook_tables >= {wide.name, narrow.name}:
            return True  # Hooks are compared one by one, whatever their table is called.
        match wide.name, narrow.name:
            case "fun(", "fun(":
                return self._function_includes(wide, narrow)
            case "{", "{":
                given = dict(zip(narrow.keys, narrow.arguments, strict=True))
                values = (given.pop(key, NIL) for key in wide.keys)
                return all(map(self._includes, wide.arguments, values)) and not given
            case "[", "[":
                items = itertools.chain(narrow.arguments, itertools.repeat(NIL))
                is_short = len(narrow.arguments) <= len(wide.arguments)
                return is_short and all(map(self._includes, wide.arguments, items))
            case "[]", "[":
                return all(self._includes(wide.arguments[0], each) for each in narrow.arguments)
            case "table", "[]" | "[" | "{":
                return not wide.arguments
        if wide.name == narrow.name:
            # A bare `table` has any keys and values.
            arguments = itertools.chain(narrow.arguments, itertools.repeat(parse_type("any")))
            return all(map(self._includes, wide.arguments, arguments))
        return wide.name in reachable([narrow.name], self._wider_names)

    def _function_includes(self, wide: TypeTerm, narrow: TypeTerm) -> bool:
        (*given, wanted), (*taken, result) = wide.arguments, narrow.arguments
        # A Python function fails if it is given more arguments than it has, or fewer.
        takes_them = len(given) == len(taken) and all(map(self._includes, taken, given))
        return takes_them and (wanted == NIL or self._includes(wanted, result))

    def _wider_names(self, name: str) -> list[str]:
        built_in = (wider for pattern, wider in _WIDER_TYPES.items() if re.fullmatch(pattern, name))
        return [*self._parents.get(name, ()), *built_in]
