"""The overlay in pyglet's and arcade's real windows, and without its libraries."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.pyglet.xvfb import run_on_screen

HERE = Path(__file__).parent


def python(code):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


def test_in_a_pyglet_window():
    run_on_screen(HERE / "in_pyglet.py")


def test_in_an_arcade_window_on_a_dense_display():
    run_on_screen(HERE / "in_arcade.py", dpi=192)


@pytest.mark.parametrize("missing", ["pygame", "pyglet"])
def test_a_missing_library_is_named_with_the_cure(missing):
    errors = python(f"import sys; sys.modules['{missing}'] = None; import modhost.pyglet").stderr
    assert errors.endswith("pip install pyglet pygame-ce\n")


def test_the_import_is_quiet_and_needs_no_display():
    done = python("import sys, modhost.pyglet; assert 'pyglet.window' not in sys.modules")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
