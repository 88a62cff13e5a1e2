"""A tree of widgets as lines of text, for the console and for tests."""

from collections.abc import Iterator, Sequence
from typing import Final

from modhost.ui import widgets as w

_BAR_CELLS: Final = 10


def lines_of(widget: w.Widget) -> Iterator[str]:
    """Yield a widget's lines. A control is followed by its name in angle brackets."""
    match widget:
        case w.Column() | w.Scroll():
            yield from (line for child in widget.children for line in lines_of(child))
        case w.Row():
            yield _side_by_side(widget.children)
        case w.Grid():
            for start in range(0, len(widget.children), widget.columns):
                yield _side_by_side(widget.children[start : start + widget.columns])
        case w.Control():
            yield f"{_leaf(widget)} <{widget.listed_name}{'' if widget.enabled else ', disabled'}>"
        case _:
            yield from _leaf(widget).split("\n")


def _side_by_side(children: Sequence[w.Widget]) -> str:
    return "  ".join(" / ".join(lines_of(child)) for child in children)


def _leaf(widget: w.Widget) -> str:
    match widget:
        case w.Image():
            return f"({widget.tooltip or widget.path})"
        case w.Bar():
            cells = ("#" * round(widget.share * _BAR_CELLS)).ljust(_BAR_CELLS, ".")
            return f"{cells} {widget.text or f'{widget.value:g}/{widget.max:g}'}"
        case w.Button():
            return f"[{widget.text}]"
        case w.Checkbox():
            return f"[{'x' if widget.value else ' '}] {widget.text}"
        case w.Slider():
            return f"{widget.value:g} ({widget.min:g} to {widget.max:g})"
        case w.Choice():
            return f"{widget.value} ({' | '.join(map(str, widget.options))})"
        case w.InputWidget():
            return f'"{widget.value}"'
        case w.CanvasWidget():
            return (
                f"(a canvas, {widget.width:g} x {widget.height:g}, {len(widget.children)} shapes)"
            )
    return str(getattr(widget, "text", ""))
