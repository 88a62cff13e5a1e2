"""The scene that shows a replay."""

from functools import partial

import pygame

from modhost import STEP, Replay
from modhost.pygame import Overlay
from modhost.pygame.drawing.painter import Button
from modhost.tower.window.screen import Screen

_SLOWEST, _FASTEST = 0.25, 32.0


class ReplayScene:
    """A replay with pause, step and speed controls. It pauses at the first mismatch."""

    def __init__(self, replay: Replay, screen: Screen) -> None:
        self.is_over = False
        self.speed = replay.speed or 1.0
        self._replay, self._screen = replay, screen
        self.overlay = Overlay(replay.host, screen.messages, takes_input=False)
        self._ticks_due = 0.0
        self._steps_due = 0
        self._has_reported = False

    async def frame(self, ticks: int = 1) -> None:
        replay, clock = self._replay, self._replay.host.clock
        for event in pygame.event.get():
            self._handle(event)
        while self._steps_due:
            self._steps_due -= 1
            await replay.step()
        # Late frames are not caught up, or too high a speed would freeze the window.
        self._ticks_due = 0 if replay.paused else self._ticks_due + min(ticks, 2) * self.speed
        while self._ticks_due >= 1 and not (replay.done or self._has_new_mismatch):
            before = clock.ticks
            await replay.advance()
            self._ticks_due -= clock.ticks - before
        if self._has_new_mismatch:
            self._has_reported = True
            replay.pause()
            self._screen.messages.toasts.add(str(replay.mismatch), "red")
        self._draw(ticks * STEP)

    @property
    def _has_new_mismatch(self) -> bool:
        return self._replay.mismatch is not None and not self._has_reported

    def _handle(self, event: pygame.Event) -> None:
        painter = self._screen.painter
        self.overlay.handle(event)
        match event.type, getattr(event, "key", None):
            case (pygame.QUIT, _) | (pygame.KEYDOWN, pygame.K_ESCAPE | pygame.K_q):
                self.is_over = True
            case pygame.KEYDOWN, _:
                actions = {key.lower(): action for key, _, action in self._buttons()}
                actions.get(pygame.key.name(event.key), lambda: None)()
            case pygame.MOUSEMOTION, _:
                painter.mouse = event.pos
            case pygame.MOUSEBUTTONDOWN, _ if event.button == pygame.BUTTON_LEFT:
                if action := painter.action_at(event.pos):
                    action()

    def _buttons(self) -> list[Button]:
        words = self._screen.words
        return [
            (
                "Space",
                words("replay-play" if self._replay.paused else "replay-pause"),
                self._toggle,
            ),
            ("Right", words("replay-step"), self._step),
            ("Up", words("replay-faster"), partial(self._scale_speed, 2)),
            ("Down", words("replay-slower"), partial(self._scale_speed, 0.5)),
        ]

    def _toggle(self) -> None:
        self._replay.paused = not self._replay.paused

    def _step(self) -> None:
        self._replay.pause()
        self._steps_due += 1

    def _scale_speed(self, factor: float) -> None:
        self.speed = pygame.math.clamp(self.speed * factor, _SLOWEST, _FASTEST)

    def _draw(self, dt: float) -> None:
        replay, screen, painter = self._replay, self._screen, self._screen.painter
        screen.draw(dt * (1 if replay.paused else self.speed), self.overlay)
        status, colour = f"{self.speed:g}x   {replay.current}", "white"
        if replay.mismatch:
            differs = screen.words("replay-differs", step=replay.mismatch.step.number)
            status, colour = f"{status}   {differs}", "red"
        elif replay.done:
            status, colour = screen.words("replay-matches", steps=replay.current.number), "green"
        screen.draw_bar(self._buttons(), status, colour)
        share = min(1, replay.host.clock.ticks / max(1, replay.recording.last_tick))
        painter.rect(pygame.Rect(screen.bar.topleft, (screen.bar.width * share, 3)), "yellow")
        screen.draw_overlay(self.overlay, dt)
