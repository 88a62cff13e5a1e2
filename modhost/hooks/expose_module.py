"""`expose_module`: letting mods hook and call a module's functions."""

import functools
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from types import ModuleType
from typing import Any, Final

from modhost.core.errors import MissingMemberError, ModError
from modhost.core.exposure.expose import expose
from modhost.core.exposure.old_names import old_names_for
from modhost.core.faults.fault import MOD_MARK
from modhost.core.ownership.owner import current_owner
from modhost.core.text import did_you_mean, it_has, shorten
from modhost.core.values.signatures import Signature
from modhost.hooks.expose_type import Methods, by_name, checked_renames, declared_in, stub_of
from modhost.hooks.functions import hook_function
from modhost.hooks.hook_set import MODULE
from modhost.hooks.interception import python_function
from modhost.hooks.methods import refresh_family

exposed_modules: Final[dict[ModuleType, "ExposedModule"]] = {}


class ExposedModule:
    """The functions of one of the game's modules that mods may call."""

    __noun__ = "module"

    def __init__(self, module: ModuleType) -> None:
        package, _, name = module.__name__.rpartition(".")
        namespace = {"__module__": package, "__doc__": module.__doc__, MODULE: module}
        self.__module_class__: Final = type(name, (), namespace | {"__noun__": f"module {name}"})
        """Holds the hooks, as a class holds those of its static methods."""
        self.__functions__: Final[dict[str, Callable[..., Any]]] = {}
        """The function that has the signature of each."""
        self.__renamed__: Final[dict[str, str]] = {}
        self._module = module
        self._checked: dict[str, Callable[..., Any]] = {}

    @expose
    def __getitem__(self, name: str) -> Callable[..., Any]:
        name = self._current(name)
        if name not in self._checked:
            signature = Signature(self.__functions__[name], name)
            self._checked[name] = functools.partial(self._call, name, signature)
        return self._checked[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._module, self._current(name))

    def _current(self, name: str) -> str:
        if (name := self.__renamed__.get(name, name)) not in self.__functions__:
            hint = did_you_mean(name, self.__functions__) or it_has(self.__functions__)
            problem = (
                f"the module {self._module.__name__} offers no function '{shorten(name, 100)}'."
            )
            raise MissingMemberError(problem + hint)
        return name

    def _call(self, name: str, signature: Signature, /, *args: Any, **named: Any) -> Any:
        args = args[1:] if args and args[0] is self else args
        arguments, keywords = signature.bind(args, named or None)
        return getattr(self._module, name)(*arguments, **keywords)


def expose_module(
    module: ModuleType,
    *,
    hooks: Iterable[str] = (),
    functions: Methods = (),
    renamed: Mapping[str, str] | None = None,
) -> None:
    """Let mods hook a module's functions with `mod.hook_all`, and call them through `mod.module`.

    A function in `hooks` fires them however it was imported. `functions` may be a mapping to
    functions that stand for the signatures, and `renamed` maps old names to new, as in
    `expose_type`.
    """
    if not isinstance(module, ModuleType):
        raise ModError(
            f"expose_module requires a module, not {module!r}. For a class, use expose_type."
        )
    hooked = {
        name: python_function(_find(module, name), f"{module.__name__}.{name}", "hooked")
        for name in by_name("hooks", hooks)
    }
    offered = {
        name: _find(module, name) if stub is None else stub_of(f"functions['{name}']", stub)
        for name, stub in by_name("functions", functions).items()
        if _find(module, name)
    }
    renames = checked_renames(module, renamed, {*hooked, *offered})
    exposed = exposed_modules[module] = exposed_modules.get(module) or ExposedModule(module)
    cls, caller, undo = exposed.__module_class__, sys._getframe(1).f_globals, ExitStack()
    if MOD_MARK in caller or hasattr(module, MOD_MARK):
        current_owner().defer(undo.close)
        undo.callback(refresh_family, cls)
        if hasattr(module, MOD_MARK):
            undo.callback(exposed_modules.pop, module, None)
    for name, function in hooked.items():
        olds = old_names_for(name, renames)
        undo.callback(hook_function(cls, name, function, takes_class=False, old_names=olds))
    for name in offered.keys() - exposed.__functions__.keys():
        undo.callback(exposed.__functions__.pop, name)
    exposed.__functions__.update(offered)
    for old in renames.keys() - exposed.__renamed__.keys():
        undo.callback(exposed.__renamed__.pop, old)
    exposed.__renamed__.update(renames)
    for old, new in renames.items():
        if old not in vars(module):
            undo.callback(vars(module).pop, old, None)
        setattr(module, old, getattr(module, new))  # For the Python mods that import it.
    refresh_family(cls)
    declared_in[cls] = caller.get("__file__") or ""


def find_module(name: str) -> ExposedModule:
    """Return the exposed module whose name is `name`, or ends in it after a dot."""
    by_full_name = {module.__name__: each for module, each in list(exposed_modules.items())}
    short = {full.rpartition(".")[2]: each for full, each in by_full_name.items()}
    if (found := by_full_name.get(name) or short.get(name)) is None:
        hint = did_you_mean(name, short) or it_has(short)
        raise ModError(f"the game offers no module '{shorten(name, 100)}'.{hint}")
    return found


def _find(module: ModuleType, name: str) -> Any:
    if not callable(found := getattr(module, name, None)):
        hint = did_you_mean(name, [key for key, each in vars(module).items() if callable(each)])
        raise ModError(f"{module.__name__} has no function '{name}'.{hint}")
    return found
