"""What a failed start, an unload and an undo put back."""

import pytest

DRAWS = {
    "lua": "function awake(mod) mod.game:note(math.random(1 << 40)) %s end",
    "py": "def awake(mod):\n    mod.game.note(mod.random.random())\n    %s",
}


@pytest.mark.parametrize(("language", "failure"), [("lua", "error()"), ("py", "1 / 0")])
def test_a_failed_start_uses_up_no_random_numbers(language, failure, mods, game, start):
    mods.write(f"dice.{language}", DRAWS[language] % failure)
    host = start()
    mods.write(f"dice.{language}", DRAWS[language] % "")
    host.rescan()
    host.reload("dice")
    failed, first, second = game.notes
    assert failed == first != second


BANK = """
local Bank = { gold = 0 }
function Bank:serialize() return { gold = self.gold } end
function Bank:deserialize(data) self.gold = data.gold end
mod.services:register("bank", Bank)
mod.game:note(Bank.gold)
Bank.gold = Bank.gold + 1
"""


def test_a_failed_start_leaves_the_data_of_its_services_as_it_was(mods, game, start):
    mods.write("bank.lua", BANK)
    host = start()
    mods.write("bank.lua", BANK + "Bank.gold = 999 error()")
    host.rescan()
    assert game.notes == [0, 1, 1]  # The working version, the failed edit, and the first again.


def test_what_a_clean_up_registers_is_released_too(mods, game, start):
    mods.write(
        "late.py",
        """
        def awake(mod):
            mod.defer(lambda: mod.command("ghost", lambda: "still here"))
            mod.defer(lambda: mod.game.paddle.add_hook(on_hit=lambda: mod.game.note("hit")))
        """,
    )
    host = start()
    host.unload("late")
    game.paddle.hit()
    assert (game.notes, host.faults) == ([], [])
    assert "no command 'ghost'" in host.command("ghost")


def test_an_undo_does_not_go_back_to_before_a_mod_was_loaded(mods, start):
    mods.write(
        "talk.lua", 'local A = mod.actions mod:script("s", { A.say "1", A.say "2", A.say "3" })'
    )
    host = start()
    run = host.scripts.play("talk:s")
    mods.write("late.lua", "mod.storage.ready = true")
    host.rescan()
    run.advance()
    run.advance()
    assert (run.undo(), run.line.text) == (True, "2")
    assert (run.undo(), run.line.text) == (False, "2")
    assert host.mods["late"].storage == {"ready": True}
