"""The two specs of a hookable method: `before_NAME` and `after_NAME`."""

import dis
import functools
import inspect
import itertools
import keyword
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any, Final, Literal

from modhost.core.dispatch.codegen import define
from modhost.core.errors import ModError
from modhost.core.exposure.expose import noun_of
from modhost.core.exposure.introspection import hints_of, signature_of, written_annotations
from modhost.core.text import did_you_mean, it_has
from modhost.core.values.signatures import Parameter
from modhost.core.values.validation import accepts_anything, allows_none, describe_value
from modhost.hooks.specs import SPEC_MARK, FoldSpec, Spec, hookspec

_BEFORE_RESULT: Final = Mapping[str, Any] | Literal[False] | None
_APPLY: Final = """\
if (_result := _fn({{arguments}})) is not None:
                    if _result is False: return None
                    {assignments}"""


def named_parameters(method: Callable[..., Any], skip: int = 1) -> list[str]:
    """Return the parameters that hooks see: all after `self` but `*args` and `**keywords`."""
    parameters = list(signature_of(method).parameters.values())[skip:]
    return [p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


class MethodSpecs:
    """The spec functions of one hookable method, which its overrides share.

    With `on_use` it is called on no object. `skip` says whether it has a `self` or a `cls`.
    """

    def __init__(
        self,
        cls: type,
        name: str,
        method: Callable[..., Any],
        *,
        skip: bool = True,
        on_use: Callable[[int], None] | None = None,
        old_names: tuple[str, ...] = (),
    ) -> None:
        self.cls: Final = cls if on_use else None
        self.name: Final = name
        self.method: Final = method
        self.skip: Final = skip
        self.parameters: Final = named_parameters(method, skip)
        self.uses: Final = [0]
        self._old_names = old_names
        if taken := {"result", "self"} & {*self.parameters}:
            raise ModError(
                f"{cls.__name__}.{name} cannot be hookable, since after_{name} calls its own "
                f"argument '{min(taken)}'. Rename that parameter."
            )
        subject = re.sub(r"\W", "_", noun_of(cls))
        while subject in ("self", "result", *self.parameters) or keyword.iskeyword(subject):
            subject += "_"
        hints = {**written_annotations(inspect.unwrap(method)), subject: cls}
        result = {key: hints.pop("return") for key in ("result",) if "return" in hints}
        first = [] if on_use else [subject]
        summary = (inspect.getdoc(method) or "").partition("\n")[0]
        before = self._function(
            f"before_{name}",
            [*first, *self.parameters],
            hints | {"return": _BEFORE_RESULT},
            f"Before `{name}`. Return arguments to replace or, if it has no result, false to "
            f"cancel it. {summary}",
            functools.partial(BeforeSpec, method=method, uses=self.uses, on_use=on_use),
        )
        after = self._function(
            f"after_{name}",
            [*first, "result", *self.parameters],
            hints | result | ({"return": result["result"]} if result else {}),
            f"After `{name}`. Return a new result, or none to keep it. {summary}",
            functools.partial(AfterSpec, folded="result", uses=self.uses, on_use=on_use),
        )
        self.functions: Final = {each.__name__: each for each in (before, after)}

    def _function(
        self, name: str, parameters: list[str], hints: dict[str, Any], doc: str, make_spec: Any
    ) -> Callable[..., Any]:
        stub = define(name, f"def spec(self, {', '.join(parameters)}): pass")
        # With the method's globals, in which its annotations are written.
        function = FunctionType(stub.__code__, inspect.unwrap(self.method).__globals__, name)
        function.__annotations__ = {
            key: hints[key] for key in (*parameters, "return") if key in hints
        }
        function.__doc__, function.__qualname__ = doc.strip(), self.method.__qualname__
        setattr(function, SPEC_MARK, make_spec)
        when = name.removesuffix(self.name)
        return hookspec(renamed_from=[when + old for old in self._old_names])(function)


class AfterSpec(FoldSpec):
    """A spec whose hooks pass a method's result on."""

    @property
    def editable(self) -> tuple[str, ...]:
        return self.arguments


@dataclass(frozen=True, eq=False)
class BeforeSpec(Spec):
    """A spec whose hooks replace arguments. Firing returns those, or None if one cancels."""

    method: Callable[..., Any]

    @property
    def returns(self) -> bool:
        return True

    @property
    def editable(self) -> tuple[str, ...]:
        return self.arguments

    @property
    def statements(self) -> tuple[str, str]:
        names = self.arguments
        assignments = "; ".join(f"{name} = _result.get({name!r}, {name})" for name in names)
        return _APPLY.format(assignments=assignments), f"({''.join(f'{n}, ' for n in names)})"

    @property
    def _exact(self) -> frozenset[type]:
        return frozenset()

    def _check(self, result: Any, *arguments: Any) -> Any:
        if result is False:
            cls = object if self.on_use else type(arguments[0])
            called = inspect.getattr_static(cls, self.name.partition("_")[2], None)
            if not _may_return_none(called or self.method, self.method):
                after = self.name.replace("before", "after", 1)
                raise ModError(
                    f"{self.name} cannot cancel the call, since the game needs its result. "
                    f"Replace an argument instead, or the result in {after}."
                )
            return result
        if result == []:  # An empty Lua table.
            return None
        if not isinstance(result, Mapping):
            example = f", such as {{ {self.arguments[0]} = ... }}" if self._arguments else ""
            raise ModError(
                f"{self.name} must return nothing, false, or a table of the arguments to replace"
                f"{example}, not {'a list' if type(result) is list else describe_value(result)}."
            )
        old = dict(zip(self.parameters, arguments, strict=True))
        return {name: self._check_one(name, old, value) for name, value in result.items()}

    def _check_one(self, name: object, old: dict[str, Any], value: Any) -> Any:
        if not isinstance(name, str) or name not in self._arguments:
            hint = did_you_mean(str(name), self._arguments) or it_has(self._arguments)
            raise ModError(f"{self.name} has no argument {describe_value(name)} to replace.{hint}")
        return self._arguments[name].check_in_place_of(old[name], value, self.name)

    @cached_property
    def _arguments(self) -> dict[str, Parameter]:
        hints = hints_of(self.function)
        return {name: Parameter.of(name, hints, name) for name in self.arguments}


def _may_return_none(method: Callable[..., Any], overridden: Callable[..., Any]) -> bool:
    """Return whether a method's callers expect none, by its annotation or else by its code."""
    method = inspect.unwrap(method)
    if not inspect.isfunction(method):
        method = inspect.unwrap(overridden)
    for each in (method, overridden):
        if not accepts_anything(annotation := hints_of(each).get("return", Any)):
            return allows_none(annotation)
    return not (inspect.isgeneratorfunction(method) or _returns_a_value(method.__code__))


@functools.lru_cache(maxsize=256)
def _returns_a_value(code: CodeType) -> bool:
    """Read the bytecode, since a frozen game has no source."""
    for before, each in itertools.pairwise(dis.get_instructions(code)):
        if each.opname == "RETURN_CONST" and each.argval is not None:
            return True
        is_none = before.opname == "LOAD_CONST" and before.argval is None
        if each.opname == "RETURN_VALUE" and (each.is_jump_target or not is_none):
            return True
    return False
