"""Running a file of tests on a virtual screen."""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@contextlib.contextmanager
def virtual_screen():
    """Yield the environment for a process that is to use a new Xvfb."""
    for program in ("Xvfb", "xdotool", "xprop", "setxkbmap"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            if not (number := server.stdout.readline().decode().strip()):
                pytest.skip("Xvfb does not start")
            yield os.environ | {"DISPLAY": f":{number}", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        finally:
            server.terminate()


def run_on_screen(file, dpi=96):
    """Run a file's tests in a process of their own, since pyglet cannot leave a display."""
    with virtual_screen() as environment:

        def run(*command):
            options = {"capture_output": True, "text": True, "timeout": 300}
            return subprocess.run(command, cwd=ROOT, env=environment, **options)

        resources = "RESOURCE_MANAGER"
        run("xprop", "-root", "-f", resources, "8s", "-set", resources, f"Xft.dpi: {dpi}")
        tests = run(sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", file)
        opening = "import pyglet; pyglet.window.Window()"
        if tests.returncode and run(sys.executable, "-c", opening).returncode:
            pytest.skip("Xvfb has no OpenGL 3.3")
    assert tests.returncode == 0, tests.stdout + tests.stderr
