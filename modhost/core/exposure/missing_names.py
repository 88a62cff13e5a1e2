"""Finds a name that a module's annotations use, but that it does not have at run time."""

import contextlib
import dis
import importlib.util
import linecache
import sys
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, Final, TypeAlias

Namespace: TypeAlias = dict[str, Any]

_IMPORTS: Final = "__modhost_imports__"
_LIBRARY_FOLDERS: Final = frozenset({"site-packages", "dist-packages"})


def namespace_of(module: str | None) -> Namespace:
    """Return the globals of a loaded module, or an empty dict."""
    return getattr(sys.modules.get(module or ""), "__dict__", {})


def find_name(name: str, names: Namespace, visited: tuple[str, ...] = ()) -> Any:
    """Return what `name` means in the module with these globals. Nothing is imported.

    Raises `LookupError`, with the cause and the cure, if there is no single answer.
    """
    imports = _imports(names)
    if name not in imports:
        for module in (module for key, (module, _) in imports.items() if key.endswith("*")):
            if name in (exported := namespace_of(_loaded_as(module, names))):
                return exported[name]
        return _find_class(name, names)
    module, member = imports[name]
    loaded = _loaded_as(module, names)
    if loaded is not None and loaded not in visited:
        if not member:
            return sys.modules[loaded]
        with contextlib.suppress(AttributeError):
            return getattr(sys.modules[loaded], member)
        if member in _imports(namespace_of(loaded)):
            return find_name(member, namespace_of(loaded), (*visited, loaded))
    cause = f"'{module}' has no '{member}' at run time" if loaded else f"'{module}' is not loaded"
    raise LookupError(f"{cause}. Import or define '{name}' outside `if TYPE_CHECKING`.")


def _loaded_as(module: str, names: Namespace) -> str | None:
    """Return the key in `sys.modules` of the module that an import statement names."""
    candidates = [names["__loader__"].qualify(module) if _is_mod(names) else module]
    main = namespace_of("__main__")
    if module == getattr(main.get("__spec__"), "name", PurePath(main.get("__file__", "")).stem):
        candidates.append("__main__")
    return next((each for each in candidates if sys.modules.get(each)), None)


def _imports(names: Namespace) -> dict[str, tuple[str, str]]:
    """Return the module and member behind each name that a module imports, in any branch."""
    # Kept in the module, so that it is freed with a mod. `names` may merge two modules' globals.
    cache, module = names.setdefault(_IMPORTS, {}), names.get("__name__")
    if module not in cache:
        cache[module] = dict(_read_imports(names))
    imports: dict[str, tuple[str, str]] = cache[module]
    return imports


def _read_imports(names: Namespace) -> Iterator[tuple[str, tuple[str, str]]]:
    # From bytecode, since a frozen game has no source.
    steps = [each for each in _instructions(names) if each.opname != "EXTENDED_ARG"]
    module, members = "", None
    for index, step in enumerate(steps):
        before = steps[index - 1]
        if step.opname == "IMPORT_NAME":
            module, members = "." * steps[index - 2].argval + step.argval, before.argval
            with contextlib.suppress(ImportError):
                module = importlib.util.resolve_name(module, names.get("__package__"))
            if members == ("*",):
                yield f"{module}.*", (module, "")
        elif step.opname == "STORE_NAME" and before.opname == "IMPORT_NAME":
            yield step.argval, (_top(module), "")
        elif step.opname == "STORE_NAME" and before.opname == "IMPORT_FROM":
            yield step.argval, (module, before.argval if members else "")


def _instructions(names: Namespace) -> Iterator[dis.Instruction]:
    loader: Any = names.get("__loader__")
    name = getattr(names.get("__spec__"), "name", names.get("__name__"))
    with contextlib.suppress(ImportError, OSError, SyntaxError):
        if hasattr(loader, "get_code") and (code := loader.get_code(name)):
            return dis.get_instructions(code)
        if hasattr(loader, "get_source"):
            source = loader.get_source(name) or ""
        else:
            source = "".join(linecache.getlines(names.get("__file__") or ""))
        return dis.get_instructions(compile(source, "<module>", "exec", dont_inherit=True))
    return iter(())


def _find_class(name: str, names: Namespace) -> Any:
    """Look for a name that is never imported: in the module, its packages, and then the game."""
    module = package = names.get("__name__", "")
    while package := package.rpartition(".")[0]:
        if found := getattr(sys.modules.get(package), name, None):
            return found
    classes = [cls for cls in _all_classes() if cls.__name__ == name]
    own = [cls for cls in classes if cls.__module__ == module]
    found = own or [cls for cls in classes if _is_of_game(cls.__module__, module)]
    if len(found) == 1:
        return found[0]
    listed = " or ".join(sorted({f"{cls.__module__}.{cls.__qualname__}" for cls in found}))
    cause = f"it could be {listed}" if found else "no loaded class of the game has that name"
    raise LookupError(f"{cause}. Import '{name}', or define it outside `if TYPE_CHECKING`.")


def _all_classes() -> Iterator[type]:
    pending, seen = [object], set[int]()
    while pending:
        for cls in type.__subclasses__(pending.pop()):
            if id(cls) not in seen:
                seen.add(id(cls))
                pending.append(cls)
                yield cls


def _is_of_game(module: str, asking: str) -> bool:
    names = namespace_of(module)
    if _top(module) == _top(asking):
        return bool(names)
    folders = PurePath(names.get("__file__") or "").parts
    is_library = _top(module) in (*sys.stdlib_module_names, "modhost")
    return bool(folders) and not (is_library or _is_mod(names) or _LIBRARY_FOLDERS & {*folders})


def _is_mod(names: Namespace) -> bool:
    """Return whether a module is a mod's, whose loader gives its imports their full names."""
    return hasattr(names.get("__loader__"), "qualify")


def _top(module: str) -> str:
    return module.partition(".")[0]
