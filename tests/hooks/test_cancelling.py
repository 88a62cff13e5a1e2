"""`false` from a `before_` hook cancels only a method that is known to return none."""

import pytest

from modhost import hookable


class Hatch:
    @hookable
    def plain(self):
        self.ran = True

    @hookable
    def early_return(self, stuck=False):
        if stuck:
            return
        self.ran = True

    @hookable
    def optional(self) -> int | None:
        self.ran = True
        return 1

    @hookable
    def constant(self):
        self.ran = True
        return 1

    @hookable
    def sometimes(self, stuck=False):
        self.ran = True
        return 1 if stuck else None

    @hookable
    def generator(self):
        pass

    @hookable
    def overridden(self):
        pass


class Trapdoor(Hatch):
    def generator(self):
        yield 1

    def overridden(self):
        self.ran = True
        return 1


@pytest.fixture
def refusing(mods, start):
    def refusing(name):
        mods.write(
            "m.lua", f"mod:hook_all('Hatch', {{ before_{name} = function() return false end }})"
        )
        return start()

    return refusing


@pytest.mark.parametrize("name", ["plain", "early_return", "optional"])
def test_a_method_that_returns_none_is_cancelled(refusing, name):
    host, hatch = refusing(name), Trapdoor()
    assert (getattr(hatch, name)(), hasattr(hatch, "ran"), host.faults) == (None, False, [])


@pytest.mark.parametrize("name", ["constant", "sometimes", "generator", "overridden"])
def test_a_method_that_may_return_a_value_runs_and_the_hook_is_a_fault(refusing, name):
    host, hatch = refusing(name), Trapdoor()
    assert getattr(hatch, name)() is not None or hatch.ran
    [fault] = host.faults
    assert "cannot cancel" in fault.message
