"""The console for an interactive terminal."""

import asyncio
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from time import monotonic
from typing import Final

from prompt_toolkit import PromptSession
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.patch_stdout import patch_stdout
from prompt_toolkit.renderer import print_formatted_text
from prompt_toolkit.shortcuts import CompleteStyle
from prompt_toolkit.styles import Style

from modhost import STEP, Host, Task, printable
from modhost.cli.console.console import run_command, skip_title, view_of
from modhost.cli.mod_prints import mark_mods_prints
from modhost.core.text import format_messages
from modhost.host.messages import format_line

_STYLES: Final = {
    **{name: f"ansi{name}" for name in ("red", "green", "yellow", "magenta", "cyan")},
    "blue": "ansibrightblue",
    "grey": "ansibrightblack",
    "white": "bold",
}
_TICKS_PER_REFRESH: Final = 6
_MAX_CATCH_UP_SECONDS: Final = 0.25
"""After a longer stall, the game resumes where it was instead of catching up."""


class TerminalConsole:
    """A console that runs in real time, with the game's view above the prompt.

    One prompt stays open throughout, so keys typed during a command are neither lost nor echoed.
    Lines run one after the other, as they do from a pipe.
    """

    def __init__(self) -> None:
        keys = KeyBindings()
        keys.add("c-c")(self._interrupt)
        keys.add("c-d", filter=Condition(lambda: not self._app.current_buffer.text))(self._quit)
        self._session: PromptSession[str] = PromptSession(
            key_bindings=keys,
            erase_when_done=True,
            complete_while_typing=False,
            complete_style=CompleteStyle.READLINE_LIKE,  # A menu would cover the view.
        )
        self._session.default_buffer.accept_handler = self._accept
        self._app = self._session.app
        self._app.renderer.cpr_not_supported_callback = None
        self._message: StyleAndTextTuples = []
        self._lines: deque[str] = deque()
        self._can_advance = False
        self._is_confirming = False
        self._command: Task[None] | None = None

    def show(self, text: str, colour: str = "") -> None:
        self._print([(colour, text)])

    async def play(self, host: Host[object]) -> None:
        await skip_title(host)
        self.show("Type help for the commands. Tab completes, and Ctrl-D leaves.", "grey")
        with patch_stdout(), mark_mods_prints():  # For a Python mod's own `print`.
            prompt = asyncio.create_task(self._prompt(host))
            try:
                await self._main_loop(host, prompt)
            finally:
                prompt.cancel()
                await asyncio.wait([prompt])
        if not prompt.cancelled():
            prompt.result()

    @property
    def _busy(self) -> bool:
        return self._command is not None and not self._command.done

    async def _prompt(self, host: Host[object]) -> None:
        self._refresh(host)
        self._session.completer = _CommandCompleter(host)
        with suppress(EOFError, KeyboardInterrupt):
            await self._session.prompt_async(lambda: self._message, set_exception_handler=False)

    def _refresh(self, host: Host[object]) -> None:
        view, run = view_of(host.game), host.scripts.current
        self._can_advance = run is not None and run.state == "line"
        if run is not None and run.line is not None:
            keys = "choose N, back" if run.line.choices else "next (or Enter), skip, back"
            view += [("white", f"\n{format_line(run.line)}\n"), ("grey", keys)]
        message = _styled([*view, ("white", "\n" * bool(view) + ("~ " if self._busy else "> "))])
        if message != self._message:
            self._message = message
            self._app.invalidate()

    async def _main_loop(self, host: Host[object], prompt: asyncio.Task[None]) -> None:
        due = monotonic()
        while not (prompt.done() or host.quit_requested):
            if self._lines and not self._busy:
                self._command = host.start(self._run, host, self._lines.popleft())
            await host.tick(STEP)
            if host.clock.ticks % _TICKS_PER_REFRESH == 0:
                self._refresh(host)
            due = max(due + STEP, monotonic() - _MAX_CATCH_UP_SECONDS)
            await asyncio.sleep(due - monotonic())

    async def _run(self, host: Host[object], line: str) -> None:
        self.show(f"> {line}", "white")
        was_confirming, self._is_confirming = self._is_confirming, False
        if was_confirming and line.strip().lower() in ("y", "yes", "n", "no"):
            host.quit_requested = line.strip().lower() in ("y", "yes")
            return
        if reply := await run_command(host, line):
            view = view_of(host.game)
            is_view = reply == "".join(text for _, text in view)
            self._print(view if is_view else [("", reply)])
        if host.quit_requested and not was_confirming and host.has_unsaved_progress:
            host.quit_requested, self._is_confirming = False, True
            self.show("Quit and lose what is not saved? (y/n, or: save FILE)", "yellow")
        self._refresh(host)

    def _accept(self, buffer: Buffer) -> bool:
        if self._can_advance and not (buffer.text.strip() or self._lines):
            self._lines.append("next")
        self._lines.extend(filter(str.strip, buffer.text.splitlines()))
        return False

    def _interrupt(self, event: KeyPressEvent) -> None:
        """Cancel the running command, or else clear the line, or else quit."""
        self._lines.clear()
        if self._command is not None and self._busy:
            self._command.cancel()
        elif event.current_buffer.text:
            event.current_buffer.reset()
        else:
            self._quit(event)

    def _quit(self, event: KeyPressEvent) -> None:
        if self._command is not None:
            self._command.cancel()
        self._lines.clear()
        self._lines.append("quit")

    def _print(self, pieces: list[tuple[str, str]]) -> None:
        with suppress(OSError):  # The terminal is gone, which ends the prompt too.
            if self._app.is_running:
                self._app.renderer.erase()
                self._app.invalidate()
            print_formatted_text(self._app.output, _styled([*pieces, ("", "\n")]), Style([]))


class _CommandCompleter(Completer):
    """A completer of commands, and of mod ids where a command takes one."""

    def __init__(self, host: Host[object]) -> None:
        self._host = host

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterable[Completion]:
        typed, words = self._host.commands.completions(document.text_before_cursor, self._host.mods)
        return [Completion(format_messages(word), -len(typed)) for word in words]


def _styled(pieces: Iterable[tuple[str, str]]) -> StyleAndTextTuples:
    return [(_STYLES.get(colour, ""), printable(text)) for colour, text in pieces]
