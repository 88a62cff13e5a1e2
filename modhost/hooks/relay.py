"""`obj.hooks`: the object whose methods fire the hooks.

Objects with no hooks of their own share their class's relay, whose methods do nothing until a hook
is added to the whole class. An object's first hook gives it its own relay, on which each hook that
is in use is shadowed by a loop made for its signature.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import MethodType
from typing import Any, Final
from weakref import WeakSet

from modhost.core.dispatch.callbacks import Callback, CallbackList, load_order, reverse_load_order
from modhost.core.dispatch.codegen import define, make_loop
from modhost.core.ownership import hosts
from modhost.hooks.batch import FINISHED, Batch, Interruption, inline_loop
from modhost.hooks.specs import Spec

_START: Final = """\
def start(_target, {parameters}):
    _hooks, _running = _target
    if (_stop := _run_inline(_hooks, {parameters})) is None:
        return _finished
    return _new_batch(_running, _run_inline, _stop, ({parameters},))
"""


class ClassHooks(CallbackList):
    """One spec's hooks on all instances of a class. It is fired only through `MergedHooks`."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.readers: Final = WeakSet[MergedHooks]()
        """The lists that have sorted these hooks in among their own."""

    def invalidate(self) -> None:
        with hosts.lock:
            for each in self.readers:
                each.invalidate()
            self.readers.clear()


class MergedHooks(CallbackList):
    """One spec's hooks on one object, in one order with those on its classes.

    While several hosts are open, each has its own order, and a dispatch asks `sort` for that.
    """

    __slots__ = ("_by_host", "_inherited")

    def __init__(self, spec: Spec, inherited: Sequence[ClassHooks]) -> None:
        super().__init__(spec.name, reverse_load_order if spec.first_result else load_order)
        self._inherited = inherited
        self.invalidate()

    def invalidate(self) -> None:
        self.cached = None
        self._by_host: dict[hosts.HostScope | None, tuple[Callback, ...]] | None = None

    def sort(self) -> tuple[Callback, ...]:
        host = hosts.current_host()
        if (by_host := self._by_host) and (known := by_host.get(host)) is not None:
            return known
        with hosts.lock:
            for each in self._inherited:
                each.readers.add(self)
            shared = [callback for each in self._inherited for callback in [*each._callbacks]]
            is_alone = len(hosts.open_hosts) < 2 or not shared
            own = shared if is_alone else [each for each in shared if each.owner.host is host]
            callbacks = tuple(sorted([*self._callbacks, *own], key=self._order))
            if is_alone:
                self.cached = callbacks
            else:
                self._by_host = self._by_host or {}
                self._by_host[host] = callbacks
        return callbacks


class HookRelay:
    """The hooks of one object. Its own attributes start with `_`, so that no spec hides one."""

    _loops: dict[str, Callable[..., Any]]
    _silent: type[HookRelay]
    """The class whose methods do nothing."""
    _inherited: dict[str, list[ClassHooks]]
    _disabled = False

    def __init__(self) -> None:
        self._controllers: Final[dict[int, Any]] = {}
        """Each `HookController`, by the identity of its hook."""
        self._batches: Final[dict[Batch, None]] = {}
        self._lists: dict[str, CallbackList] = {}

    def _insert(self, spec: Spec, callback: Callback) -> None:
        if spec.name not in self._lists:
            hooks = self._lists[spec.name] = MergedHooks(spec, self._inherited[spec.name])
            setattr(self, spec.name, self._fire(spec, hooks, self._batches))
        self._lists[spec.name].insert(callback)

    def _on_empty(self) -> None:
        """React to the removal of its last hook."""

    def _disable(self) -> None:
        self._disabled, self.__class__ = True, self._silent
        for name in self._lists:
            vars(self).pop(name, None)

    @classmethod
    def _fire(cls, spec: Spec, hooks: CallbackList, batches: object) -> Callable[..., Any]:
        return MethodType(cls._loops[spec.name], (hooks, batches) if spec.waits else hooks)


def silent_relay_class(name: str, specs: dict[str, Spec]) -> type[HookRelay]:
    """Return a subclass with a method that does nothing, and a loop, for each spec."""
    no_ops, loops = {}, {}
    for spec in specs.values():
        result = "_finished" if spec.waits else spec.statements[1]
        source = f"def no_op(_relay, {', '.join(spec.parameters)}): return {result}"
        no_op = no_ops[spec.name] = define(spec.name, source, _finished=FINISHED)
        loop = loops[spec.name] = _loop(spec)
        no_op.__defaults__ = loop.__defaults__ = spec.function.__defaults__
    silent: type[HookRelay] = type(f"{name}Relay", (HookRelay,), {**no_ops, "_loops": loops})
    silent._silent = silent
    return silent


def _loop(spec: Spec) -> Callable[..., Any]:
    parameters = ", ".join(spec.parameters)
    if not spec.waits:
        call, result = spec.statements
        return make_loop(spec.name, parameters, call, result=result)
    return define(
        spec.name,
        _START.format(parameters=parameters),
        _run_inline=inline_loop(spec.name, parameters),
        _finished=FINISHED,
        _new_batch=_new_batch,
    )


def _new_batch(
    running: dict[Batch, None] | None,
    run_inline: Callable[..., Interruption | None],
    stop: Interruption,
    arguments: tuple[Any, ...],
) -> Batch:
    batch = Batch(run_inline, arguments)
    batch.resume_from(stop)
    if batch.done:
        batch.result()  # The game's own error reaches even a caller that does not await.
        return batch
    if running is None:  # Only hooks on the class ran, and the object's `dispose` must still wait.
        own_relay = getattr(arguments[0], "_own_relay", None)
        running = own_relay()._batches if own_relay else {}
    running[batch] = None
    batch.then(lambda: running.pop(batch))
    return batch
