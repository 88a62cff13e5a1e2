"""A small game with its own hooks, and a mod folder to write into."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from modhost import Exposed, Hookable, LiveCollection, expose, hookspec

SAMPLE_IDS = sorted(
    path.stem
    for path in (Path(__file__).parents[1] / "mods").glob("[a-z]*")
    if not path.name.startswith("test_")
)


class PaddleHooks:
    @hookspec
    def on_hit(self, paddle: "Paddle", speed: float) -> None:
        """The ball bounced off this paddle."""

    @hookspec(firstresult=True)
    def on_ask(self, paddle: "Paddle", question: str) -> object:
        """The first answer counts."""

    @hookspec
    async def on_break(self, paddle: "Paddle") -> None:
        """The paddle broke; play resumes when every hook is done."""


class Paddle(Hookable[PaddleHooks]):
    width: Exposed[int] = 10
    secret = "not for Lua"

    @expose
    def widen(self, by: int) -> int:
        self.width += by
        return self.width

    @expose
    def hit(self, speed: float = 1.0) -> None:
        self.hooks.on_hit(self, speed)

    @expose
    def ask(self, question: str = "") -> object:
        return self.hooks.on_ask(self, question)

    @expose
    async def smash(self) -> None:
        await self.hooks.on_break(self)


class Arcade:
    """Mods leave what a test wants to see in `notes`, through `note`."""

    paddle: Exposed[Paddle]
    paddles: Exposed[LiveCollection[Paddle]]

    def __init__(self):
        self.notes = []
        self.paddles = LiveCollection()
        self.paddle = self.add_paddle()

    @expose
    def add_paddle(self) -> Paddle:
        self.paddles.add(paddle := Paddle())
        return paddle

    @expose
    def note(self, *values: object) -> None:
        self.notes.append(values[0] if len(values) == 1 else values)

    def take_notes(self):
        notes, self.notes = self.notes, []
        return notes


class ModFolder(os.PathLike):
    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)

    def __fspath__(self):
        return str(self.path)

    def __truediv__(self, name):
        return self.path / name

    def write(self, name, content):
        """Text is dedented, and its line 1 is the first line after the opening quotes."""
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        file.write_bytes(content)
        return file

    def line(self, name, number):
        return f"{self.path / name}:{number}"


def corpus(name):
    """Other people's data, which is not part of the project."""
    if not (root := os.environ.get("MODHOST_CORPUS")):
        pytest.skip("MODHOST_CORPUS is not set")
    return Path(root) / name


def modhost(mods, *words, input=""):
    """Run the command beside a mod folder."""
    command = [sys.executable, "-m", "modhost.cli", *words]
    return subprocess.run(
        command, cwd=mods.path.parent, input=input, capture_output=True, text=True
    )
