import pytest


@pytest.mark.parametrize(
    "listed",
    [
        '["old lava", "b"',
        '["old lava" "b"]',
        '["old lava, "b"]',
        "[old lava, b]",
        "[\u201cold lava\u201d, \u201cb\u201d]",
        '[\n  "old lava",  # not c\n  "b"\n\n[c]\nspeed = 1',
    ],
)
def test_a_slip_in_the_list_of_disabled_mods_does_not_let_them_run(mods, game, start, listed):
    for id in ("old lava", "b", "c"):
        mods.write(f"{id}.lua", "mod.game:note(mod.id)")
    mods.write("settings.toml", f"disabled = {listed}\n")
    host = start()
    assert game.notes == ["c"]
    assert "settings.toml" in host.faults[0].where
