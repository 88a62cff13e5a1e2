import pytest

from modhost.testing.harness import ModTest


@pytest.mark.parametrize("lead", [0, 0.3, 0.6, 0.9])
def test_a_command_that_fails_after_a_wait_is_no_leftover(lead, mods):
    mods.write("m/main.lua", "mod:command('go', function() mod:wait(0.5) error('late') end)")
    with ModTest(object(), mods.path, mods.write("m/test_m.lua", ""), faults=["late"]) as test:
        test.command(f"wait {lead}")
        assert "late" in test.command("go")
        assert test.leak_detector.unload_and_find() == []
