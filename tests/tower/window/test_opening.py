import os
import subprocess
import sys
from pathlib import Path

import pytest

from modhost import ModError, SyncHost
from modhost.tower import Tower
from tests.support import corpus

ROOT = Path(__file__).parents[3]
FLOOR = ROOT / "modhost/tower/floors/floor-2.tmx"


def modhost(*words, folder, typed=""):
    command = [sys.executable, "-m", "modhost.cli", *map(str, words)]
    return subprocess.run(
        command, input=typed, cwd=folder, capture_output=True, text=True, timeout=60
    )


def test_with_no_pygame_the_window_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    with pytest.raises(ModError, match=r"modhost\[window\]"):
        Tower().open_window()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_at_a_terminal_with_no_display_run_says_so_and_uses_the_console(tmp_path):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
    environment = {k: v for k, v in os.environ.items() if k not in hidden}
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"look\nquit\n")
    result = subprocess.run(
        [sys.executable, "-m", "modhost.cli", "run"],
        stdin=terminal,
        cwd=tmp_path,
        env=environment | {"XDG_RUNTIME_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=60,
    )
    os.close(keyboard)
    os.close(terminal)
    (line,) = result.stderr.splitlines()
    assert "no display" in line
    assert "the gatehouse" in result.stdout


def test_a_map_is_walked_in_the_console_and_not_recorded(tmp_path, user_folder):
    result = modhost("run", "--map", FLOOR, folder=tmp_path, typed="look\n")
    assert (result.returncode, result.stderr) == (0, "")
    assert "the armoury" in result.stdout
    assert not (user_folder / "last-run.jsonl").exists()


def test_every_floor_with_the_samples_fits_a_terminal_of_24_rows():
    with SyncHost(Tower(), ROOT / "mods") as host:
        for floor in host.game.maps:
            host.game.hero.set_floor(floor, 0, 0)
            assert len(host.command("look").splitlines()) < 24, floor.id


def test_real_maps_are_walked_or_refused_for_their_shape(desk):
    files = sorted(corpus("tiled").rglob("*.tmx"))
    assert files
    for file in files:
        tower = Tower()
        if 'orientation="orthogonal"' not in file.read_text("utf-8"):
            with pytest.raises(ModError, match="orthogonal"):
                tower.start_on(file)
            continue
        tower.start_on(file)
        player = desk.play(tower=tower)
        assert (player.hero.map.id, player.host.faults) == (file.stem, [])
        desk.leave()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the environment is text")
def test_a_video_driver_whose_name_is_not_text_is_no_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", os.fsdecode(b"\xff"))
    with pytest.raises(ModError, match="no display"):
        Tower().open_window()
