"""The table of console commands, which the terminal, the window and replays share."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Final

from modhost.core.dispatch.callbacks import Callback, reverse_load_order
from modhost.core.dispatch.keyed import KeyedCallbacks
from modhost.core.errors import ModError
from modhost.core.exposure.foreign import ForeignFunction
from modhost.core.exposure.functions import is_positional
from modhost.core.exposure.introspection import signature_of
from modhost.core.fs.atomic import checked_path
from modhost.core.limits import FixedLimit
from modhost.core.ownership.owner import Owner
from modhost.core.scheduling.clock import Clock
from modhost.core.scheduling.future import Future
from modhost.core.scheduling.task import Task
from modhost.core.text import did_you_mean, printable, shorten
from modhost.scripts.conversations import Answer

LINE_LENGTH: Final = FixedLimit(100_000, "characters in a console line", "Shorten it.")
COMMAND_NAME_LENGTH: Final = FixedLimit(64, "characters in a command's name", "Shorten it.")

# Not shlex: a backslash belongs to a Windows path, and an apostrophe to a word.
_WORD: Final = re.compile(r"""(["'])((?:(?!\1).)*)\1(?!\S)|(\S+)""")
_LONGEST_HELP: Final = 500
_LONGEST_REPLY: Final = 1_000_000


class Command(Callback):
    """A console command. With `rest`, its last parameter takes the rest of the line as typed."""

    __slots__ = ("help", "is_fallback", "is_gameplay", "parameters", "rest", "usage")

    def __init__(
        self, name: str, fn: Callable[..., Any], help: str, owner: Owner | None, *, rest: bool
    ) -> None:
        super().__init__(fn, name, waits=True, returns="shown", owner=owner)
        self.rest: Final = rest
        self.is_fallback = False
        """Whether another command of its name comes first. `host:name` always finds it."""
        self.is_gameplay = True
        """Whether it is part of the game, and so is recorded and replayed as a line."""
        has_doc = inspect.isfunction(getattr(fn, "__func__", fn))
        self.help: Final = shorten(help or (has_doc and inspect.getdoc(fn)) or "", _LONGEST_HELP)
        self.parameters: Final = _placeholders(fn)
        self.usage: Final = shorten(" ".join([name, *self.parameters]), _LONGEST_HELP)

    def words(self, text: str) -> list[str]:
        matches = list(_WORD.finditer(text))
        words = [match[3] or match[2] for match in matches]
        last = len(self.parameters) - 1
        # A lone word may be a quoted name or path. After others, it is a line of code.
        if self.rest and len(words) > max(last, 1) and last >= 0:
            words[last:] = [text[matches[last].start() :]]
        if not is_positional(self.function):
            try:
                signature_of(self.function).bind(*words)
            except TypeError:
                raise ModError(f"usage: {self.usage}") from None
        return words


def _cleaned(line: str) -> str:
    return line.strip().removeprefix("\ufeff")


def _placeholders(fn: Callable[..., Any]) -> list[str]:
    if isinstance(fn, ForeignFunction) and fn.is_positional:
        return [name.upper() for name in fn.parameters]
    parameters = signature_of(fn).parameters.values()
    return [_placeholder(p) for p in parameters if p.kind not in (p.KEYWORD_ONLY, p.VAR_KEYWORD)]


def _placeholder(parameter: inspect.Parameter) -> str:
    name = parameter.name.upper()
    if parameter.kind is parameter.VAR_POSITIONAL:
        return f"[{name}...]"
    return name if parameter.default is parameter.empty else f"[{name}]"


class Commands:
    """The console's commands. If mods share a name, the last loaded has it; `modid:name` picks."""

    def __init__(
        self, clock: Clock, after_gameplay: Callable[[], object], log: Callable[[str, str], object]
    ) -> None:
        self._clock, self._after_gameplay, self._log = clock, after_gameplay, log
        self._running: dict[_RunningLine, None] = {}
        self._by_name: KeyedCallbacks[str, Command] = KeyedCallbacks(reverse_load_order)
        self.folder: Path | None = None
        """Internal: the only folder whose files a line may name, if the lines are a mod's."""

    def path(self, typed: str) -> Path:
        """Return the file that a command's argument names. A Lua test's are in its own folder."""
        path = checked_path(typed)
        if self.folder is None:
            return path
        if path.anchor or ".." in path.parts:
            raise ModError("a Lua test has a folder of its own. Give a plain name.", where=typed)
        return self.folder / path

    def add(
        self,
        name: str,
        fn: Callable[..., Any],
        help: str = "",
        *,
        rest: bool = False,
        fallback: bool = False,
        owner: Owner | None = None,
    ) -> Command:
        """Add a command. `fn` takes the typed words, may wait, and returns what to print.

        A mod may take the name of a `fallback`.
        """
        COMMAND_NAME_LENGTH.check(len(name))
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise ModError(f"{name!r} cannot be typed as a command. Use one short word.")
        command = Command(name, fn, help, owner, rest=rest)
        command.is_fallback, taken = fallback, self.find(name)
        if command.owner.is_mod and taken and not (taken.owner.is_mod or taken.is_fallback):
            raise ModError(f"'{name}' is one of the game's own commands. Choose another name.")
        return self._by_name.add(name.casefold(), command)

    def find(self, name: str) -> Command | None:
        mod_id, _, key = name.casefold().rpartition(":")
        fallback = None
        for command in self._by_name.all(key):
            if command.is_fallback:
                fallback = fallback or command
            elif mod_id in ("", command.owner.id.casefold()):
                return command
        return fallback if mod_id in ("", "host") else None

    def completions(self, line: str, mod_ids: Iterable[str]) -> tuple[str, list[str]]:
        """Return the word being typed and its completions: commands, or the mod id one takes."""
        name, space, argument = line.lstrip().partition(" ")
        typed = argument.lstrip() if space else name
        words: Iterable[str] = ()
        if not space:
            words = (command.name for command in self.all())
        elif (command := self.find(name)) and command.parameters[:1] == ["ID"]:
            words = mod_ids
        return typed, sorted(word for word in words if word.casefold().startswith(typed.casefold()))

    def is_gameplay(self, line: str) -> bool:
        command = self.find(next(iter(_cleaned(line).split(maxsplit=1)), ""))
        return command is not None and command.is_gameplay

    def all(self) -> list[Command]:
        """Return the command that each name runs."""
        return [command for name in self._by_name if (command := self.find(name))]

    async def run(self, line: str) -> str:
        """Run a line and return its output, or the message of its error."""
        try:
            reply = await self._run(_cleaned(line))
        except ModError as error:
            reply = error
        return printable(shorten("" if reply is None else str(reply), _LONGEST_REPLY))

    async def _run(self, line: str) -> object:
        LINE_LENGTH.check(len(line))
        if not line or line.startswith("#"):
            return None
        name, *text = line.split(maxsplit=1)
        if (command := self.find(name)) is None:
            hint = did_you_mean(name, (each.name for each in self.all()))
            raise ModError(f"there is no command '{shorten(name, 70)}'.{hint or ' Try help.'}")
        words = command.words("".join(text))
        try:
            reply = command.invoke(*words)
            if inspect.isawaitable(reply):
                task = Task(reply, command, self._clock)
                task.holds_game = True
                reply = await self._until_end_or_question(command, task)
            return None if reply is None else str(reply)
        except (Exception, SystemExit) as error:
            # Never switched off: it may be the player who keeps mistyping.
            return command.owner.report(error, where=command.where, hook=command.name)
        finally:
            if command.is_gameplay:
                self._after_gameplay()

    def let_player_answer(self) -> None:
        """Internal: end each line whose command waits for the player, who has to type the next."""
        for line in list(self._running):
            for each in Future.dependencies([line]):
                if isinstance(each, Answer):
                    line.finish(each.script.owner.id)

    async def _until_end_or_question(self, command: Command, task: Task[Any]) -> object:
        def log_outcome() -> None:
            try:
                if (reply := task.result()) is not None:
                    self._log(asker, str(reply))
            except (Exception, SystemExit) as error:
                if command.owner.is_mod:
                    command.owner.report(error, where=command.where, hook=command.name)
                elif isinstance(error, ModError):
                    self._log(asker, str(error))
                else:
                    self._clock.crash(error)

        self._running[line := _RunningLine(task)] = None
        try:
            asker = await line
        except BaseException:
            task.cancel()
            raise
        finally:
            del self._running[line]
        if task.done:
            return task.result()
        task.then(log_outcome)
        return None


class _RunningLine(Future[str]):
    """A console line, which ends with its command's task, or with the id of a mod that asks."""

    def __init__(self, task: Task[Any]) -> None:
        super().__init__(task.clock)
        self._task = task
        task.then(lambda: self.finish(""))

    def waits_for(self) -> Iterable[Future[Any]]:
        return (self._task,)
