"""Combat scripts: objects with `calculate`, `before` and `after`."""

from collections.abc import Mapping
from typing import Any, Final

from modhost import (
    Callback,
    CallbackList,
    ForeignObject,
    ModError,
    Registration,
    optional_argument,
)
from modhost.world.checks import refuse_misspelt
from modhost.world.combat.fight import Fight

STAGES: Final = ("calculate", "before", "after")


def by_priority(step: Callback) -> tuple[int, ...]:
    return step.priority, step.owner.rank, step.order


class _ScriptFunction(Callback):
    """One function of a combat script. It counts its faults, which `run` does not raise."""

    faults = 0

    def failed(self, error: BaseException) -> None:
        self.faults += 1
        super().failed(error)


async def run_step(step: Callback, fight: Fight) -> Any:
    """Run a script's function, and undo its changes to `fight` unless it finishes."""
    assert isinstance(step, _ScriptFunction)
    undo, faults = fight.checkpoint(), step.faults
    result = await step.run(fight)
    if step.faults != faults or not step.owner.alive:
        undo()
    return result


class CombatScript(Registration):
    """A script that runs in every fight, until its mod is unloaded or it is cancelled."""

    __noun__ = "combat script"

    def __init__(self, script: Any, priority: int, stages: Mapping[str, CallbackList]) -> None:
        super().__init__()
        self._steps = {
            stage: _ScriptFunction(
                function,
                f"a combat script's {stage}",
                waits=stage != "calculate",
                returns=stage == "before",
                priority=-priority,
                adapt=optional_argument,
            )
            for stage, function in _functions(script).items()
        }
        self.hold(pin=True)
        for stage, step in self._steps.items():
            stages[stage].insert(step)

    def release(self) -> None:
        for step in self._steps.values():
            step.cancel()

    def reordered(self) -> None:
        for step in self._steps.values():
            step.reordered()


def _functions(script: Any) -> dict[str, Any]:
    if isinstance(script, type):
        raise ModError(f"a combat script is an object, not a class. Pass {script.__name__}().")
    if isinstance(script, ForeignObject):
        script = script.methods()
    is_table = isinstance(script, Mapping)
    for name in script if is_table else dir(script):
        if is_table or not name.startswith("_"):
            refuse_misspelt(str(name), STAGES, "part of a combat script")
    found = {s: script.get(s) if is_table else getattr(script, s, None) for s in STAGES}
    if not any(found.values()):
        raise ModError("a combat script needs one of the functions calculate, before and after.")
    return {stage: function for stage, function in found.items() if function is not None}
