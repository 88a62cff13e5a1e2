"""Reads signatures and annotations, which may name what is imported only for type checkers."""

import builtins
import inspect
import sys
import typing
from collections.abc import Callable, Mapping
from typing import Any

if sys.version_info >= (3, 14):
    from annotationlib import Format

    # Annotations are evaluated when they are read, and a missing name would be an error.
    def signature_of(function: Callable[..., Any]) -> inspect.Signature:
        """Return `inspect.signature`, even if an annotation names something that is missing."""
        return inspect.signature(function, annotation_format=Format.FORWARDREF)

    def annotations_of(holder: Any) -> dict[str, Any]:
        return inspect.get_annotations(holder, format=Format.FORWARDREF)

else:
    signature_of = inspect.signature
    annotations_of = inspect.get_annotations


def hints_of(function: Callable[..., Any], cls: type | None = None) -> dict[str, Any]:
    """Return the resolved annotations of `function`, which may be a method of `cls`."""
    function = inspect.unwrap(function)
    names = getattr(function, "__globals__", {})
    annotations = annotations_of(function) if inspect.isroutine(function) else {}
    return {name: resolve(hint, names, cls) for name, hint in annotations.items()}


def resolve(annotation: Any, module_names: Mapping[str, Any], cls: type | None) -> Any:
    """Return an annotation without forward references. One that cannot be found is `Any`."""
    holder = type("Holder", (), {"__annotations__": {"hint": annotation}})
    names = {**module_names, **({cls.__name__: cls} if cls else {})}
    while True:
        try:
            return typing.get_type_hints(holder, {}, names, include_extras=True)["hint"]
        except NameError as error:
            if error.name is None or error.name in names:
                return Any
            names[error.name] = _find(error.name, names.get("__name__", ""))
        except (TypeError, AttributeError):
            return Any


def _find(name: str, module: str) -> Any:
    """Look for a name that the module does not import among those that its packages export."""
    while module := module.rpartition(".")[0]:
        if found := getattr(sys.modules.get(module), name, None):
            return found
    return getattr(builtins, name, Any)
