"""The widgets that a panel is made of. Each is plain data, which is checked when it is made."""

import functools
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from types import FunctionType
from typing import Any, ClassVar, Final, Literal, TypeAlias

from modhost.core.errors import ModError
from modhost.core.exposure.introspection import hints_of
from modhost.core.fs.files import Resource
from modhost.core.limits import FixedLimit
from modhost.core.values.signatures import Parameter
from modhost.core.values.validation import describe_value
from modhost.ui.colours import COLOURS, checked_colour

Colour: TypeAlias = str | Sequence[int]
Label: TypeAlias = str | int | float
Handler: TypeAlias = Callable[..., object] | None

WIDGETS = FixedLimit(5_000, "widgets and shapes in a panel", "Show them a page at a time.")
WIDGET_DEPTH = FixedLimit(12, "levels of widgets", "Flatten the panel.")
WIDGET_TEXT = FixedLimit(5_000, "characters in a widget's text", "Shorten it.")
WIDGET_PIXELS = FixedLimit(4_096, "pixels in a widget's size or position", "Make it smaller.")

_MOST_COLUMNS: Final = 100
_LARGEST: Final = 1e300
"""The sum of two such numbers still fits in a float."""
_USUAL_TYPES: Final[dict[str, set[type]]] = {"children": {list, tuple}, "fn": {FunctionType}}


@dataclass
class Node:
    """A widget, or a shape on a canvas. Two are equal if they look the same."""

    kind: ClassVar[str]
    """Its name in `mod.ui`, such as "button"."""
    size: ClassVar[int] = 1
    """Internal: how many nodes it holds, with itself."""
    depth: ClassVar[int] = 1
    """Internal: how many levels it has."""

    def __init_subclass__(cls) -> None:
        cls.kind = cls.__name__.removesuffix("Widget").removesuffix("Shape").lower()

    def __post_init__(self) -> None:
        values = vars(self)
        for name, default, exact, fine, parameter, normalize in _fields_of(type(self)):  # type: ignore[arg-type]
            if (value := values[name]) is default or (type(value) is fine[0] and value in fine[1]):
                continue
            if type(value) not in exact:
                value = parameter.check(value, f"ui.{self.kind}")
            values[name] = normalize(self, name, value) if normalize else value

    def walk(self) -> Iterator["Node"]:
        """Yield itself, and then everything in it."""
        yield self
        for child in getattr(self, "children", ()):
            if child.size == 1:
                yield child
            else:
                yield from child.walk()

    def _label(self, name: str, value: Label) -> str:
        return _text(value)

    def _colour(self, name: str, value: Colour) -> str:
        return checked_colour(value)

    def _number(self, name: str, value: float) -> float:
        if isinstance(value, int | float) and not abs(value) <= _LARGEST:
            wanted = f"a finite number, from {-_LARGEST} to {_LARGEST}"
            raise ModError(f"ui.{self.kind}: '{name}' must be {wanted}.")
        return value

    def _position(self, name: str, value: float) -> float:
        if abs(self._number(name, value)) > WIDGET_PIXELS.value:
            raise WIDGET_PIXELS.exceeded(f"ui.{self.kind}: '{name}' is too large")
        return value

    def _length(self, name: str, value: float) -> float:
        if self._position(name, value) < 0:
            raise ModError(f"ui.{self.kind}: '{name}' cannot be negative.")
        return value

    def _adopt(self, name: str, children: Sequence[Any]) -> tuple["Node", ...]:
        kept = tuple([each for each in children if each is not None and each is not False])
        size = depth = 0
        wanted = Shape if isinstance(self, CanvasWidget) else Widget
        for each in kept:
            if not isinstance(each, wanted):
                given = f"a ui.{each.kind}" if isinstance(each, Node) else describe_value(each)
                holds = "rect, line and sprite" if wanted is Shape else "widgets, such as ui.text"
                raise ModError(f"ui.{self.kind} holds {holds}, not {given}.")
            size, depth = size + each.size, max(depth, each.depth)
        WIDGETS.check(size + 1)
        WIDGET_DEPTH.check(depth + 1)
        vars(self).update(size=size + 1, depth=depth + 1)
        return kept


_NORMALIZERS: Final[dict[str, Any]] = {
    **dict.fromkeys(("text", "tooltip", "hint"), Node._label),
    **dict.fromkeys(("colour", "background"), Node._colour),
    **dict.fromkeys(("value", "min", "max", "step"), Node._number),
    **dict.fromkeys(("x", "y", "x2", "y2"), Node._position),
    **dict.fromkeys(("width", "height", "gap"), Node._length),
    "children": Node._adopt,
}
_ALWAYS_FINE: Final[dict[Any, tuple[type, Container[Any]]]] = {
    Node._colour: (str, COLOURS),
    **dict.fromkeys((Node._position, Node._length), (int, range(WIDGET_PIXELS.value + 1))),
}
"""The usual values, which a normalizer would return as they are. A canvas has thousands."""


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

    path: str | Resource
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

    @property
    def share(self) -> float:
        """How much of it is filled, from 0 to 1."""
        return min(max(self.value / self.max, 0), 1) if self.max > 0 else 0


@dataclass(kw_only=True)
class Control(Widget):
    """A widget that the player can use. Its `id` is made from its text unless it is given."""

    id: str = ""
    enabled: bool = True
    name: str = field(default="", init=False, compare=False)
    """What `ui PANEL NAME` calls it. An input's is made from its `hint`, wherever it stands."""
    listed_name: str = field(default="", init=False, compare=False)
    """Internal: the name that `ui PANEL` prints, which finds it too."""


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
class InputWidget(Control):
    """A line of text to edit. `fn` is given it when the player presses Enter or moves on."""

    value: str = ""
    fn: Handler = field(default=None, compare=False)
    _: KW_ONLY
    hint: Label = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        _text(self.value)


@dataclass
class CanvasWidget(Widget):
    """Shapes, drawn in order in the canvas's own pixels."""

    children: Sequence[Any]
    _: KW_ONLY
    width: float = 100
    height: float = 100


@dataclass
class Shape(Node):
    """Something on a canvas."""


@dataclass
class RectShape(Shape):
    """A filled rectangle on a canvas."""

    x: float
    y: float
    width: float
    height: float
    colour: Colour = "white"


@dataclass
class LineShape(Shape):
    """A line on a canvas."""

    x: float
    y: float
    x2: float
    y2: float
    colour: Colour = "white"


@dataclass
class SpriteShape(Shape):
    """An image on a canvas, found as `image` finds it."""

    path: str | Resource
    x: float
    y: float
    width: float = 0
    height: float = 0
    _: KW_ONLY
    registry: str = ""
    file: Resource | None = field(default=None, init=False, compare=False)
    """The file, or None if it was not found."""


def _kinds_of(cls: type[Node]) -> list[type[Node]]:
    """Return the classes below `cls` that have no subclass, in the order of this file."""
    return [kind for each in cls.__subclasses__() for kind in _kinds_of(each)] or [cls]


KINDS: Final = {cls.kind: cls for cls in _kinds_of(Node)}


@functools.cache
def _fields_of(cls: type[Node]) -> list[tuple[str, Any, frozenset[type], Any, Parameter, Any]]:
    """Return each field's name and default, what needs no check, and what checks the rest."""
    hints, found = hints_of(cls.__init__), []
    for name, default in ((each.name, each.default) for each in fields(cls) if each.init):
        parameter = Parameter(name, hints[name])
        exact = parameter.exact | _USUAL_TYPES.get(name, set())
        normalize = _NORMALIZERS.get(name)
        fine = _ALWAYS_FINE.get(normalize, (None, ()))
        found.append((name, default, exact, fine, parameter, normalize))
    return found


def _text(value: Label) -> str:
    text = (
        value if isinstance(value, str) else format(value, ".10g" if type(value) is float else "")
    )
    WIDGET_TEXT.check(len(text))
    return text
