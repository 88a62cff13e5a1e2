"""Finding a text field again after its panel has changed."""

from collections import defaultdict
from typing import Final, NamedTuple

from modhost import widgets as w


class _Traits(NamedTuple):
    """What tells a field from the others. Its name may not, since a made one is only a count."""

    id: str
    handler: object
    hint: object
    label: object
    value: str


_LIKENESSES: Final = (
    ("handler", "hint", "label", "value"),
    ("handler", "hint", "label"),
    ("handler", "hint", "value"),
    ("handler", "hint"),
    ("handler", "label"),
    ("handler",),
)
"""The traits that two fields must share, from the surest match to the least sure."""


def same_field(name: str, before: w.Widget, after: w.Widget) -> str | None:
    """Return the name in `after` of the field `name` in `before`, or None if it has gone."""
    old, new = _fields(before), _fields(after)
    for traits in _LIKENESSES:
        alike = _grouped(new, traits)
        for key, names in _grouped(old, traits).items():
            for was, now in zip(names, alike[key], strict=False):
                if was == name:
                    return now
                del old[was], new[now]
    return None


def _grouped(fields: dict[str, _Traits], traits: tuple[str, ...]) -> dict[object, list[str]]:
    groups = defaultdict[object, list[str]](list)
    for name, field in fields.items():
        groups[field.id or tuple(getattr(field, each) for each in traits)].append(name)
    return groups


def _fields(tree: w.Widget) -> dict[str, _Traits]:
    fields: dict[str, _Traits] = {}
    label: object = ""
    for each in tree.walk():
        if isinstance(each, w.Text):
            label = each.text
        elif isinstance(each, w.InputWidget):
            id = each.id or ("" if each.name.startswith(each.kind) else each.name)
            # A function is made anew with each tree, but is written in the same place.
            handler = getattr(each.fn, "where", None) or getattr(each.fn, "__code__", None)
            fields[each.name] = _Traits(id, handler, each.hint, label, each.value)
            label = ""
    return fields
