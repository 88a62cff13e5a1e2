"""`mod.say` and `mod.ask`: lines that code shows and waits for, in the dialogue of scripts.

A conversation is the lines that code asks for in a row. Its place is a task's, which no save can
hold, so it holds up saves instead.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from modhost.core.dispatch.callbacks import CallbackList
from modhost.core.errors import ModError
from modhost.core.faults.fault import logger
from modhost.core.ownership.owner import Owner, acting_as
from modhost.core.scheduling.future import Future, PlayerInput, current_task
from modhost.scripts.actions import Action
from modhost.scripts.run import ScriptRun
from modhost.scripts.script import Script

if TYPE_CHECKING:
    from modhost.scripts.registry import Scripts

UNSEEN_SECONDS: Final = 30
"""How long a line that nothing shows may hold up saves, in game time."""


class ConversationError(ModError):
    """A save is refused, since a conversation is going."""

    def __init__(self) -> None:
        super().__init__("the game cannot be saved now: finish the conversation first.")


class Answer(PlayerInput[int]):
    """The player's answer to one line, which may not have been shown yet."""

    def __init__(self, script: Script, cancel_asker: Callable[[], None], asked_at: float) -> None:
        super().__init__()
        self.script: Final = script
        self.cancel_asker: Final = cancel_asker
        self.asked_at: Final = asked_at
        self.follows_another = False


class Prompt(ScriptRun):
    """One line as the player and the views see it: a script that is not saved or undone."""

    def __init__(self, answer: Answer, scripts: Scripts, on_end: Callable[[Prompt], None]) -> None:
        super().__init__(answer.script, scripts)
        self.answer: Final = answer
        self.choice = 0
        self._on_end = on_end

    def choose(self, n: int) -> None:
        self.choice = n
        super().choose(n)

    def after_step(self) -> None:
        if self.done:
            self._on_end(self)
        self.notify()


class Conversations:
    """The lines that wait to be shown, and the one that is."""

    def __init__(self, scripts: Scripts) -> None:
        self.shown: Prompt | None = None
        self.on_wait: Final = CallbackList("on_wait")
        """Fired when code has begun to wait for an answer."""
        self._scripts, self._clock = scripts, scripts.clock
        self._waiting: deque[Answer] = deque()
        self._new: list[Answer] = []
        """Those asked for since the clock was last idle."""
        self._was_answered = self._is_due = False
        self._end: Future[bool] = Future()

    @property
    def is_going(self) -> bool:
        return bool(self.shown or self._waiting or self._new or self._was_answered)

    @property
    def is_unfinished(self) -> bool:
        """Whether the player is in the middle of one, as opposed to one waiting for its turn."""
        return self.shown is not None or (self._was_answered and bool(self._new))

    async def show(self, action: Action, owner: Owner) -> int:
        """Show a `say` or a `menu` in its turn, and return the number of the player's choice."""
        task = current_task()
        if task is None or task.game_time_error is not None:
            raise ModError("the player cannot be asked from here. Move it into mod.spawn.")
        with acting_as(owner):
            answer = Answer(
                Script(self._scripts, "conversation", action), task.cancel, self._clock.now
            )
        self._new.append(answer)
        self.look_again()
        try:
            return await answer
        finally:
            if not answer.done:
                self._withdraw(answer)

    def look_again(self) -> None:
        """Show the next line, if it is its turn once the running code is done."""
        if self.is_going and not self._is_due:
            self._is_due = True
            self._clock.when_idle(self._advance)

    async def ended(self) -> bool:
        """Wait for the conversations to end. Return False if the game has ended with them."""
        while self.is_going and not self._is_overdue():
            end = self._end = Future() if self._end.done else self._end
            alarm = self._clock.sleep(1, lambda end=end: end.finish(True))  # type: ignore[misc]
            try:
                if not await end:
                    return False
            finally:
                alarm.cancel()
        return True

    def refuse_save(self) -> None:
        """Raise `ConversationError` if the player has a conversation to finish."""
        if self.is_going and not self._is_overdue():
            raise ConversationError

    async def give_way(self) -> None:
        """Cancel what has waited for too long to be shown, for a save that has been let through."""
        if not self.is_going:
            return
        if not self._is_old():
            raise ConversationError
        for answer in self._all():
            text = "%s: %s: this line is cancelled for a save, since nothing shows the dialogue."
            logger.warning(text, answer.script.owner.id, answer.script.where)
        self.cancel_all(ends_game=False)
        await self._clock.wait_idle()

    def cancel_all(self, *, ends_game: bool = True) -> None:
        for answer in self._all():
            self._withdraw(answer)
            answer.cancel_asker()
        self._was_answered = False
        self._end.finish(not ends_game)

    def _all(self) -> list[Answer]:
        return [*([self.shown.answer] if self.shown else ()), *self._waiting, *self._new]

    def _is_old(self) -> bool:
        now = self._clock.now
        return any(now - each.asked_at >= UNSEEN_SECONDS for each in self._all())

    def _is_overdue(self) -> bool:
        return self._is_old() and not self._scripts.is_watched(UNSEEN_SECONDS)

    def _advance(self) -> None:
        new, self._new, self._is_due = self._new, [], False
        for answer in new:  # What is asked right after an answer goes on with that conversation.
            answer.follows_another = self._was_answered
        self._waiting.extendleft(new[::-1]) if self._was_answered else self._waiting.extend(new)
        self._was_answered = False
        if self._waiting and self.shown is None and not self._scripts.is_talking:
            prompt = self.shown = Prompt(self._waiting.popleft(), self._scripts, self._finish)
            prompt.begin()
            if prompt.line is not None:
                self._scripts.announce(prompt)
        if new:
            self.on_wait.fire()
        if not self.is_going:
            self._end.finish(True)

    def _finish(self, prompt: Prompt) -> None:
        if prompt is not self.shown:
            return
        self._was_answered = prompt.state == "ended"
        self.look_again()
        self.shown = None
        prompt.answer.finish(prompt.choice) if self._was_answered else prompt.answer.cancel_asker()
        prompt.owner.release([prompt])

    def _withdraw(self, answer: Answer) -> None:
        self.look_again()
        if self.shown is not None and self.shown.answer is answer:
            prompt, self.shown = self.shown, None
            prompt.cancel()
        for queue in (self._waiting, self._new):
            if answer in queue:
                queue.remove(answer)
