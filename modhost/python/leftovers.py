"""Freeing an unloaded Python mod, unless something of its own is still held."""

import gc
import sys
from collections import Counter, deque
from collections.abc import Collection, Iterator
from types import FunctionType, ModuleType
from typing import Any

from modhost.core.exposure.functions import defined_at
from modhost.core.state.referents import is_from_kernel
from modhost.python.package import Package


def free(package: Package) -> bool:
    """Empty a closed package's globals if only it refers to them, and return whether it did.

    Globals are in a cycle with their functions, which the collector may not look at for hours.
    This is the collector's own test, on the mod's objects alone: whatever has more references
    than those explain is held from outside, and so is all that it refers to.
    """
    found, references = _contents(package)
    # One reference is `found`'s, and one the argument's.
    held = [key for key in found if sys.getrefcount(found[key]) - 2 > references[key]]
    reached = set(held)
    for key in held:
        inner = found.keys() & map(id, gc.get_referents(found[key]))
        held += inner - reached
        reached |= inner
    if is_free := reached.isdisjoint(package.namespaces):
        for namespace in package.namespaces.values():
            namespace.clear()
    return is_free


def held_by(game: object, package: Package) -> Iterator[tuple[str, str]]:
    """Yield the place and the name of each thing of a mod's that the game or a library holds."""
    pending, seen = deque([game, sys.modules]), {id(game), *package.namespaces}
    while pending:
        each: Any = pending.popleft()
        if type(each) is FunctionType and id(each.__globals__) in package.namespaces:
            yield defined_at(each), f"the function {each.__qualname__}"
        elif package.defines(type(each)):
            yield "", f"an object of its class {type(each).__qualname__}"
        elif issubclass(type(each), type) and package.defines(each):
            yield "", f"its class {each.__qualname__}"
        elif not is_from_kernel(type(each)):
            pending += _unseen(gc.get_referents(each), seen)


def _unseen(objects: Collection[Any], seen: set[int]) -> Iterator[Any]:
    for each in filter(gc.is_tracked, objects):
        if id(each) not in seen:
            seen.add(id(each))
            yield each


def _contents(package: Package) -> tuple[dict[int, Any], Counter[int]]:
    """Return the mod's objects by id, and how often they and the package refer to each."""
    found: dict[int, Any] = {}
    references, pending = Counter[int](), [package]
    while pending:
        for each in filter(gc.is_tracked, gc.get_referents(pending.pop())):
            references[id(each)] += 1
            if id(each) not in found and each is not package and _is_part(each, package):
                found[id(each)] = each
                pending.append(each)
    return found, references


def _is_part(value: Any, package: Package) -> bool:
    """Return whether to look inside a value. The game's objects would lead to the whole game."""
    cls = type(value)
    if cls is FunctionType:
        return id(value.__globals__) in package.namespaces
    if cls is ModuleType:
        return id(vars(value)) in package.namespaces
    if issubclass(cls, type):
        return package.defines(value)
    if cls is dict:
        return value is not sys.modules and value is not vars(sys.modules["builtins"])
    module = str(cls.__module__)
    is_plain = module.partition(".")[0] in sys.stdlib_module_names
    return is_plain or module.startswith("modhost.python.") or package.defines(cls)
