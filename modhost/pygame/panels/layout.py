"""Where each widget of a tree goes."""

from collections.abc import Iterator, Sequence
from typing import Final

from pygame import Rect

from modhost import widgets as w
from modhost.pygame.drawing.painter import Painter
from modhost.pygame.media.images import Pictures

ROW_HEIGHTS: Final = {"small": 17, "body": 21, "bold": 21, "title": 26}
SCROLLBAR: Final = 10
_PADDING: Final = 6
_CONTROL_HEIGHT: Final = 28
_LARGEST_IMAGE: Final = 4096
_STRETCHED: Final = (w.Bar, w.Slider, w.InputWidget, w.Choice, w.Column, w.Scroll, w.Row)
"""In a row, these share the spare room. If there is none of them, the first text takes it."""

Size = tuple[int, int]


class Layout:
    """Measures the widgets of one tree, each once for each width."""

    def __init__(self, painter: Painter, pictures: Pictures) -> None:
        self._painter, self._pictures = painter, pictures
        self._heights: dict[tuple[int, int], int] = {}
        self._natural: dict[int, int] = {}

    def natural_width(self, widget: w.Widget) -> int:
        """Return the width that a widget would like."""
        if id(widget) not in self._natural:
            wanted = round(widget.width) or self._wanted_width(widget) + 2 * padding_of(widget)
            self._natural[id(widget)] = wanted
        return self._natural[id(widget)]

    def height(self, widget: w.Widget, width: int) -> int:
        if widget.height and not isinstance(widget, w.Scroll):
            return round(widget.height)
        inner = self.content_height(widget, width) + 2 * padding_of(widget)
        return min(inner, round(widget.height) or inner)

    def content_height(self, widget: w.Widget, width: int) -> int:
        if (key := (id(widget), width)) not in self._heights:
            self._heights[key] = self._content_height(widget, width - 2 * padding_of(widget))
        return self._heights[key]

    def children(self, widget: w.Widget, width: int) -> Iterator[tuple[w.Widget, Rect]]:
        """Yield each child of a container and its place, from the container's inner corner."""
        match widget:
            case w.Column() | w.Scroll():
                y, width = 0, width - SCROLLBAR * isinstance(widget, w.Scroll)
                for child in widget.children:
                    is_fixed = child.width or isinstance(child, w.Image | w.CanvasWidget)
                    own = min(width, self.natural_width(child)) if is_fixed else width
                    yield child, (place := Rect(0, y, own, self.height(child, own)))
                    y = place.bottom + round(widget.gap)
            case w.Row():
                widths = self._row_widths(widget, width)
                yield from self._side_by_side(widget.children, widths, round(widget.gap), 0)
            case w.Grid():
                y, gap, columns = 0, round(widget.gap), widget.columns
                widths = [max(1, (width + gap) // columns - gap)] * columns
                for start in range(0, len(widget.children), columns):
                    cells = widget.children[start : start + columns]
                    row = list(self._side_by_side(cells, widths, gap, y))
                    yield from row
                    y = max(place.bottom for _, place in row) + gap

    def _side_by_side(
        self, children: Sequence[w.Widget], widths: list[int], gap: int, top: int
    ) -> Iterator[tuple[w.Widget, Rect]]:
        heights = [self.height(each, width) for each, width in zip(children, widths, strict=False)]
        x, tallest = 0, max(heights, default=0)
        for child, width, height in zip(children, widths, heights, strict=False):
            yield child, Rect(x, top + (tallest - height) // 2, width, height)
            x += width + gap

    def _row_widths(self, row: w.Row, width: int) -> list[int]:
        widths = [self.natural_width(each) for each in row.children]
        room = width - round(row.gap) * (len(widths) - 1)
        if sum(widths) > room:  # The widest give way first.
            for count, n in enumerate(sorted(range(len(widths)), key=widths.__getitem__)):
                widths[n] = max(1, min(widths[n], room // (len(widths) - count)))
                room -= widths[n]
            return widths
        free = [(n, each) for n, each in enumerate(row.children) if not each.width]
        takers = [n for n, each in free if isinstance(each, _STRETCHED)]
        takers = takers or [n for n, each in free if isinstance(each, w.Text)][:1]
        spare = room - sum(widths)
        for n in takers:
            widths[n] += spare // len(takers)
        return widths

    def _wanted_width(self, widget: w.Widget) -> int:
        measure = self._painter.width
        inner = [
            self.natural_width(e)
            for e in getattr(widget, "children", ())
            if isinstance(e, w.Widget)
        ]
        match widget:
            case w.Column() | w.Scroll():
                return max(inner, default=0) + SCROLLBAR * isinstance(widget, w.Scroll)
            case w.Row():
                return sum(inner) + round(widget.gap) * max(0, len(inner) - 1)
            case w.Grid():
                return (max(inner, default=0) + round(widget.gap)) * widget.columns - round(
                    widget.gap
                )
            case w.Text():
                return max(measure(line, widget.style) for line in str(widget.text).split("\n"))
            case w.Image():
                return self._image_size(widget)[0]
            case w.Button():
                return measure(str(widget.text)) + 24
            case w.Checkbox():
                return measure(str(widget.text)) + 48
            case w.Choice():
                return max((measure(str(each)) for each in widget.options[:50]), default=0) + 56
            case w.Bar():
                return max(100, measure(str(widget.text), "label") + 16)
        return 160

    def _content_height(self, widget: w.Widget, width: int) -> int:
        match widget:
            case w.Text():
                rows = self._painter.wrap(str(widget.text), width, widget.style)
                return len(rows) * ROW_HEIGHTS[widget.style]
            case w.Image():
                return self._image_size(widget)[1]
            case w.Bar():
                return 18 if widget.text else 10
            case w.Control():
                return _CONTROL_HEIGHT
        return max((place.bottom for _, place in self.children(widget, width)), default=0)

    def _image_size(self, image: w.Image) -> Size:
        """Return an image's size. A side that is not given keeps its shape."""
        width, height = self._pictures.get(image.file).size
        scale = image.width / width or image.height / height or 1
        scale = min(scale, _LARGEST_IMAGE / height)
        return round(width * scale), round(height * scale)


def padding_of(widget: w.Widget) -> int:
    """Return the room that a widget's background leaves around its contents."""
    has_padding = isinstance(widget, w.Column | w.Row | w.Grid | w.Scroll | w.Text)
    return _PADDING if widget.background and has_padding else 0
