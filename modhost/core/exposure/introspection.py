"""Reads signatures and annotations, which may name what is imported only for type checkers."""

import contextlib
import inspect
import sys
import typing
from collections.abc import Callable
from typing import Any, Union

from modhost.core.exposure.missing_names import Namespace, find_name, namespace_of

if sys.version_info >= (3, 14):
    from annotationlib import Format

    # Annotations are evaluated when they are read, and a missing name would be an error.
    def signature_of(function: Callable[..., Any]) -> inspect.Signature:
        """Return `inspect.signature`, even if an annotation names something that is missing."""
        return inspect.signature(function, annotation_format=Format.FORWARDREF)

    def annotations_of(holder: Any) -> dict[str, Any]:
        return inspect.get_annotations(holder, format=Format.FORWARDREF)

    def written_annotations(holder: Any) -> dict[str, Any]:
        """Return annotations, as text where a name is missing: a subscript garbles its place."""
        annotations = annotations_of(holder)
        if incomplete := [
            name for name, each in annotations.items() if "ForwardRef(" in repr(each)
        ]:
            texts = inspect.get_annotations(holder, format=Format.STRING)
            for name in incomplete:
                if not isinstance(annotations[name], typing.ForwardRef):
                    annotations[name] = texts[name]
        return annotations

else:
    signature_of = inspect.signature
    annotations_of = written_annotations = inspect.get_annotations


class Unresolved:
    """The part of an annotation that could not be found. No value is accepted in its place."""

    def __init__(self, problem: str, look_again: Callable[[], Any]) -> None:
        self.problem = problem
        """Names the class, the member and what is missing, with the cure."""
        self.look_again = look_again
        """Returns the type if its module has been loaded since, or raises `LookupError`."""

    def __or__(self, other: Any) -> Any:
        return Union[self, other]  # noqa: UP007

    __ror__ = __or__
    __iter__ = None

    def __getitem__(self, arguments: Any) -> "Unresolved":
        return Unresolved(self.problem, lambda: self.look_again()[arguments])


def hints_of(function: Callable[..., Any], cls: type | None = None) -> dict[str, Any]:
    """Return the resolved annotations of `function`, which may be a method of `cls`."""
    function = inspect.unwrap(function)
    if not inspect.isroutine(function):
        return {}
    names = getattr(function, "__globals__", {})
    return {
        name: _Resolver(names, cls, function.__qualname__, function).resolve(hint)
        for name, hint in written_annotations(function).items()
    }


def field_hint(cls: type, name: str) -> Any:
    """Return the resolved annotation of a field that `cls` declares or inherits, or `Any`."""
    for base in cls.__mro__:
        if name in (annotations := written_annotations(base)):
            # A TypedDict copies its bases' annotations, and records their modules.
            module = getattr(annotations[name], "__forward_module__", None) or base.__module__
            return resolve(annotations[name], namespace_of(module), base, name)
    return Any


def resolve(annotation: Any, names: Namespace, cls: type, field: str) -> Any:
    """Resolve a field's annotation, which is written in the module with the globals `names`."""
    return _Resolver(names, cls, f"{cls.__qualname__}.{field}").resolve(annotation)


def alias_value(alias: Any) -> Any:
    """Return the resolved value of a `type` alias."""
    resolver = _Resolver(namespace_of(alias.__module__), None, alias.__name__, alias)
    return resolver.resolve(alias.__value__)


def is_alias(annotation: Any) -> bool:
    """Return whether an annotation is a `type` alias, of `typing` or `typing_extensions`."""
    return type(annotation).__name__ == "TypeAliasType"


class _Resolver:
    """Evaluates the annotations of `member`, which is written in the module with `names`."""

    def __init__(self, names: Namespace, cls: type | None, member: str, owner: Any = None) -> None:
        self._module, self._member = names, member.rpartition("<locals>.")[2]
        self._names = dict(names)
        for base in reversed(cls.__mro__ if cls else ()):
            if base.__module__ == names.get("__name__"):
                self._names[base.__name__] = base
                for name, value in vars(base).items():
                    if isinstance(value, type) or is_alias(value):
                        self._names.setdefault(name, value)
        for holder in (cls, owner):
            if isinstance(variables := getattr(holder, "__type_params__", ()), tuple):
                self._names.update({each.__name__: each for each in variables})
            # From Python 3.14, annotations can use the variables of an enclosing function.
            if inspect.isfunction(annotate := getattr(holder, "__annotate__", None)):
                cells = zip(annotate.__code__.co_freevars, annotate.__closure__ or (), strict=True)
                for name, cell in cells:
                    with contextlib.suppress(ValueError):  # Not assigned yet.
                        self._names[name] = cell.cell_contents

    def resolve(self, annotation: Any) -> Any:
        holder = type("Holder", (), {"__annotations__": {"hint": annotation}})
        while True:
            try:
                hint = typing.get_type_hints(holder, {}, self._names, include_extras=True)["hint"]
                self._evaluate_aliases(hint, set())
            except (NameError, AttributeError, TypeError, SyntaxError) as error:
                if not self._supply(error):
                    return self._invalid(annotation, error)
            else:
                return hint

    def _supply(self, error: Exception) -> bool:
        """Provide the name that an evaluation lacked. Return whether to try again."""
        name: str = getattr(error, "name", None) or ""
        if isinstance(error, NameError) and name and name not in self._names:
            self._names[name] = self._find(name, self._module)
            return True
        if isinstance(error, AttributeError) and isinstance(whole := error.obj, Unresolved):
            part = Unresolved(whole.problem, lambda: getattr(whole.look_again(), name))
            setattr(whole, name, part)
            return True
        return False

    def _find(self, name: str, module: Namespace) -> Any:
        try:
            return find_name(name, module)
        except LookupError as error:
            problem = f"the annotation of {self._member} names '{name}', but {error}"
            return Unresolved(problem, lambda: find_name(name, module))

    def _invalid(self, annotation: Any, error: Exception) -> Unresolved:
        text = getattr(annotation, "__forward_arg__", annotation)
        problem = (
            f"the annotation of {self._member}, {text!r}, cannot be evaluated: {error}. "
            "Write a type that is valid at run time."
        )

        def look_again() -> Any:
            raise LookupError(problem)

        return Unresolved(problem, look_again)

    def _evaluate_aliases(self, hint: Any, seen: set[int]) -> None:
        """Evaluate each `type` alias once, after which reading its value cannot fail."""
        alias = typing.get_origin(hint) or hint
        if is_alias(alias) and id(alias) not in seen:
            seen.add(id(alias))
            self._evaluate_aliases(self._value_of(alias), seen)
        for each in hint if isinstance(hint, list) else typing.get_args(hint):
            self._evaluate_aliases(each, seen)

    def _value_of(self, alias: Any) -> Any:
        try:
            return alias.__value__
        except NameError as error:
            module, name = namespace_of(alias.__module__), error.name
            if name is None or name in module:
                raise
        # An alias reads only its module's globals, so the name is put there for a moment.
        module[name] = self._find(name, module)
        try:
            return self._value_of(alias)
        finally:
            del module[name]


def field_aliases(cls: Any) -> dict[str, str]:
    """Return the field that each alias of a pydantic model or dataclass stands for."""
    fields = getattr(cls, "__pydantic_fields__", None) or {}
    return {
        alias: name
        for name, field in fields.items()
        for alias in (
            *getattr(field.validation_alias, "choices", [field.validation_alias]),
            field.alias,
        )
        if isinstance(alias, str) and alias not in fields
    }


def clear_typing_caches() -> None:
    """Let go of an unloaded mod's classes, which `Optional[ItsClass]` would keep alive."""
    for clear in getattr(typing, "_cleanups", ()):
        clear()
