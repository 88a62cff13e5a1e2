import asyncio
import contextlib

import pygame
import pytest

from modhost import Host, Replay
from modhost.host.messages import forward_messages
from modhost.tower import Tower


class Player:
    """Sits at an offscreen window, and runs its frames one by one."""

    def __init__(self, run, host, window, scene):
        self.run, self.host, self.window, self.scene = run, host, window, scene
        self.tower, self.hero, self.screen = host.game, host.game.hero, window.screen
        self.frames()

    @property
    def cell(self):
        return self.hero.x, self.hero.y

    @property
    def toasts(self):
        return [toast.text for toast in self.screen.messages.toasts.showing]

    @property
    def line(self):
        run = self.host.scripts.current
        return run and run.line and run.line.text

    def frames(self, count=1):
        for _ in range(count):
            self.run(self.scene.frame())

    def wait(self, seconds):
        self.run(self.scene.frame(round(seconds * 60)))

    def post(self, kind, **fields):
        pygame.event.post(pygame.Event(kind, **fields))
        self.frames()

    def hold(self, name):
        self.post(pygame.KEYDOWN, key=pygame.key.key_code(name), mod=0)

    def press(self, *names):
        for name in names:
            self.hold(name)
            self.post(pygame.KEYUP, key=pygame.key.key_code(name), mod=0)

    def click(self, x, y):
        place = self.screen.floor.camera.on_screen(x, y)
        self.post(pygame.MOUSEBUTTONDOWN, pos=place.center, button=1)

    def type(self, text):
        self.post(pygame.TEXTINPUT, text=text)

    def colour_at(self, x, y):
        return tuple(self.picture(x, y).get_at((6, 6)))[:3]

    def picture(self, x, y):
        return self.screen.painter.surface.subsurface(
            self.screen.floor.camera.on_screen(x, y)
        ).copy()


@pytest.fixture
def desk(monkeypatch):
    """`desk.play()` and `desk.watch(file)` give a `Player`, until `desk.leave()`."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    with asyncio.Runner() as runner, contextlib.ExitStack() as stack:

        def sit(host, session, begin):
            window = stack.enter_context(contextlib.closing(host.game.open_window()))
            stack.enter_context(forward_messages(host, window.show))
            runner.run(session.__aenter__())
            stack.callback(lambda: runner.run(session.__aexit__()))
            return Player(runner.run, host, window, begin(window))

        class Desk:
            leave, run = stack.close, runner.run

            def play(self, mods=None, tower=None, **options):
                host = Host(tower or Tower(), mods, **options)
                return sit(host, host, lambda window: window.play_scene(host))

            def watch(self, file, mods=None):
                replay = Replay(file, Tower(), mods)
                return replay, sit(replay.host, replay, lambda window: window.replay_scene(replay))

        yield Desk()
