"""The scene in which the game is played."""

from functools import partial
from pathlib import Path
from typing import Final, Literal

import pygame
from pygame import Event, Rect

from modhost import STEP, Host
from modhost.pygame import Overlay
from modhost.pygame.drawing.painter import Button, Painter
from modhost.pygame.overlay.gamepad import EVENTS, LAYOUT, Layout
from modhost.pygame.overlay.keyboard import bindable_names, key_name
from modhost.tower import rules
from modhost.tower.hud import ARROWS
from modhost.tower.window.screen import Screen
from modhost.tower.window.walk_controller import WalkController
from modhost.tower.words import capitalized
from modhost.world import World

_WALKING_LAYOUT: Final = {**LAYOUT, "start": "F5"}
_ENDING_LAYOUT: Final = {**LAYOUT, "x": "Q", "y": "F9"}
_QUITTING_LAYOUT: Final = {**LAYOUT, "x": "Q", "y": "S"}


class PlayScene:
    """The player's keys, buttons and clicks, and the dialogs that they open."""

    def __init__(self, host: Host[World], screen: Screen, save: Path) -> None:
        self.is_over = False
        self.modal: Literal["quit", "won", "lost"] | None = None
        self.overlay: Final = Overlay(host, screen.messages)
        self._host, self._screen, self._words, self._save_file = host, screen, screen.words, save
        self._walker = WalkController(host, screen, self._show_reply)
        self._outcome: Literal["won", "lost"] | None = None
        self.overlay.show_reply, screen.sprites.images.report = self._show_reply, host.report
        screen.panel.use = lambda item: self.overlay.send(f"host:use {item}")

    async def frame(self, ticks: int = 1) -> None:
        for event in pygame.event.get():
            self._handle(event)
        for _ in range(ticks):
            await self._tick()
        self._draw(ticks * STEP)
        await self._host.clock.run_pending()  # What the overlay has just started.

    async def _tick(self) -> None:
        host, overlay = self._host, self.overlay
        if overlay.has_keyboard:
            self._walker.release_all()
            self._walker.waiting.clear()
        overlay.update()
        await host.clock.run_pending()
        await self._walker.advance()
        await host.tick(STEP)
        if host.quit_requested:
            host.quit_requested = False
            self._ask_to_quit()
        is_talking = (run := host.scripts.current) and run.line
        if not is_talking and (outcome := rules.outcome(host.game)) != self._outcome:
            self._outcome = outcome
            if self.modal != "quit":
                self.modal = outcome

    def _handle(self, event: Event) -> None:
        painter = self._screen.painter
        if event.type in EVENTS:
            for key in self.overlay.gamepad.keys(event, self._layout):
                self._handle(key)
        elif event.type == pygame.KEYDOWN:
            self.overlay.gamepad.is_in_use = hasattr(event, "button")
            self._press(event, key_name(event.key))
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._click(event)
        elif self.modal != "quit":
            self.overlay.handle(event)
        match event.type:
            case pygame.QUIT:
                self._ask_to_quit()
            case pygame.KEYUP:
                self._walker.release(key_name(event.key))
            case pygame.WINDOWFOCUSLOST:
                self._walker.release_all()
            case pygame.MOUSEMOTION | pygame.WINDOWLEAVE:
                painter.mouse = getattr(event, "pos", (-1, -1))

    def _click(self, event: Event) -> None:
        camera = self._screen.floor.camera
        if not self._is_modal_shown and self.overlay.handle(event):
            return
        if action := self._screen.painter.action_at(event.pos):
            action()
        elif camera and (cell := camera.cell_at(event.pos)):
            self._walker.click(cell)

    def _press(self, event: Event, name: str) -> None:
        overlay, names = self.overlay, bindable_names(event)
        bound = next((each for each in names if each in self._host.ui.bindings), name)
        if self.modal == "quit":
            answers = {"s": self._save_and_quit, "q": self._quit, "escape": self._dismiss}
            answers.get(name, lambda: None)()
        elif name in ("f5", "f9"):
            overlay.perform(self._save if name == "f5" else self._restore)
        elif self._is_modal_shown and name not in ("tab", "f1", "`"):
            {"q": self._ask_to_quit, "escape": self._dismiss}.get(name, lambda: None)()
        elif name in ARROWS and bound == name and not overlay.has_keyboard:
            self._walker.press(name)
        elif overlay.handle(event):
            return
        elif name == "escape":
            self._walker.stop()
        elif name == "backspace":
            overlay.send("back")
        elif names and self._screen.hud.has_listener("key"):
            # A listener for `g` also hears it with Shift held.
            overlay.send(f"press {names[0].replace('shift+', '')}")

    @property
    def _layout(self) -> Layout:
        if self._is_modal_shown:
            return _QUITTING_LAYOUT if self.modal == "quit" else _ENDING_LAYOUT
        return self.overlay.layout if self.overlay.has_keyboard else _WALKING_LAYOUT

    def _hinted(self, buttons: list[Button]) -> list[Button]:
        label, layout = self.overlay.gamepad.label, self._layout
        return [(label(key, layout), text, action) for key, text, action in buttons]

    @property
    def _is_modal_shown(self) -> bool:
        is_covered = self.overlay.page or self.overlay.console.is_open
        return self.modal == "quit" or (self.modal is not None and not is_covered)

    def _draw(self, dt: float) -> None:
        screen, overlay, words = self._screen, self.overlay, self._words
        screen.draw(dt, overlay)
        restore = "F9", words("restore"), partial(overlay.perform, self._restore)
        buttons: list[Button] = [
            ("Tab", words("open-mods"), overlay.toggle_mods),
            ("F1", words("open-console"), overlay.toggle_console),
            ("F5", words("save"), partial(overlay.perform, self._save)),
            restore,
        ]
        how = words("how-to-steer" if overlay.gamepad.is_in_use else "how-to-walk")
        screen.draw_bar(self._hinted(buttons), how, "grey")
        screen.draw_overlay(overlay, dt)
        if not self._is_modal_shown:
            return
        buttons = [
            restore,
            ("Esc", words("look-around"), self._dismiss),
            ("Q", words("quit"), self._ask_to_quit),
        ]
        if self.modal == "quit":
            buttons = [
                ("S", words("save-and-quit"), self._save_and_quit),
                ("Q", words("quit-unsaved"), self._quit),
                ("Esc", words("stay"), self._dismiss),
            ]
        heading = words(f"modal-{self.modal}")
        text = words(f"modal-{self.modal}.text", hp=self._host.game.hero.hp)
        colour = "red" if self.modal == "lost" else "yellow"
        _draw_modal(screen.painter, heading, text, self._hinted(buttons), colour)
        screen.messages.toasts.draw(screen.painter, screen.stage, 0)

    def _dismiss(self) -> None:
        self.modal = None

    def _ask_to_quit(self) -> None:
        self._walker.stop()
        if self._host.has_unsaved_progress:
            self.modal = "quit"
        else:
            self._quit()

    def _quit(self) -> None:
        self.is_over = True

    def _save_and_quit(self) -> None:
        async def job() -> None:
            await self._save()
            self._quit()

        self.overlay.perform(job)

    def _show_reply(self, reply: str) -> None:
        if reply:
            self._screen.panel.add_tip(capitalized(reply))

    async def _save(self) -> str:
        self._save_file.parent.mkdir(parents=True, exist_ok=True)
        lacks = await self._host.save(self._save_file)
        return " ".join([self._words("saved"), *lacks[:1]])

    async def _restore(self) -> str:
        if not self._save_file.exists():
            return self._words("no-save")
        self._walker.stop()
        result = await self._host.restore(self._save_file)
        self._screen.panel.tips.clear()
        return " ".join([self._words("restored"), *result.lines()])


def _draw_modal(
    painter: Painter, heading: str, text: str, buttons: list[Button], colour: str
) -> None:
    """Draw a modal dialog, which blocks clicks on everything under it."""
    screen = painter.surface.get_rect()
    painter.tint(screen, "night", 170)
    painter.on_click(screen)
    width = min(screen.width - 32, 540)
    rows = painter.wrap(text, width - 48, most=10)
    box = Rect(0, 0, width, 150 + 23 * len(rows))
    box.center = screen.center
    painter.box(box, edge=colour)
    painter.text(heading, (box.centerx, box.y + 46), colour, "huge", anchor="center")
    painter.rows(rows, (box.centerx, box.y + 94), 23, anchor="center")
    painter.buttons(box.centerx, box.bottom - 34, *buttons, align=0.5)
