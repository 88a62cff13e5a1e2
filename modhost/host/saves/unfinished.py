"""Finishing what is under way, so that a save or a reload never cuts an action in half."""

from collections.abc import Collection
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.scheduling.actions import FINISH_SECONDS
from modhost.core.scheduling.task import Task
from modhost.host.context import GameContext
from modhost.scripts.conversations import ConversationError

_SPLIT_HANDLER: Final = "Make the change and the wait two actions."


async def finish_actions(host: GameContext) -> None:
    """Finish the actions under way and the half-done handlers, or raise `ModError`.

    Take the snapshot before the next `await`, at which the actions that were held back begin.
    """

    def handlers() -> list[Task[Any]]:
        waits = host.scripts.half_done()
        for wait in waits:
            if wait.task is not None and wait.context.skip.refusals:
                problem = "has changed something and refuses skips"
                raise _refusal(wait.task, f"{problem}. {_SPLIT_HANDLER}")
        return [wait.task for wait in waits if wait.task is not None]

    await host.scripts.conversations.give_way()
    unfinished = await host.clock.actions.finish(handlers)
    if host.scripts.conversations.is_going:  # An action that was being finished has begun one.
        raise ConversationError
    if unfinished is None:
        return
    waits = "waits for something other than game time"
    if unfinished.is_too_long:
        waits = f"waits for more than {FINISH_SECONDS} seconds"
    if not unfinished.action.action_depth:
        problem = f"has changed something and {waits}. {_SPLIT_HANDLER}"
        raise _refusal(unfinished.action, problem)
    cure = "Save when it is over, or move the wait to a task of its own"
    if unfinished.culprit.owner.is_mod:
        cure += ", with mod.spawn"
    elif not unfinished.is_too_long:
        cure += ". An action that saves must start the save as a task, and not await it"
    raise _refusal(unfinished.culprit, f"holds up an action: it {waits}. {cure}.")


async def finish_before_restart(host: GameContext, ids: Collection[str]) -> None:
    """Finish what is under way if these mods take part in it. What cannot be finished is left."""

    def handlers() -> list[Task[Any]]:
        waits = host.scripts.half_done()
        return [wait.task for wait in waits if wait.task and not wait.context.skip.refusals]

    if any(task.owner.id in ids for task in host.clock.actions.involved(handlers())):
        await host.clock.actions.finish(handlers)


def _refusal(task: Task[Any], problem: str) -> ModError:
    callback = task.callback
    return ModError(
        f"the game cannot be saved now, because {callback.name if callback else 'a task'} "
        + problem,
        mod=task.owner.id if task.owner.is_mod else "",
        where=callback.where if callback else task.where,
    )
