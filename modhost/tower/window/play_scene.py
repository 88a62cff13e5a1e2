"""The scene in which the game is played."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Final, Literal

import pygame
from pygame import Event

from modhost import STEP, Host, Line, ModError
from modhost.tower import rules
from modhost.tower.hud import ARROWS, is_free_key
from modhost.tower.window.command_queue import CommandQueue, Job
from modhost.tower.window.console import DropDownConsole, Scrollback
from modhost.tower.window.dialogue_box import DialogueBox
from modhost.tower.window.mod_panel import ModPanel
from modhost.tower.window.painter import Button
from modhost.tower.window.popups import draw_modal
from modhost.tower.window.screen import Screen
from modhost.tower.window.walk_controller import WalkController
from modhost.world import World

_SKIP_KEYS: Final = (pygame.K_LCTRL, pygame.K_RCTRL)
_TICKS_PER_SKIP: Final = 6


class PlayScene:
    """The player's keys and clicks, and the dialogs that they open."""

    def __init__(self, host: Host[World], screen: Screen, log: Scrollback, save: Path) -> None:
        self.is_over = False
        self.modal: Literal["mods", "quit", "won", "lost"] | None = None
        self.console: Final = DropDownConsole(host, log, self._type)
        self._host, self._screen, self._log, self._save_file = host, screen, log, save
        self._walker = WalkController(host, screen, self._show_reply)
        self._typed = CommandQueue(host)
        self._due: list[Job] = []
        self._dialogue = DialogueBox(self._send)
        self._mods = ModPanel(host, self._switch)
        self._is_skipping = False
        self._outcome: Literal["won", "lost"] | None = None
        screen.report, screen.sprites.images.assets = host.report, host.assets

    async def frame(self, ticks: int = 1) -> None:
        for event in pygame.event.get():
            self._handle(event)
        for _ in range(ticks):
            await self._tick()
        self._draw(ticks * STEP)

    @property
    def _line(self) -> Line | None:
        return run.line if (run := self._host.scripts.current) else None

    async def _tick(self) -> None:
        host, run = self._host, self._host.scripts.current
        is_skip_due = self._is_skipping and host.clock.ticks % _TICKS_PER_SKIP == 0
        if is_skip_due and run and not run.done and run.state != "menu":
            self._send("hurry")
        if self._line:
            self._walker.release_all()
            self._walker.queue.waiting.clear()
        while self._due:
            host.clock.start(self._due.pop(0)())
            await host.clock.run_pending()
        await self._typed.advance()
        await self._walker.advance()
        await host.tick(STEP)
        if host.quit_requested:
            host.quit_requested = False
            self._ask_to_quit()
        if not self._line and (outcome := rules.outcome(host.game)) != self._outcome:
            self._outcome = outcome
            if self.modal in (None, "won", "lost"):
                self.modal = outcome

    def _handle(self, event: Event) -> None:
        painter, console = self._screen.painter, self.console
        match event.type:
            case pygame.QUIT:
                self._ask_to_quit()
            case pygame.KEYDOWN:
                self._press(event)
            case pygame.KEYUP:
                self._walker.release(_name_of(event.key))
                self._is_skipping &= event.key not in _SKIP_KEYS
            case pygame.WINDOWFOCUSLOST:
                self._walker.release_all()
                self._is_skipping = False
            case pygame.TEXTINPUT if console.is_open and self.modal != "quit":
                console.write(event.text.replace("`", ""))
            case pygame.MOUSEMOTION:
                painter.mouse = event.pos
            case pygame.WINDOWLEAVE:
                painter.mouse = -1, -1
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                camera = self._screen.floor.camera
                if action := painter.action_at(event.pos):
                    action()
                elif camera and (cell := camera.cell_at(event.pos)):
                    self._walker.click(cell)
            case pygame.MOUSEWHEEL:
                page = self._mods if self.modal == "mods" else self._dialogue
                (console if console.is_open else page).scroll(-event.y)
            case pygame.DROPFILE:
                self._perform(partial(self._install, Path(event.file)))

    def _press(self, event: Event) -> None:
        key, name, hud = event.key, _name_of(event.key), self._screen.hud
        if self.modal == "quit":
            answers = {"s": self._save_and_quit, "q": self._quit, "escape": self._dismiss}
            answers.get(name, lambda: None)()
        elif name in ("`", "f1") or (name == "escape" and self.console.is_open):
            self._walker.release_all()
            self.console.toggle()
        elif name in ("f5", "f9"):
            self._perform(self._save if name == "f5" else self._restore)
        elif self.console.is_open:
            if name == "c" and event.mod & pygame.KMOD_CTRL:
                self._typed.stop()
            self.console.press(key, event.mod)
        elif name == "tab":
            self._toggle_mods()
        elif name == "escape" and self.modal:
            self._dismiss()
        elif name == "escape":
            self._walker.stop()
        elif self.modal == "mods":
            self._mods.press(key)
        elif self.modal:
            if name == "q":
                self._ask_to_quit()
        elif key in _SKIP_KEYS:
            self._is_skipping = True
        elif name == "backspace":
            self._send("back")
        elif line := self._line:
            self._dialogue.press(key, line)
        elif name in ARROWS:
            self._walker.press(name)
        elif name in hud.bindings or (is_free_key(name) and hud.has_listener("key")):
            self._send(f"press {name}")

    def _draw(self, dt: float) -> None:
        screen, painter = self._screen, self._screen.painter
        screen.draw(dt)
        restore = "F9", "restore", partial(self._perform, self._restore)
        buttons: list[Button] = [
            ("Tab", "mods", self._toggle_mods),
            ("F1", "console", self.console.toggle),
            ("F5", "save", partial(self._perform, self._save)),
            restore,
        ]
        screen.draw_bar(buttons, "Arrow keys or a click to walk", "grey")
        if line := self._line:
            screen.draw_dialogue(self._dialogue, line)
        elif not (self.modal or painter.action_at(painter.mouse) or self.console.is_open):
            screen.overlay.draw_tooltip(painter, screen.stage)
        actions = restore, ("Esc", "look around", self._dismiss), ("Q", "quit", self._ask_to_quit)
        if self.modal == "mods":
            painter.tint(screen.stage, "night", 170)
            painter.on_click(screen.stage, self._dismiss)
            self._mods.draw(painter, screen.stage)
        elif self.modal == "won":
            score = f"You kept {self._host.game.hero.hp} hp, and that is your score."
            score += "\nAnother order may keep more."
            draw_modal(painter, "The tower is yours", score, *actions)
        elif self.modal == "lost":
            text = "The tower keeps its crown."
            draw_modal(painter, "You have fallen", text, *actions, colour="red")
        self.console.draw(painter, painter.surface.get_rect(), dt)
        if self.modal == "quit":
            draw_modal(
                painter,
                "Leave the tower?",
                "You have progress that is not saved.",
                ("S", "save and quit", self._save_and_quit),
                ("Q", "quit without saving", self._quit),
                ("Esc", "stay", self._dismiss),
            )
        # The console shows the same lines, so the toasts are drawn below it.
        screen.toasts.draw(painter, screen.stage.move(0, self.console.height), dt)

    def _toggle_mods(self) -> None:
        self._walker.release_all()
        self.modal = None if self.modal == "mods" else "mods"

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

        self._perform(job)

    def _show_reply(self, reply: str) -> None:
        if reply:
            self._screen.panel.add_tip(reply[0].upper() + reply[1:])

    def _send(self, line: str) -> None:
        async def job() -> None:
            self._show_reply(await self._host.command(line))

        self._due.append(job)

    def _type(self, line: str) -> None:
        async def job() -> None:
            if reply := await self._host.command(line):
                self._log.add(reply)

        self._typed.add(job)

    def _perform(self, operation: Callable[[], Awaitable[str | None]]) -> None:
        """Queue an operation, and show its result or its error as a toast."""

        async def job() -> None:
            try:
                if news := await operation():
                    self._screen.toasts.add(news)
            except (ModError, OSError) as error:
                self._screen.toasts.add(str(error), "red")

        self._due.append(job)

    def _switch(self, id: str, on: bool) -> None:
        self._perform(partial(self._host.enable if on else self._host.disable, id))

    async def _install(self, path: Path) -> str:
        record = self._host.mods[await self._host.install(path)]
        if record.problem:
            raise ModError(f"{record.id} is installed, but {record.state}: {record.problem}")
        return f"{record.id} installed" + ": Python, full rights" * (record.language == "python")

    async def _save(self) -> str:
        self._save_file.parent.mkdir(parents=True, exist_ok=True)
        lacks = await self._host.save(self._save_file)
        return " ".join(["Saved. F9 comes back here.", *lacks[:1]])

    async def _restore(self) -> str:
        if not self._save_file.exists():
            return "There is no quick save yet. F5 makes one."
        self._walker.stop()
        result = await self._host.restore(self._save_file)
        self._screen.panel.tips.clear()
        return " ".join(["Restored.", *result.lines()])


def _name_of(key: int) -> str:
    return pygame.key.name(key).replace(" ", "_")
