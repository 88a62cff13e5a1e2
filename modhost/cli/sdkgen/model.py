"""A game's API as Lua sees it. Types are in LuaLS's notation, and each `doc` is plain text."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Value:
    """A field or a parameter."""

    name: str
    type: str
    doc: str = ""
    optional: bool = False
    read_only: bool = False
    default: str = ""
    deprecated: str = ""


@dataclass(frozen=True)
class Function:
    """A function, method or hook."""

    name: str
    doc: str
    parameters: tuple[Value, ...]
    """The positional parameters. The last may be named `...`."""
    returns: str
    waits: bool = False
    keywords: tuple[Value, ...] = ()
    """The parameters that only a trailing table can supply."""
    other_keywords: str = ""
    """The type of any further key of that table, if it may have them."""
    generics: tuple[str, ...] = ()
    listens: bool = False
    """Whether it takes an event's name and then a listener for that event."""
    first_result: bool = False
    inherited: bool = False
    """Whether a parent has it too, with a wider result."""
    deprecated: str = ""


@dataclass(frozen=True)
class Operator:
    """An operator, by Lua's name for it. With an "r", the object is on the right."""

    name: str
    operand: str
    """The type of the other operand, or "" if there is none."""
    returns: str
    doc: str


@dataclass
class Class:
    """A class, with the members that Lua can use."""

    name: str
    doc: str
    generics: tuple[str, ...] = ()
    parents: list[str] = field(default_factory=list)
    fields: list[Value] = field(default_factory=list)
    methods: list[Function] = field(default_factory=list)
    index: list[tuple[str, str]] = field(default_factory=list)
    """The key and value types for keys that are not members."""
    call: Function | None = None
    separator: str = ":"
    operators: list[Operator] = field(default_factory=list)
    items: list[str] = field(default_factory=list)
    """The type at each index of a named tuple."""
    alias: str = ""
    """The name for the class or one of its `table_forms`."""
    table_forms: list[str] = field(default_factory=list)


@dataclass
class HookTable:
    """The table that `add_hook` takes, on the classes in `holders`."""

    name: str
    doc: str
    hooks: list[Function]
    holders: list[str] = field(default_factory=list)
    controllers: list[str] = field(default_factory=list)


@dataclass
class GameApi:
    """Everything that a mod of one game can reach."""

    game: str
    mod: str
    entry: list[Function]
    classes: list[Class]
    families: list[HookTable]
    events: dict[str, str]
    """The class of each typed event, by the event's name."""
    unresolved: list[str]
    """What is wrong with each annotation that cannot be resolved."""
    python_only: list[Value]
    content_schemas: dict[str, str]
    """The JSON Schema of each registry's content file, by the registry's name."""
