"""A sandbox for a Lua test that outlives its mod's restarts."""

from typing import Any, Final

from modhost import ModError, Owner, acting_as
from modhost.core.state.randomness import Xoshiro256, seeded_state
from modhost.core.state.values import ModValues
from modhost.host.base import state_of
from modhost.host.exports.api import share
from modhost.lua.runtime import LuaRuntime
from modhost.testing.harness import ModTest


class Follower:
    """Has `mod`, its storage and its globals from whichever run of the tested mod is the newest."""

    def __init__(self, test: ModTest[Any]) -> None:
        host, run = state_of(test), test.mod.instance
        assert run is not None
        self._test, self.source = test, run.source
        self.stop_fault = None
        self.owner: Final = Owner(
            run.owner.id,
            on_fault=host.fault_log.record,
            limits=host.limits,
            files=run.owner.files,
            entry=run.owner.faults.entry,
            rank=run.owner.rank,
        )
        host.clock.adopt(self.owner)
        random = Xoshiro256(seeded_state(host.mods.seed, run.owner.id))
        self.runtime: Final = LuaRuntime(
            run.source.code, self.owner, ModValues(), random, host.supervisor, self._stop
        )
        self._followed: object = None

    def follow(self) -> None:
        """Turn to the mod's present run, if that is another."""
        run: Any = self._test.mod.instance
        if run is None:
            raise ModError(f"{self.owner.id} did not start again: {self._test.mod.problem}")
        if run.owner is not self._followed:
            self._followed, vm = run.owner, run.runtime.vm
            with acting_as(run.owner):
                inside = share(vm.references.table(vm.call_helper("inside")))
            with acting_as(self.owner):
                self.runtime.prepare(run.mod)
                self.runtime.vm.call_helper("follow", inside)

    def close(self) -> None:
        self._followed = None
        self.owner.close()
        self.runtime.close()

    def _stop(self, error: Exception) -> None:
        self.owner.report(error)
        self.owner.stopped = True
