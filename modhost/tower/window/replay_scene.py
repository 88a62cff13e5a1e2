"""A replay, with the controls of a video."""

from functools import partial
from typing import Final

import pygame

from modhost import STEP, Replay
from modhost.tower.window.dialogue_box import DialogueBox
from modhost.tower.window.painter import colour_of
from modhost.tower.window.screen import Screen

_SLOWEST, _FASTEST = 0.25, 32.0
_PROGRESS_HEIGHT: Final = 3


class Watching:
    """It pauses at the first mismatch, and can go on from there."""

    def __init__(self, replay: Replay, screen: Screen) -> None:
        self.is_over = False
        self.speed = replay.speed or 1.0
        self._replay, self._screen = replay, screen
        self._dialogue = DialogueBox(None)
        self._owed = 0.0
        self._steps_asked = 0
        self._has_told = False

    async def frame(self, ticks: int = 1) -> None:
        replay, clock = self._replay, self._replay.host.clock
        for event in pygame.event.get():
            self._handle(event)
        while self._steps_asked:
            self._steps_asked -= 1
            await replay.step()
        # A late frame is not made up for, or a speed that is too high would freeze the window.
        self._owed = 0 if replay.paused else self._owed + min(ticks, 2) * self.speed
        while self._owed >= 1 and not (replay.done or self._has_news):
            before = clock.ticks
            await replay.advance()
            self._owed -= clock.ticks - before
        if self._has_news:
            self._has_told = True
            replay.pause()
            self._screen.toasts.add(str(replay.mismatch), "red")
        self._draw(ticks * STEP)

    @property
    def _has_news(self) -> bool:
        return self._replay.mismatch is not None and not self._has_told

    def _handle(self, event: pygame.Event) -> None:
        pen = self._screen.pen
        match event.type, getattr(event, "key", None):
            case (pygame.QUIT, _) | (pygame.KEYDOWN, pygame.K_ESCAPE | pygame.K_q):
                self.is_over = True
            case pygame.KEYDOWN, pygame.K_SPACE:
                self._toggle()
            case pygame.KEYDOWN, pygame.K_RIGHT:
                self._step()
            case pygame.KEYDOWN, pygame.K_UP | pygame.K_DOWN:
                self._scale_speed(2 if event.key == pygame.K_UP else 0.5)
            case pygame.MOUSEMOTION, _:
                pen.mouse = event.pos
            case pygame.MOUSEBUTTONDOWN, _ if event.button == pygame.BUTTON_LEFT:
                if action := pen.action_at(event.pos):
                    action()

    def _toggle(self) -> None:
        self._replay.paused = not self._replay.paused

    def _step(self) -> None:
        self._replay.pause()
        self._steps_asked += 1

    def _scale_speed(self, factor: float) -> None:
        self.speed = pygame.math.clamp(self.speed * factor, _SLOWEST, _FASTEST)

    def _draw(self, dt: float) -> None:
        replay, screen, pen = self._replay, self._screen, self._screen.pen
        screen.draw(dt * (1 if replay.paused else self.speed))
        if (run := replay.host.scripts.current) and run.line:
            screen.draw_dialogue(self._dialogue, run.line)
        else:
            screen.advice.draw_pointer(pen, screen.stage)
        bar = screen.bar
        pen.buttons(
            12,
            bar.centery,
            ("Space", "play" if replay.paused else "pause", self._toggle),
            ("Right", "step", self._step),
            ("Up", "faster", partial(self._scale_speed, 2)),
            ("Down", "slower", partial(self._scale_speed, 0.5)),
        )
        status, colour = f"{self.speed:g}x   {replay.current}", "white"
        if replay.mismatch:
            status, colour = f"{status}   differs from step {replay.mismatch.step.number}", "red"
        elif replay.done:
            status, colour = f"All {replay.current.number} steps match. Esc closes.", "green"
        at = bar.right - 16, bar.centery
        pen.text(status, at, colour, "small", anchor="midright", width=bar.width - 460)
        share = min(1, replay.host.clock.ticks / max(1, replay.recording.timeline[-1].tick))
        pen.surface.fill(colour_of("yellow"), (0, bar.y, bar.width * share, _PROGRESS_HEIGHT))
        screen.toasts.draw(pen, screen.stage, dt)
