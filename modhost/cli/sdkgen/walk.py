"""Collecting everything that a mod can reach, starting from `Mod` and the game's class."""

import inspect
import re
import sys
import typing
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeVar

from modhost import Event, Hookable, Mod, Ui
from modhost.cli.sdkgen.docstrings import class_doc, member_doc
from modhost.cli.sdkgen.functions import describe
from modhost.cli.sdkgen.model import Class, Function, GameApi, HookTable, Operator, Value
from modhost.cli.sdkgen.notation import TypeFormatter, is_named_tuple, table_forms
from modhost.cli.sdkgen.schemas import content_schema, registries_of
from modhost.core.exposure.expose import (
    Field,
    aliases_of,
    declared_field,
    exposed_members,
    has_members,
    signature_for,
)
from modhost.core.exposure.introspection import hints_of
from modhost.core.exposure.old_names import old_names_of
from modhost.core.exposure.operators import OPERATORS
from modhost.core.values.converters import TableField, converter_for
from modhost.events.event import EventBase
from modhost.hooks.attaching import HookMethods
from modhost.hooks.expose_module import exposed_modules
from modhost.hooks.expose_type import declared_in
from modhost.hooks.hook_set import has_hooks, has_object_hooks, hook_set_of, hookable_classes
from modhost.hooks.specs import Spec
from modhost.host.entry_points import EntryPoints, EntrySpecs
from modhost.scripts import actions
from modhost.ui.widgets import KINDS, Node

M = TypeVar("M", Value, Function)


def api_of(game: type) -> GameApi:
    return _ApiCollector(game).api()


class _ApiCollector:
    """A breadth-first walk over the classes that the exposed annotations mention."""

    def __init__(self, game: type) -> None:
        self._game = game
        self._names: dict[object, str] = {}
        self._pending: deque[type] = deque()
        self._classes: dict[type, Class] = {}
        self._families: dict[type, HookTable] = {}
        self._formatter = TypeFormatter(self._name_arity, {}, self._alias, unresolved=[])

    def api(self) -> GameApi:
        mod, game = self._name(Mod), self._name(self._game)
        entry = [self._hook(spec, EntryPoints) for spec in EntrySpecs().specs.values()]
        library, widgets = self._actions(), self._widgets()
        registries = registries_of(self._game, self._is_games)
        # Mods also reach a class through `hook_all` and `mod.registry`.
        offered = [*filter(self._is_games, hookable_classes()), *(each.cls for each in registries)]
        for cls in sorted(filter(has_members, offered), key=lambda each: each.__name__):
            self._name(cls)
        for cls in sorted(filter(self._is_games, hookable_classes()), key=lambda e: e.__name__):
            if not has_object_hooks(cls):
                self._family(cls).whole.append(cls.__name__)
        modules = self._modules()
        self._describe_pending()
        kinds = sorted(set(self._events()), key=lambda kind: (kind.event_name, kind.__module__))
        bases = {base for kind in kinds for base in kind.__bases__}
        events = {
            kind.event_name: self._name(kind)
            for kind in kinds
            if kind not in bases or kind.event_name != kind.__name__
        }
        self._describe_pending()
        # The annotation of `mod.actions` says only that it holds functions.
        self._classes[Mod].fields = [
            replace(each, type=library.name) if each.name == "actions" else each
            for each in self._classes[Mod].fields
        ]
        self._classes[Ui].parents.append(widgets.name)
        return GameApi(
            game,
            mod,
            entry,
            classes=sorted(
                [*self._own_members(), library, widgets, *modules.values()],
                key=lambda each: each.name,
            ),
            families=sorted(self._families.values(), key=lambda each: each.name),
            events=events,
            unresolved=sorted(set(self._formatter.unresolved)),
            python_only=[
                Value(name, "", member_doc(Mod, name))
                for name in vars(Mod)
                if not name.startswith("_") and name not in exposed_members(Mod)
            ],
            content_schemas={each.name: content_schema(each) for each in registries},
            modules={name: each.name for name, each in modules.items()},
        )

    def _is_games(self, cls: type) -> bool:
        """Return whether a class is defined or exposed in the folder of the game's class."""
        home, own = (
            getattr(sys.modules.get(e.__module__), "__file__", "") for e in (self._game, cls)
        )
        folder = Path(home or "").absolute().parent
        files = (Path(each).absolute() for each in (own, declared_in.get(cls)) if each and home)
        inside = (each.relative_to(folder) for each in files if each.is_relative_to(folder))
        is_ours = cls.__module__.startswith("modhost.")
        return not is_ours and any("site-packages" not in each.parts for each in inside)

    def _unique_name(self, thing: object, wanted: str) -> str:
        if thing not in self._names:
            name = stem = re.sub(r"\W", "_", wanted)
            count = 1
            while name in self._names.values():
                name = f"{stem}{(count := count + 1)}"
            self._names[thing] = name
        return self._names[thing]

    def _name(self, cls: type) -> str:
        if cls not in self._names:
            self._pending.append(cls)
        return self._unique_name(cls, cls.__name__)

    def _describe_pending(self) -> None:
        while self._pending:
            cls = self._pending.popleft()
            self._classes[cls] = self._class(cls)

    def _notation(self, cls: type) -> TypeFormatter:
        """Return a formatter that knows the type variables of `cls` and of its bases."""
        own = {each: each.__name__ for each in _parameters(cls)}
        itself = self._names[cls] + (f"<{', '.join(own.values())}>" if own else "")
        variables: dict[Any, str] = {Self: itself, **own}
        if cls is Mod:
            variables.update(dict.fromkeys(vars(Mod)["__parameters__"], self._name(self._game)))
        notation = replace(self._formatter, variables=variables)
        for each in cls.__mro__:
            for base in vars(each).get("__orig_bases__", ()):
                origin = typing.get_origin(base)
                if origin is not Hookable and isinstance(origin, type) and has_members(origin):
                    pairs = zip(_parameters(origin), typing.get_args(base), strict=False)
                    variables.update({variable: notation(given) for variable, given in pairs})
        return notation

    def _name_arity(self, cls: type) -> tuple[str, int]:
        return self._name(cls), len(_parameters(cls))

    def _alias(self, cls: type) -> str | None:
        if not _table_fields(cls):
            return None
        return self._unique_name((cls, "alias"), f"{self._name(cls)}Like")

    def _class(self, cls: type) -> Class:
        notation = self._notation(cls)
        generics = tuple(each.__name__ for each in _parameters(cls))
        described = Class(self._names[cls], class_doc(cls), generics)
        described.parents = [self._name(base) for base in _parents(cls)]
        for name, member in exposed_members(cls).items():
            doc = member_doc(cls, name)
            if isinstance(member, Field):
                type_ = replace(notation, is_input=member.writable)(member.annotation())
                described.fields.append(Value(name, type_, doc, read_only=not member.writable))
            else:
                method = describe(signature_for(cls, member), notation, cls, name)
                doc = method.doc if callable(member) else doc
                self._add_method(cls, described, replace(method, doc=doc))
        for other, name in aliases_of(cls).items():
            new = name if other in old_names_of(cls) else ""
            described.fields += _renamed(described.fields, name, other, new)
            described.methods += _renamed(described.methods, name, other, new)
        if is_named_tuple(cls) and not has_members(cls):
            for item in _table_fields(cls):
                type_, doc = notation(item.annotation), member_doc(cls, item.name)
                described.fields.append(Value(item.name, type_, doc))
                described.items.append(type_)
        if alias := self._alias(cls):
            described.alias = alias
            described.table_forms = table_forms(_table_fields(cls), notation)
        if issubclass(cls, Event):
            described.fields += _event_fields(cls, notation)
        return described

    def _add_method(self, cls: type, described: Class, method: Function) -> None:
        if method.name == "__iter__":
            described.index.append(("integer", method.returns.removesuffix("[]")))
        elif method.name == "__getitem__":
            if not issubclass(cls, EventBase):  # A typed event has its fields and no others.
                described.index.append((method.parameters[0].type, method.returns or "nil"))
        elif method.name in OPERATORS:
            operand = method.parameters[0].type if method.parameters else ""
            name = OPERATORS[method.name]
            is_test = name.removeprefix("r") in ("eq", "lt", "le")
            returns = "boolean" if is_test else method.returns or "nil"
            described.operators.append(Operator(name, operand, returns, method.doc))
        elif method.name == "__call__":
            described.call = method
        elif method.name == "add_hook" and has_hooks(cls):
            described.methods.append(self._add_hook(cls, method))
        elif not method.name.startswith("__"):
            described.methods.append(method)

    def _family(self, cls: type) -> HookTable:
        table = hook_set_of(cls).table
        manager = table.binder.manager
        if (spec_class := manager.spec_class) not in self._families:
            hooks = [self._hook(spec, spec_class) for spec in table.specs.values()]
            for old, new in manager.renamed.items():
                hooks += _renamed(hooks, new, old, new)
            name = self._unique_name(table, spec_class.__name__)
            self._families[spec_class] = HookTable(name, class_doc(spec_class), hooks)
        return self._families[spec_class]

    def _modules(self) -> dict[str, Class]:
        found = {}
        for module in sorted(exposed_modules.values(), key=lambda e: e.__module_class__.__name__):
            cls, offered = module.__module_class__, module.__functions__.items()
            if offered and self._is_games(cls):
                functions = [describe(each, self._formatter, name=name) for name, each in offered]
                for old, new in module.__renamed__.items():
                    functions += _renamed(functions, new, old, new)
                name = self._unique_name(module, f"{cls.__name__}Module")
                doc = inspect.cleandoc(cls.__doc__ or "")
                found[cls.__name__] = Class(name, doc, methods=functions, separator=".")
        return found

    def _add_hook(self, cls: type, method: Function) -> Function:
        family = self._family(cls)
        make_controller = getattr(cls, "make_controller", HookMethods.add_hook)
        controller = self._notation(cls)(hints_of(make_controller, cls).get("return", Any))
        family.holders.append(self._names[cls])
        family.controllers.append(controller)
        hook = Value(method.parameters[0].name, family.name)
        return replace(method, parameters=(hook,), returns=controller, other_keywords="")

    def _hook(self, spec: Spec, spec_class: type) -> Function:
        hook = describe(spec.function, self._formatter, spec_class, spec.name, is_hook=True)
        return replace(hook, first_result=spec.first_result)

    def _actions(self) -> Class:
        functions = [describe(getattr(actions, name), self._formatter) for name in actions.__all__]
        name = self._unique_name(actions, "Actions")
        return Class(name, actions.__doc__ or "", methods=functions, separator=".")

    def _widgets(self) -> Class:
        functions = []
        for kind, cls in KINDS.items():
            made = describe(cls.__init__, self._formatter, cls, kind)
            functions.append(replace(made, doc=inspect.getdoc(cls) or "", returns="table"))
        name = self._unique_name(Node, "Widgets")
        return Class(name, "What a panel is made of.", methods=functions, separator=".")

    def _events(self) -> Iterator[type[Event]]:
        """Yield the event types in the API's own modules, so that other imports change nothing."""
        names = {base.__module__ for cls in self._classes for base in cls.__mro__}
        modules = {sys.modules.get(name) for name in names}
        for module in filter(None, list(modules)):
            if not hasattr(module, "__path__"):
                modules.update(filter(inspect.ismodule, vars(module).values()))
            modules.add(sys.modules.get(module.__package__ or ""))
        for module in filter(None, modules):
            for value in list(vars(module).values()):
                if type(value) is type(Event) and issubclass(value, Event) and value.event_name:
                    yield value

    def _own_members(self) -> Iterator[Class]:
        """Yield each class without the members that it inherits."""
        for cls, described in self._classes.items():
            parents = [self._classes[base] for base in _parents(cls)]
            inherited = {each for parent in parents for each in (*parent.fields, *parent.methods)}
            widened = {replace(each, returns="") for parent in parents for each in parent.methods}
            yield replace(
                described,
                fields=[each for each in described.fields if each not in inherited],
                methods=[
                    replace(each, inherited=replace(each, returns="") in widened)
                    for each in described.methods
                    if each not in inherited
                ],
            )


def _renamed(members: list[M], name: str, other: str, deprecated: str) -> list[M]:
    """Return the member called `name`, if there is one, under another name."""
    return [replace(e, name=other, deprecated=deprecated) for e in members if e.name == name]


def _parameters(cls: type) -> tuple[Any, ...]:
    """Return a class's type parameters. `Mod` has none here, since its game is known."""
    return () if cls is Mod else getattr(cls, "__parameters__", ())


def _table_fields(cls: Any) -> Sequence[TableField]:
    """Return the keys of the table that may be given for a class."""
    if (converter := converter_for(cls)) is not None and converter.kind == "object":
        return converter.table_fields(cls)
    if not is_named_tuple(cls):
        return ()
    declared = {name: declared_field(cls, name) for name in cls._fields}
    return [
        TableField(
            name, field.annotation() if field else Any, name not in cls._field_defaults, True
        )
        for name, field in declared.items()
    ]


def _parents(cls: type) -> list[type]:
    """Return the nearest bases that Lua can use. Generic bases are merged into the class."""
    parents = []
    for base in filter(has_members, cls.__bases__):
        parents += (
            _parents(base) if _parameters(base) or base in (EventBase, HookMethods) else [base]
        )
    return list(dict.fromkeys(parents))


def _event_fields(cls: type[Event], notation: TypeFormatter) -> Iterator[Value]:
    for name, field in cls.model_fields.items():
        doc = field.description or member_doc(cls, name)
        frozen = bool(field.frozen or cls.model_config.get("frozen"))
        type_ = replace(notation, is_input=not frozen)(field.annotation)
        yield Value(name, type_, doc, read_only=frozen)
