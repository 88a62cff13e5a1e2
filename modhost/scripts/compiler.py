"""Compiling a script's actions to a flat list, so that a position in it is an index."""

import functools
import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Final

from modhost.core.errors import ModError
from modhost.core.exposure.functions import is_function
from modhost.core.limits import FixedLimit
from modhost.core.text import did_you_mean
from modhost.scripts import actions
from modhost.scripts.actions import Action, Actions
from modhost.scripts.handlers import handlers_for
from modhost.scripts.memory_quota import charge

SCRIPT_ACTIONS: Final = FixedLimit(100_000, "actions in a script", "Split it.")
SCRIPT_PARTS: Final = FixedLimit(400_000, "lists and actions in a script", "Split it.")
SCRIPT_DEPTH: Final = FixedLimit(64, "levels of nesting in a script", "Use labels and jumps.")
_INSTRUCTION_BYTES: Final = 250
_FUNCTION: Final = "a script's function"
FARTHEST_LANDMARK: Final = 16


@dataclass
class Instruction:
    """One action of a compiled script, and where the script can go from it."""

    action: Action | None
    """None means: go to `after` or, if that is None too, end the branch."""
    branch: int
    """The index at which its parallel branch starts, or 0 on the main line."""
    targets: list[int] = field(default_factory=list)
    """Where each choice, side or branch starts, or where a jump goes."""
    after: int | None = None

    @property
    def is_fork(self) -> bool:
        return isinstance(self.action, actions.Parallel) and self.action.until == "fork"

    @property
    def is_join(self) -> bool:
        """Whether it is an `all` or an `any`, which waits for its branches."""
        return isinstance(self.action, actions.Parallel) and not self.is_fork


class ScriptCode:
    """A compiled script: its instructions and labels."""

    def __init__(self, script: Actions) -> None:
        self.instructions: Final[list[Instruction]] = []
        self.labels: Final[dict[str, int]] = {}
        self._parts = 0
        self._add_branch(script, 0)
        charge(self, size=_INSTRUCTION_BYTES * len(self.instructions))
        for instruction in self.instructions:
            if isinstance(instruction.action, actions.Jump):
                instruction.targets = [self._target(instruction.action.label, instruction.branch)]
        fingerprint, bare = functools.cache(_fingerprint), functools.cache(_bare)
        outline = [
            (fingerprint(each.action), each.targets, each.after) for each in self.instructions
        ]
        self.digest: Final = _hash(outline)
        """A hash that shows whether a saved position still means the same."""
        self._kinds: Final = [_kind(each.action) for each in self.instructions]
        self.shape: Final = _hash([self._kinds, [links for _, *links in outline]])
        """A hash that an edit of only texts and numbers leaves as it is."""
        counts = Counter(text for text, _, _ in outline)
        self._unique: Final = {
            index: text
            for index, (text, _, _) in enumerate(outline)
            if counts[text] == 1 and not self.instructions[index].branch
        }
        for instruction in self.instructions:
            instruction.action = bare(instruction.action)

    def landmarks(self, at: int) -> dict[str, int]:
        """Return hashes that find an index of the main line after an edit, and their distances.

        One is of its own action, and one of the nearest before it, if no other action is alike.
        """
        earlier = (steps for steps in range(1, FARTHEST_LANDMARK) if at - steps in self._unique)
        distances = [0] * (at in self._unique) + list(islice(earlier, 1))
        return {self._landmark(at - steps, steps): steps for steps in distances}

    def find_landmark(self, landmark: str, steps: int) -> int | None:
        found = (i + steps for i in self._unique if self._landmark(i, steps) == landmark)
        return next((at for at in found if at < len(self.instructions)), None)

    def _landmark(self, index: int, steps: int) -> str:
        return _hash([self._unique[index], self._kinds[index : index + steps + 1]])

    def _add_branch(self, script: Actions, depth: int) -> int:
        start = len(self.instructions)
        self._add(script, start, depth)
        self._emit(None, start)
        return start

    def _add(self, script: Actions, branch: int, depth: int) -> None:
        SCRIPT_DEPTH.check(depth)
        self._parts += 1  # Empty lists add no instruction, and can be repeated without limit.
        SCRIPT_PARTS.check(self._parts)
        if isinstance(script, actions.TriggerList):
            script = script.triggers
        elif is_function(script):
            script = actions.Trigger(handlers_for(script, _FUNCTION), _FUNCTION, ())
        if isinstance(script, Action):
            self._add_action(script, branch, depth + 1)
        elif isinstance(script, Sequence) and not isinstance(script, str | bytes):
            for each in script:
                self._add(each, branch, depth + 1)
        elif script != {}:
            raise ModError(
                f"a script cannot hold a {type(script).__name__}. It holds functions, a "
                "service's triggers, and say, menu, wait, when, label, jump, all, any and fork. "
                "Import those from modhost, or in Lua take them from mod.actions."
            )

    def _add_action(self, action: Action, branch: int, depth: int) -> None:
        instruction = self._emit(action, branch)
        if isinstance(action, actions.Label):
            if action.name in self.labels:
                raise ModError(f"the script has the label '{action.name}' twice. Rename one.")
            self.labels[action.name] = len(self.instructions) - 1
        elif isinstance(action, actions.Parallel):
            instruction.targets = [self._add_branch(each, depth) for each in action.branches]
        elif isinstance(action, actions.Menu | actions.When):
            exits = []
            for side in _sides(action):
                instruction.targets.append(len(self.instructions))
                self._add(side, branch, depth)
                exits.append(self._emit(None, branch))
            for each in exits:
                each.after = len(self.instructions)
        instruction.after = len(self.instructions)

    def _emit(self, action: Action | None, branch: int) -> Instruction:
        self.instructions.append(Instruction(action, branch))
        SCRIPT_ACTIONS.check(len(self.instructions))
        return self.instructions[-1]

    def _target(self, label: str, branch: int) -> int:
        if label not in self.labels:
            raise ModError(f"the script has no label '{label}'.{did_you_mean(label, self.labels)}")
        if self.instructions[self.labels[label]].branch not in (0, branch):
            raise ModError(f"the label '{label}' is inside another parallel branch. Move it out.")
        return self.labels[label]


def _sides(action: actions.Menu | actions.When) -> list[Actions]:
    if isinstance(action, actions.When):
        return [action.then, action.otherwise]
    return [side for _, side in action.choices]


def _bare(action: Action | None) -> Action | None:
    """Return it without nested actions, whose triggers could keep an unloaded service alive."""
    match action:
        case actions.When():
            return replace(action, then=(), otherwise=())
        case actions.Menu():
            return replace(action, choices=tuple((text, ()) for text, _ in action.choices))
        case actions.Parallel():
            return replace(action, branches=())
    return action


def _fingerprint(action: Action | None) -> str:
    """Return a hash of an action's class, and of the texts and numbers that identify it."""
    values = [] if action is None else list(vars(action).values())
    if isinstance(action, actions.Trigger):
        values += action.args
    elif isinstance(action, actions.Menu):
        values += [text for text, _ in action.choices]
    plain = [each for each in values if isinstance(each, str | int | float)]
    return _hash([type(action).__name__, *plain])


def _kind(action: Action | None) -> tuple[str, str]:
    return type(action).__name__, getattr(action, "name", "")


def _hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
