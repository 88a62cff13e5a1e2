"""The widgets that a panel is made of. Each is plain data, which is checked when it is made."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, ClassVar, Final, Literal, TypeAlias

from modhost.core.errors import ModError
from modhost.core.fs.files import Resource
from modhost.core.introspection import hints_of
from modhost.core.values.signatures import Parameter
from modhost.core.values.validation import describe_value
from modhost.ui.colours import checked_colour
from modhost.ui.limits import WIDGET_DEPTH, WIDGET_PIXELS, WIDGET_TEXT, WIDGETS

Colour: TypeAlias = str | Sequence[int]
Label: TypeAlias = str | int | float
Handler: TypeAlias = Callable[..., object] | None

_PIXELS: Final = frozenset({"width", "height", "gap", "x", "y", "x2", "y2"})
_LABELS: Final = frozenset({"text", "tooltip", "hint"})
_MOST_COLUMNS: Final = 100


@dataclass
class Node:
    """A widget, or a shape on a canvas. Two are equal if they look the same."""

    size: ClassVar[int] = 1
    """Internal: how many nodes it holds, with itself."""
    depth: ClassVar[int] = 1
    """Internal: how many levels it has."""

    def __post_init__(self) -> None:
        values = vars(self)
        for name, default, parameter in _fields_of(type(self)):  # type: ignore[arg-type]
            if (value := values[name]) is not default:
                if type(value) not in parameter.exact:
                    value = parameter.check(value, f"ui.{self.kind}")
                values[name] = self._normalized(name, value)

    @property
    def kind(self) -> str:
        """Its name in `mod.ui`, such as "button"."""
        return type(self).__name__.lower()

    def walk(self) -> Iterator["Node"]:
        """Yield itself, and then everything in it."""
        yield self
        for child in getattr(self, "children", ()):
            yield from child.walk()

    def _normalized(self, name: str, value: Any) -> Any:
        if isinstance(value, float) and not math.isfinite(value):
            raise ModError(f"ui.{self.kind}: '{name}' must be a finite number, not {value}.")
        if name in _LABELS:
            return _text(value)
        if name in ("colour", "background"):
            return checked_colour(value)
        if name in _PIXELS and abs(value) > WIDGET_PIXELS.value:
            raise WIDGET_PIXELS.exceeded(f"ui.{self.kind}: '{name}' is too large")
        if name in ("width", "height", "gap") and value < 0:
            raise ModError(f"ui.{self.kind}: '{name}' cannot be negative.")
        return self._adopt(value) if name == "children" else value

    def _adopt(self, children: Sequence[Any]) -> tuple["Node", ...]:
        kept = tuple(each for each in children if each is not None and each is not False)
        wanted = Shape if isinstance(self, Canvas) else Widget
        for each in kept:
            if not isinstance(each, wanted):
                given = f"a ui.{each.kind}" if isinstance(each, Node) else describe_value(each)
                holds = "rect, line and sprite" if wanted is Shape else "widgets, such as ui.text"
                raise ModError(f"ui.{self.kind} holds {holds}, not {given}.")
        size = 1 + sum(each.size for each in kept)
        depth = 1 + max((each.depth for each in kept), default=0)
        WIDGETS.check(size)
        WIDGET_DEPTH.check(depth)
        vars(self).update(size=size, depth=depth)
        return kept


@dataclass(kw_only=True)
class Widget(Node):
    """What every widget has. A `width` or `height` of 0 fits the contents."""

    tooltip: Label = ""
    colour: Colour = ""
    background: Colour = ""
    width: float = 0
    height: float = 0


@dataclass
class Column(Widget):
    """Widgets from top to bottom. Nil, none and false among them are skipped."""

    children: Sequence[Any]
    _: KW_ONLY
    gap: float = 6


@dataclass
class Row(Widget):
    """Widgets from left to right."""

    children: Sequence[Any]
    _: KW_ONLY
    gap: float = 8


@dataclass
class Grid(Widget):
    """Widgets in cells of one size, row by row."""

    children: Sequence[Any]
    _: KW_ONLY
    columns: int = 4
    gap: float = 6

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.columns <= _MOST_COLUMNS:
            raise ModError(f"ui.grid: 'columns' must be from 1 to {_MOST_COLUMNS}.")


@dataclass
class Scroll(Widget):
    """A column that scrolls when it is taller than `height`."""

    children: Sequence[Any]
    _: KW_ONLY
    height: float = 200
    gap: float = 6


@dataclass
class Text(Widget):
    """Text, which wraps and is never markup."""

    text: Label
    _: KW_ONLY
    style: Literal["body", "small", "bold", "title"] = "body"


@dataclass
class Image(Widget):
    """One of the mod's images. With `registry`, `path` names a definition and its sprite shows."""

    path: str
    _: KW_ONLY
    registry: str = ""
    file: Resource | None = field(default=None, init=False, compare=False)
    """The file, or None if it was not found."""


@dataclass
class Bar(Widget):
    """A bar that is filled to `value` out of `max`."""

    value: float
    max: float = 1
    _: KW_ONLY
    text: Label = ""


@dataclass(kw_only=True)
class Control(Widget):
    """A widget that the player can use. Its `id` is made from its text unless it is given."""

    id: str = ""
    enabled: bool = True
    name: str = field(default="", init=False, compare=False)
    """What `ui PANEL NAME` calls it."""


@dataclass
class Button(Control):
    """A button. `fn` may wait, and what it returns is shown."""

    text: Label
    fn: Handler = field(default=None, compare=False)


@dataclass
class Checkbox(Control):
    """A switch. `fn` is given true or false."""

    text: Label
    value: bool = False
    fn: Handler = field(default=None, compare=False)


@dataclass
class Slider(Control):
    """A number from `min` to `max`, in multiples of `step` above `min`. `fn` is given it."""

    value: float
    fn: Handler = field(default=None, compare=False)
    _: KW_ONLY
    min: float = 0
    max: float = 100
    step: float = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min > self.max or self.step <= 0 or (self.max - self.min) / self.step > 1e15:
            raise ModError("ui.slider needs a 'step' above 0, and a 'max' that is at least 'min'.")

    def nearest(self, value: float) -> float:
        """Return the allowed number that is nearest to `value`. A whole one is an `int`."""
        steps = round((min(max(value, self.min), self.max) - self.min) / self.step)
        allowed = min(round(self.min + steps * self.step, 10), self.max)
        return int(allowed) if allowed == int(allowed) else allowed


@dataclass
class Choice(Control):
    """One of several texts. `fn` is given the one that is chosen."""

    options: Sequence[Label]
    value: Label = ""
    fn: Handler = field(default=None, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        WIDGETS.check(len(self.options), "ui.choice has too many options")
        self.options = tuple(self.options)
        vars(self)["size"] = 1 + len([_text(each) for each in (*self.options, self.value)]) // 2


@dataclass
class Input(Control):
    """A line of text to edit. `fn` is given it when the player presses Enter or moves on."""

    value: str = ""
    fn: Handler = field(default=None, compare=False)
    _: KW_ONLY
    hint: Label = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        _text(self.value)


@dataclass
class Canvas(Widget):
    """Shapes, drawn in order in the canvas's own pixels."""

    children: Sequence[Any]
    _: KW_ONLY
    width: float = 100
    height: float = 100


@dataclass
class Shape(Node):
    """Something on a canvas."""


@dataclass
class Rect(Shape):
    """A filled rectangle on a canvas."""

    x: float
    y: float
    width: float
    height: float
    colour: Colour = "white"


@dataclass
class Line(Shape):
    """A line on a canvas."""

    x: float
    y: float
    x2: float
    y2: float
    colour: Colour = "white"


@dataclass
class Sprite(Shape):
    """An image on a canvas, found as `image` finds it."""

    path: str
    x: float
    y: float
    width: float = 0
    height: float = 0
    _: KW_ONLY
    registry: str = ""
    file: Resource | None = field(default=None, init=False, compare=False)
    """The file, or None if it was not found."""


KINDS: Final[dict[str, type[Node]]] = {
    cls.__name__.lower(): cls
    for cls in (
        *(Column, Row, Grid, Scroll, Text, Image, Bar),
        *(Button, Checkbox, Slider, Choice, Input, Canvas, Rect, Line, Sprite),
    )
}


@functools.cache
def _fields_of(cls: type[Node]) -> list[tuple[str, Any, Parameter]]:
    hints = hints_of(cls.__init__)
    given = (each for each in fields(cls) if each.init)
    return [(f.name, f.default, Parameter(f.name, hints[f.name])) for f in given]


def _text(value: Label) -> str:
    text = (
        value if isinstance(value, str) else format(value, ".10g" if type(value) is float else "")
    )
    WIDGET_TEXT.check(len(text))
    return text
