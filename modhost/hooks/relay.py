"""`obj.hooks`: the object whose methods fire the hooks.

Objects with no hooks share one relay whose methods do nothing. The first hook gives an object its
own, on which each hook that is in use is shadowed by a loop made for its signature.
"""

from collections.abc import Callable
from types import MethodType
from typing import Any, Final

from modhost.core.dispatch.callbacks import Callback, CallbackList, load_order, reverse_load_order
from modhost.core.dispatch.codegen import CALL_ALL, FIRST_RESULT, define, make_loop
from modhost.hooks.batch import FINISHED, Batch, Interruption, inline_loop
from modhost.hooks.specs import Spec

_START: Final = """\
def start(_target, {parameters}):
    _hooks, _running = _target
    if (_stop := _run_inline(_hooks, {parameters})) is None:
        return _finished
    return _new_batch(_running, _run_inline, _stop, ({parameters},))
"""


class HookRelay:
    """The hooks of one object. Its own attributes start with `_`, so that no spec hides one."""

    _loops: dict[str, Callable[..., Any]]
    _disabled = False

    def __init__(self) -> None:
        self._controllers: Final[dict[int, Any]] = {}
        """Each `HookController`, by the identity of its hook."""
        self._batches: Final[dict[Batch, None]] = {}
        self._lists: dict[str, CallbackList] = {}

    def _insert(self, spec: Spec, callback: Callback) -> None:
        if spec.name not in self._lists:
            order = reverse_load_order if spec.first_result else load_order
            hooks = self._lists[spec.name] = CallbackList(spec.name, order)
            target = (hooks, self._batches) if spec.waits else hooks
            setattr(self, spec.name, MethodType(self._loops[spec.name], target))
        self._lists[spec.name].insert(callback)

    def _disable(self) -> None:
        self._disabled = True
        for name in self._lists:
            vars(self).pop(name, None)


def relay_class(name: str, specs: dict[str, Spec]) -> type[HookRelay]:
    """Return a subclass with a method that does nothing, and a loop, for each spec."""
    no_ops, loops = {}, {}
    for spec in specs.values():
        result = "_finished" if spec.waits else "None"
        source = f"def no_op(_relay, {', '.join(spec.parameters)}): return {result}"
        no_op = no_ops[spec.name] = define(spec.name, source, _finished=FINISHED)
        loop = loops[spec.name] = _loop(spec)
        no_op.__defaults__ = loop.__defaults__ = spec.function.__defaults__
    return type(f"{name}Relay", (HookRelay,), {**no_ops, "_loops": loops})


def _loop(spec: Spec) -> Callable[..., Any]:
    parameters = ", ".join(spec.parameters)
    if not spec.waits:
        return make_loop(spec.name, parameters, FIRST_RESULT if spec.first_result else CALL_ALL)
    return define(
        spec.name,
        _START.format(parameters=parameters),
        _run_inline=inline_loop(spec.name, parameters),
        _finished=FINISHED,
        _new_batch=_new_batch,
    )


def _new_batch(
    running: dict[Batch, None],
    run_inline: Callable[..., Interruption | None],
    stop: Interruption,
    arguments: tuple[Any, ...],
) -> Batch:
    batch = Batch(run_inline, arguments)
    batch.resume_from(stop)
    if batch.done:
        batch.result()  # The game's own error reaches even a caller that does not await.
    else:
        running[batch] = None
        batch.then(lambda: running.pop(batch))
    return batch
