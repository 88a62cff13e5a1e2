import shutil

import pytest

from tests.debug.editor import RefusedError

MOD = """\
local steps = 0
local function weigh(n)
  local load = 3 - n
  return 6 // load
end
mod:command("carry", function()
  steps = steps + 1
  mod.storage.weight = weigh(steps)
end)
"""


@pytest.fixture
def recorded(mods, launch):
    """A player's recording with a fault, and the author's copy of the mod, somewhere else."""
    file = mods.write("m.lua", MOD)
    game = launch("run", "--record", "run.jsonl")
    game.type("carry", "reload m", "carry", "carry", "carry", "carry")
    assert "m.lua:4" in game.finish()
    return shutil.move(file, mods / ".." / "mine.lua")


def test_going_back_to_breakpoints_that_were_set_later(recorded, attach):
    game, editor = attach("replay", "run.jsonl", "--as-recorded")
    editor.ask("configurationDone")
    assert (editor.stop(), editor.variables("Locals")) == (
        "exception m:4 m:8",
        {"n": "3", "load": "0"},
    )
    editor.break_at(recorded, 8)
    back = [(editor.go("reverseContinue"), editor.variables("Upvalues")["steps"]) for _ in range(4)]
    assert back == [("breakpoint m:8", steps) for steps in "3211"]
    assert editor.go("reverseContinue").startswith("entry m:1")
    editor.break_at(recorded)
    assert editor.go("continue") == "exception m:4 m:8"
    assert [editor.go("stepBack") for _ in range(3)] == ["step m:4 m:8", "step m:3 m:8", "step m:8"]
    assert editor.go("next") == "exception m:4 m:8"
    editor.ask("continue")
    assert game.finish().count("step 6 (carry") == 1


def test_a_replay_that_was_only_looked_at_matches(recorded, attach):
    game, editor = attach("replay", "run.jsonl", "--as-recorded")
    editor.break_at(recorded, 3)
    editor.ask("configurationDone")
    editor.stop()
    editor.go("continue")
    editor.ask("reverseContinue")
    editor.close()
    assert game.finish().endswith("All 8 steps match.\n")


def test_a_run_in_which_code_was_evaluated_says_so(mods, attach, launch):
    file = mods.write("m.lua", MOD)
    game, editor = attach("run", "--record", "run.jsonl")
    editor.break_at(file, 8)
    game.type("carry")
    editor.stop()
    editor.value("steps")
    assert not editor.features["supportsStepBack"]
    with pytest.raises(RefusedError, match="only 'modhost replay'"):
        editor.ask("reverseContinue")
    editor.ask("continue")
    game.finish()
    assert launch("replay", "run.jsonl").finish().splitlines()[-2:] == [
        "note: a debugger ran code in m.",
        "All 3 steps match, but a debugger may have changed the run.",
    ]
