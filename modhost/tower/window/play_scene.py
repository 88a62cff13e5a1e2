"""The player's keys and clicks, and the screens that they open."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Final, Literal

import pygame
from pygame import Event

from modhost import STEP, Host, Line, ModError, user_folder
from modhost.tower.game import Tower
from modhost.tower.hud import ARROWS, is_free_key
from modhost.tower.window.command_queue import Errand, Errands
from modhost.tower.window.console import Console, Scrollback
from modhost.tower.window.dialogue_box import DialogueBox
from modhost.tower.window.mod_panel import ModPanel
from modhost.tower.window.popups import draw_card
from modhost.tower.window.screen import Screen
from modhost.tower.window.walk_controller import Steering

_SKIP_KEYS: Final = (pygame.K_LCTRL, pygame.K_RCTRL)
_TICKS_PER_SKIP: Final = 6


class Playing:
    def __init__(self, host: Host[Tower], screen: Screen, log: Scrollback) -> None:
        self.is_over = False
        self.overlay: Literal["mods", "quit", "won", "lost"] | None = None
        self.console: Final = Console(host, log, self._type)
        self._host, self._screen, self._log = host, screen, log
        self._steering = Steering(host, screen.advice, self._tell)
        self._typed = Errands(host)
        self._due: list[Errand] = []
        self._dialogue = DialogueBox(self._send)
        self._mods = ModPanel(host, self._switch)
        self._is_skipping = False
        self._outcome: Literal["won", "lost"] | None = None
        visited = host.game.visited
        self._save_file = user_folder() / f"quicksave{f'-{visited}' if visited else ''}.json"
        screen.report = host.report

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
            self._steering.release_all()
            self._steering.errands.waiting.clear()
        while self._due:
            host.clock.start(self._due.pop(0)())
            await host.clock.run_pending()
        await self._typed.advance()
        await self._steering.advance()
        await host.tick(STEP)
        if host.quit_requested:
            host.quit_requested = False
            self._ask_to_quit()
        if not self._line and (outcome := host.game.outcome) != self._outcome:
            self._outcome = outcome
            if self.overlay in (None, "won", "lost"):
                self.overlay = outcome

    def _handle(self, event: Event) -> None:
        pen, console = self._screen.pen, self.console
        match event.type:
            case pygame.QUIT:
                self._ask_to_quit()
            case pygame.KEYDOWN:
                self._press(event)
            case pygame.KEYUP:
                self._steering.release(_name_of(event.key))
                self._is_skipping &= event.key not in _SKIP_KEYS
            case pygame.WINDOWFOCUSLOST:
                self._steering.release_all()
                self._is_skipping = False
            case pygame.TEXTINPUT if console.is_open and self.overlay != "quit":
                console.write(event.text.replace("`", ""))
            case pygame.MOUSEMOTION:
                pen.mouse = event.pos
            case pygame.WINDOWLEAVE:
                pen.mouse = -1, -1
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                camera = self._screen.floor.camera
                if action := pen.action_at(event.pos):
                    action()
                elif camera and (cell := camera.cell_at(event.pos)):
                    self._steering.click(cell)
            case pygame.MOUSEWHEEL:
                page = self._mods if self.overlay == "mods" else self._dialogue
                (console if console.is_open else page).scroll(-event.y)
            case pygame.DROPFILE:
                self._operate(partial(self._install, Path(event.file)))

    def _press(self, event: Event) -> None:
        key, name, tower = event.key, _name_of(event.key), self._host.game
        if self.overlay == "quit":
            answers = {"s": self._save_and_quit, "q": self._quit, "escape": self._dismiss}
            answers.get(name, lambda: None)()
        elif name in ("`", "f1") or (name == "escape" and self.console.is_open):
            self._steering.release_all()
            self.console.toggle()
        elif name in ("f5", "f9"):
            self._operate(self._save if name == "f5" else self._restore)
        elif self.console.is_open:
            if name == "c" and event.mod & pygame.KMOD_CTRL:
                self._typed.stop()
            self.console.press(key, event.mod)
        elif name == "tab":
            self._toggle_mods()
        elif name == "escape" and self.overlay:
            self._dismiss()
        elif name == "escape":
            self._steering.stop()
        elif self.overlay == "mods":
            self._mods.press(key)
        elif self.overlay:
            if name == "q":
                self._ask_to_quit()
        elif key in _SKIP_KEYS:
            self._is_skipping = True
        elif name == "backspace":
            self._send("back")
        elif line := self._line:
            self._dialogue.press(key, line)
        elif name in ARROWS:
            self._steering.press(name)
        elif name in tower.hud.bindings or (is_free_key(name) and tower.hud.is_heard("key")):
            self._send(f"press {name}")

    def _draw(self, dt: float) -> None:
        screen, pen = self._screen, self._screen.pen
        screen.draw(dt)
        restore = "F9", "restore", partial(self._operate, self._restore)
        pen.buttons(
            12,
            screen.bar.centery,
            ("Tab", "mods", self._toggle_mods),
            ("F1", "console", self.console.toggle),
            ("F5", "save", partial(self._operate, self._save)),
            restore,
        )
        at, room = (screen.bar.right - 16, screen.bar.centery), screen.bar.width - 410
        pen.text(
            "Arrow keys or a click to walk", at, "grey", "small", anchor="midright", width=room
        )
        if line := self._line:
            screen.draw_dialogue(self._dialogue, line)
        elif not (self.overlay or pen.action_at(pen.mouse) or self.console.is_open):
            screen.advice.draw_pointer(pen, screen.stage)
        ways_on = restore, ("Esc", "look around", self._dismiss), ("Q", "quit", self._ask_to_quit)
        if self.overlay == "mods":
            pen.wash(screen.stage, "night", 170)
            pen.on_click(screen.stage, self._dismiss)
            self._mods.draw(pen, screen.stage)
        elif self.overlay == "won":
            score = f"You kept {self._host.game.hero.hp} hp, and that is your score."
            draw_card(pen, "The tower is yours", f"{score}\nAnother order may keep more.", *ways_on)
        elif self.overlay == "lost":
            draw_card(pen, "You have fallen", "The tower keeps its crown.", *ways_on, colour="red")
        self.console.draw(pen, pen.surface.get_rect(), dt)
        if self.overlay == "quit":
            draw_card(
                pen,
                "Leave the tower?",
                "You have progress that is not saved.",
                ("S", "save and quit", self._save_and_quit),
                ("Q", "quit without saving", self._quit),
                ("Esc", "stay", self._dismiss),
            )
        # The console shows the same lines, so the toasts keep below it.
        covered = self.console.height
        screen.toasts.draw(pen, screen.stage.move(0, covered), dt)

    def _toggle_mods(self) -> None:
        self._steering.release_all()
        self.overlay = None if self.overlay == "mods" else "mods"

    def _dismiss(self) -> None:
        self.overlay = None

    def _ask_to_quit(self) -> None:
        self._steering.stop()
        if self._host.has_unsaved_progress:
            self.overlay = "quit"
        else:
            self._quit()

    def _quit(self) -> None:
        self.is_over = True

    def _save_and_quit(self) -> None:
        async def errand() -> None:
            await self._save()
            self._quit()

        self._operate(errand)

    def _tell(self, reply: str) -> None:
        if reply:
            self._screen.panel.tell(reply[0].upper() + reply[1:])

    def _send(self, line: str) -> None:
        async def errand() -> None:
            self._tell(await self._host.command(line))

        self._due.append(errand)

    def _type(self, line: str) -> None:
        async def errand() -> None:
            if reply := await self._host.command(line):
                self._log.add(reply)

        self._typed.add(errand)

    def _operate(self, operation: Callable[[], Awaitable[str | None]]) -> None:
        """Its result or its refusal becomes a toast."""

        async def errand() -> None:
            try:
                if news := await operation():
                    self._screen.toasts.add(news)
            except (ModError, OSError) as error:
                self._screen.toasts.add(str(error), "red")

        self._due.append(errand)

    def _switch(self, id: str, on: bool) -> None:
        self._operate(partial(self._host.enable if on else self._host.disable, id))

    async def _install(self, path: Path) -> str:
        record = self._host.mods[await self._host.install(path)]
        if record.problem:
            raise ModError(f"{record.id} is installed, but {record.state}: {record.problem}")
        return f"{record.id} installed" + ": Python, full rights" * (record.language == "python")

    async def _save(self) -> str:
        self._save_file.parent.mkdir(parents=True, exist_ok=True)
        await self._host.save(self._save_file)
        return "Saved. F9 comes back here."

    async def _restore(self) -> str:
        if not self._save_file.exists():
            return "There is no quick save yet. F5 makes one."
        self._steering.stop()
        await self._host.restore(self._save_file)
        self._screen.panel.tips.clear()
        return "Restored."


def _name_of(key: int) -> str:
    return pygame.key.name(key).replace(" ", "_")
