"""Making a tree of widgets from what a panel's function returned, and naming its controls."""

import functools
import re
from collections import Counter
from typing import Any, Final

from modhost.core.errors import LimitError, ModError
from modhost.core.exposure.foreign import TableReference
from modhost.core.text import shorten
from modhost.core.values.signatures import Signature
from modhost.core.values.validation import describe_value
from modhost.ui.widgets import KINDS, WIDGETS, Control, Node, Widget

_ID: Final = re.compile(r"""[^\s"'-][^\s"']{0,199}""")


def to_tree(result: Any) -> Widget | None:
    """Return the widget that a panel's function made, or None if it shows nothing."""
    if result is None or result is False:
        return None
    if result == {"widget": "too many"}:
        raise WIDGETS.exceeded()
    tree = _from_lua(result, "")
    if not isinstance(tree, Widget):
        raise ModError(
            "a panel's function must return one widget, such as a ui.column, "
            f"not {f'a ui.{tree.kind}' if isinstance(tree, Node) else describe_value(tree)}."
        )
    return tree


def name_controls(tree: Widget) -> dict[str, Control]:
    """Give each control its `name`, and return them by it."""
    controls = [each for each in tree.walk() if isinstance(each, Control)]
    by_name = {each.id: each for each in controls if each.id}
    for id, count in Counter(each.id for each in controls if each.id).items():
        if count > 1:
            raise ModError(f"{count} widgets have the id '{id}'. Give each its own.")
        if not _ID.fullmatch(id):
            raise ModError(f"{shorten(id, 60)!r} cannot be typed as an id. Use one short word.")
    counts = Counter[str]()

    def give(control: Control, stem: str) -> str:
        name = stem
        while name in by_name:
            counts[stem] += 1
            name = f"{stem}-{counts[stem] + 1}"
        by_name[name] = control
        return name

    for each in controls:
        name = each.id or give(each, _as_word(getattr(each, "text", "")) or each.kind)
        each.name = each.listed_name = name
    for each in controls:  # A numbered name passes to another input when one appears above.
        if not each.id and (hint := _as_word(getattr(each, "hint", ""))):
            each.name = give(each, f"{each.kind}:{hint}")
    return by_name


def _as_word(label: str) -> str:
    return "_".join(re.findall(r"\w+", label[:60].lower()))


def _from_lua(table: Any, path: str) -> Any:
    """Make a widget from the table of its kind and arguments that a function of ui.lua returns."""
    table = _own(table)
    if not isinstance(table, dict) or (cls := KINDS.get(str(table.get("widget")))) is None:
        return table
    numbered = [key for key in table if isinstance(key, int)]
    WIDGETS.check(count := max(numbered, default=0))
    values = [_own(table.get(n)) for n in range(1, count + 1)]
    keywords: dict[str, Any] | None = None
    if values and "children" in cls.__dataclass_fields__:
        children, keywords = _split(values[0])
        if len(values) > 1 and isinstance(values[-1], dict):
            keywords.update(values.pop() or {})
        itself = f"the {table['widget']}" + (f" that is {path}" if path else "")
        values[0] = [_from_lua(each, f"item {n} of {itself}") for n, each in children]
    try:
        arguments, named = _signature(cls).bind(values, keywords)  # type: ignore[arg-type]
        return cls(*arguments, **named)
    except LimitError:
        raise
    except ModError as error:
        raise ModError(f"{error.message} It is {path}." if path else error.message) from None


def _own(value: Any) -> Any:
    """Return a copy of a table that has come from another mod by reference."""
    return value.__copy__() if isinstance(value, TableReference) else value


def _split(table: Any) -> tuple[list[tuple[int, Any]], dict[str, Any]]:
    """Return the numbered items of a container's table, and its options."""
    if isinstance(table, list):
        WIDGETS.check(len(table))
        return list(enumerate(table, 1)), {}
    if not isinstance(table, dict) or "widget" in table:
        raise ModError("write the widgets in braces, as in ui.column { a, b }.")
    WIDGETS.check(len(table))
    items = [(key, value) for key, value in table.items() if not isinstance(key, str)]
    return items, {key: value for key, value in table.items() if isinstance(key, str)}


@functools.cache
def _signature(cls: type[Node]) -> Signature:
    return Signature(cls.__init__, f"ui.{cls.kind}", skip=1)
