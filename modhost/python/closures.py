"""Dumping and loading a Python mod's functions, with what they have captured.

A save may be a stranger's. It can name only what the mod's own source has made and, of functions
and classes, only those that the source uses as values, or a nested one in the variable of its name.
"""

import functools
from collections.abc import Callable
from types import CellType, FunctionType, MethodType
from typing import Any, Final

from modhost.bridge.runtime import Functions
from modhost.core.exposure.functions import code_of
from modhost.core.state.definitions import SourceFunction
from modhost.core.state.dump import TAG, Dump, Node
from modhost.core.state.dumper import CONTAINERS, Dumper
from modhost.core.state.loader import LOST, Loader
from modhost.core.state.referents import Referents, is_from_mod, lost
from modhost.python.persistent import MUTABLE, PersistentPaths
from modhost.python.top_level import TopLevel, cell_contents, cells_of

_CODE: Final = (FunctionType, MethodType, functools.partial, CellType)
_DEFAULTS: Final = ("__defaults__", "__kwdefaults__")
_MISFIT: Final = "what was saved does not fit its function"


class ClosureDumper(Dumper):
    """A `Dumper` that, once the data is dumped, also takes the mod's functions."""

    _top: TopLevel | None = None

    def add_functions(self, functions: Functions, top: TopLevel, paths: PersistentPaths) -> None:
        self._top, self._persistent, self.referents.is_for_captures = top, paths, True
        self.add("functions", {str(id): function for id, function in functions.items()})

    def put(self, holder: Any, key: Any, value: Any, depth: int) -> None:
        top = self._top
        if top is not None and self._is_persistent(value):
            path = self.items(self._persistent.path_of(value), depth)
            holder[key] = {TAG: "persistent", "path": path}
        elif top is None or self.has_seen(value):
            super().put(holder, key, value, depth)
        elif id(value) in top.home_names:
            self.put_shared(holder, key, value)  # So that it can begin anew by itself.
        elif (name := top.names.get(id(value))) and not top.definition_of(value):
            is_own = top.is_own(value)
            holder[key] = {TAG: "global", "name": name} if is_own else lost("something imported")
        else:
            super().put(holder, key, value, depth)

    def leaf(self, value: Any) -> Node:
        if self._top is None or self._has_key(value):
            return super().leaf(value)
        if isinstance(value, FunctionType) and not self._top.definition_of(value):
            return lost("a function that is not the mod's own")
        if isinstance(value, _CODE):
            return NotImplemented
        if is_from_mod(type(value)) and super().is_plain(value):
            return lost(f"an instance of {type(value).__name__} (see mod.storable)")
        return super().leaf(value)

    def _is_persistent(self, value: Any) -> bool:
        """Return whether it is in `mod.persistent`. What storage has too counts as storage's."""
        paths = self._persistent
        return id(value) in paths.containers and (value is paths.root or not self.has_seen(value))

    def _has_key(self, value: Any) -> bool:
        is_partial = isinstance(value, functools.partial)
        return is_partial and self.referents.game_objects.key_of(value) is not None

    def is_plain(self, value: Any) -> bool:
        return not isinstance(value, _CODE) and super().is_plain(value)

    def expand(self, node: dict[str, Any], value: Any, depth: int) -> None:
        members: dict[str, Any] = {}
        if isinstance(value, FunctionType):
            assert self._top is not None
            definition = self._top.definition_of(value)
            assert definition is not None
            node.update({TAG: "function", "file": definition.file, "index": definition.index})
            captures = cells_of(value)
            defaults = {name: getattr(value, name) for name in _DEFAULTS if getattr(value, name)}
            is_top_level = self._top.functions.get(value.__code__) is value
            members["captures"] = captures if is_top_level else captures | defaults
        elif isinstance(value, CellType):
            node[TAG], members["value"] = "cell", cell_contents(value)
            if self._top and (home := self._top.home_names.get(id(value))):
                first, now = self._top.homes[home][1], members["value"]
                node.update(home=home, changed=not _is_same(first, now))
        elif isinstance(value, MethodType):
            node[TAG], members = "method", {"function": value.__func__, "self": value.__self__}
        elif isinstance(value, functools.partial):
            node[TAG] = "partial"
            members = {
                "function": value.func,
                "args": [*value.args],
                "keywords": {**value.keywords},
            }
        else:
            super().expand(node, value, depth)
        for name, member in members.items():
            node[name] = None
            if type(member) in (dict, list) and not isinstance(value, CellType):
                self.fill(node, name, member, depth)
            else:
                self.put(node, name, member, depth + 2)


class ClosureLoader(Loader):
    """A `Loader` that also finds the mod's functions."""

    is_edited = False

    def __init__(self, dump: Dump, referents: Referents, classes: Any, top: TopLevel) -> None:
        super().__init__(dump, referents, classes)
        self._top = top
        self._variables: dict[int, tuple[str, CellType]] = {}
        """The name of each variable that has been loaded, by its cell's id."""

    def use_persistent(self, paths: PersistentPaths) -> None:
        """Find captures among these containers, and load nothing into them."""
        self._persistent = paths
        self.leave_alone(paths.containers)

    def function(self, id: int, old: Callable[..., Any] | None) -> Callable[..., Any]:
        function = self.load(self.roots.get("functions", {}).get(str(id)), old)
        if not isinstance(_innermost(function), FunctionType):
            raise ValueError("it is not one of the mod's own functions")
        return function  # type: ignore[no-any-return]

    def build(self, node: Node, old: Any, depth: int, variable: str = "") -> Any:
        if type(node) is dict and node.get(TAG) == "global":
            value = self._global(node["name"], old)
        elif type(node) is dict and node.get(TAG) == "persistent":
            value = self._in_persistent(self.build(node["path"], None, depth + 1), old)
        else:
            value = Loader.build(self, node, old, depth)
        if callable(value) and value is not old and (name := self._top.only_called(value)):
            is_nested = "<locals>" in value.__qualname__
            if variable != "__class__" and not (is_nested and variable == name):
                raise ValueError(f"it captured {name}, which the source never passes by its name")
        return value

    def empty(self, node: Node, old: Any) -> Any:
        kind = node.get(TAG) if type(node) is dict else None
        if kind == "cell":
            return old if isinstance(old, CellType) else self._new_cell(node)
        if kind != "function":
            return super().empty(node, old)
        definition = self._definition(node)
        if self._is_top_level(node, definition):
            return self._top.functions[definition.body]
        is_alike = self._top.definition_of(old) is definition
        if is_alike and old is not self._top.functions.get(definition.body):
            return old
        # A function's cells cannot be replaced, so those are made first and filled afterwards.
        names = definition.body.co_freevars
        cells = [self._named(self.reserve(node["captures"][name]), name) for name in names]
        module = self._top.package.module_of(definition.file)
        return FunctionType(definition.body, vars(module), None, None, tuple(cells))

    def whole(self, node: Node, depth: int) -> Any:
        match node:
            case {"$": "variable"}:
                return self.reserve(node)
            case {"$": "method"}:
                function = self._callable(node["function"], depth)
                return self._method(function, node["self"], depth)
            case {"$": "partial"}:
                args, keywords = (
                    self.build(node[k], None, depth + 1) for k in ("args", "keywords")
                )
                return functools.partial(self._callable(node["function"], depth), *args, **keywords)
        return super().whole(node, depth)

    def fill(self, target: Any, node: Node, depth: int) -> None:
        if isinstance(target, CellType):
            name, _ = self._variables.get(id(target), ("", None))
            value = self.build(node["value"], cell_contents(target), depth + 1, name)
            target.cell_contents = None if value is LOST else value
        elif isinstance(target, FunctionType):
            captures, definition = node["captures"], self._definition(node)
            if self._is_top_level(node, definition):
                return
            for name, cell in cells_of(target).items():
                self.build(captures[name], self._named(cell, name), depth + 1)
            for name in _DEFAULTS:
                setattr(target, name, self.build(captures.get(name), None, depth + 1))
            written = self._top.definitions.nodes[definition].args
            counts = len(written.defaults), len([*filter(None, written.kw_defaults)])
            if counts != tuple(len(getattr(target, name) or ()) for name in _DEFAULTS):
                raise ValueError("its function's defaults are not those that were saved")
        else:
            super().fill(target, node, depth)

    def reserve(self, node: Node) -> Any:
        if node.get(TAG) == "variable":
            return self._named(self._top.homes[node["name"]][0], node["name"].rpartition(":")[2])
        return self.build(node, None, 0) if node.get(TAG) == "ref" else self._new_cell(node)

    def _definition(self, node: Node) -> SourceFunction:
        return self._top.definitions.at(node["file"], node["index"])

    def _is_top_level(self, node: Node, definition: SourceFunction) -> bool:
        """Return whether a saved function is one that the new run has made already."""
        return definition.body in self._top.functions and node["captures"].keys() <= {"__class__"}

    def _global(self, name: str, old: Any) -> Any:
        """Return a top-level value. An imported one stays only where start-up has put it."""
        if (value := self._top.by_name[name]) is not old and not self._top.is_own(value):
            raise ValueError(f"it captured {name}, which is not the mod's own")
        return value

    def _in_persistent(self, path: list[Any], old: Any) -> Any:
        """Return a live container or, if its key is gone, the one that the variable has."""
        if (found := self._persistent.at(path)) is None and not isinstance(old, MUTABLE):
            raise ValueError("it captured a part of mod.persistent that is no longer there")
        return old if found is None else found

    def _callable(self, node: Node, depth: int) -> Any:
        """Return what a save calls with arguments of its own, which no class or object may be."""
        function = self.build(node, None, depth + 1)
        if not isinstance(function, FunctionType | MethodType | functools.partial):
            raise ValueError("it captured a call of something other than the mod's own function")
        return function

    def _method(self, function: Any, node: Node, depth: int) -> MethodType:
        """Bind a function. A class method's own class need not be used as a value."""
        if type(node) is dict and node.get(TAG) == "global":
            cls = self._global(node["name"], None)
            name = getattr(function, "__name__", "")
            method = getattr(cls, name, None) if isinstance(cls, type) else None
            if type(method) is MethodType and code_of(method) is code_of(function):
                return method
        return MethodType(function, self.build(node, None, depth + 1))

    def _named(self, cell: CellType, name: str) -> CellType:
        """Note a variable's name. Under a second, its function would be called as another is."""
        if self._variables.setdefault(id(cell), (name, cell))[0] != name:
            raise ValueError(_MISFIT)
        return cell

    def _new_cell(self, node: Node) -> CellType:
        """Return the new run's variable that a saved one is, unless that would undo an edit."""
        if node.get("home") not in self._top.homes:
            return CellType()
        (cell, first), saved = self._top.homes[node["home"]], node["value"]
        self._named(cell, node["home"].rpartition(":")[2])
        if type(saved) is dict and saved.get(TAG) in ("object", "named"):
            saved = self.build(saved, None, 0)
        elif type(saved) is dict and saved.get(TAG) == "global":
            saved = self._top.by_name.get(saved["name"], saved)
        is_data = isinstance(first, CONTAINERS) and not self.is_edited
        return cell if node.get("changed") or is_data or _is_same(first, saved) else CellType()


def _innermost(function: Any) -> Any:
    while isinstance(function, functools.partial | MethodType):
        function = function.func if isinstance(function, functools.partial) else function.__func__
    return function


def _is_same(first: Any, second: Any) -> bool:
    is_scalar = type(first) is type(second) and isinstance(first, int | float | str)
    return first is second or (is_scalar and first == second)
