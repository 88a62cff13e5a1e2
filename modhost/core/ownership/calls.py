"""The record of the call that made a registration, and of the scope in which it was made.

That one record names a loss, and brings a registration back on undo. A call with an id, such as a
timer's or a keep's, is also made again from a save.
"""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from typing import TYPE_CHECKING, Any, Final, Literal, NamedTuple, Self

from modhost.core.exposure.expose import noun_of
from modhost.core.exposure.functions import code_of
from modhost.core.ownership.running import this_thread

if TYPE_CHECKING:
    from modhost.core.ownership.owner import Owner, Registration

next_serial: Final = itertools.count().__next__


def weakly(target: Any, on_drop: Callable[[Any], object] | None = None) -> Callable[[], Any]:
    """Return a function that returns `target`, and keeps it alive only if it has to."""
    try:
        return weakref.ref(target, on_drop)
    except TypeError:
        return lambda: target


def is_gone(target: object) -> bool:
    return target is None or (hasattr(type(target), "disposed") and bool(target.disposed))  # type: ignore[attr-defined]


def is_literal(value: object) -> bool:
    return type(value) in (str, int, float, bool) or isinstance(value, PathLike)


class Scope:
    """Where calls are made: in one mod's start-up, in one `keep`, or in play.

    An export runs in its caller's scope, so a scope may have the calls of several mods.
    """

    def __init__(
        self,
        kind: Literal["start-up", "keep", "play"],
        owner: Owner,
        parent: Scope | None = None,
        *,
        is_part: bool = False,
    ) -> None:
        self.kind: Final = kind
        self.owner: Final = owner
        self.parent: Final = parent
        self.root: Final[Scope] = parent.root if parent and is_part else self
        """The scope that a restart runs again, to make these calls."""
        self.is_transient: bool = parent is not None and parent.is_transient
        self.born: int | None = parent.born if parent and is_part else None
        self.is_running = self.is_over = False
        self.keep: Call | None = None
        """The call of `keep` that it belongs to."""
        self.members: Final[weakref.WeakValueDictionary[int, Call]] = weakref.WeakValueDictionary()
        """A keep's calls, and those that libraries have made in it."""
        self.ended: Final[dict[Call, None]] = {}
        """The early calls that have ended. A mod's start-up has those for other mods' too."""

    def __iter__(self) -> Iterator[Scope]:
        """Yield itself and the scopes around it."""
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.parent

    def take_back(self) -> None:
        self.is_over = True
        for call in reversed(list(self.members.values())):
            call.is_early = False
            call.cancel()


class Call:
    """One call by which a mod registered something."""

    __slots__ = (
        "__weakref__",
        "args",
        "born",
        "depth",
        "function",
        "handle",
        "id",
        "is_early",
        "is_quiet",
        "keywords",
        "method",
        "name",
        "owner",
        "parent",
        "parts",
        "reusable",
        "scope",
        "serial",
        "target",
        "where",
    )

    def __init__(
        self,
        owner: Owner,
        name: str,
        method: Callable[..., Any] | None,
        target: Any,
        args: tuple[Any, ...] = (),
        keywords: dict[str, Any] | None = None,
    ) -> None:
        running, calls = this_thread.running, owner.calls
        scope, parent = calls.scope, running.call
        if scope is calls.play and getattr(cause := running.cause, "is_rerun", False):
            scope, parent = calls.current_scope, parent or cause.call  # type: ignore[union-attr]
        self.owner: Final = owner
        self.name: Final = name
        self.method = method
        """Called with the target and the arguments. Without one, the call cannot be repeated."""
        self.target = weakly(target)
        self.args, self.keywords = args, keywords or {}
        self.scope = scope
        self.is_early = scope.is_running
        """Whether its scope made it at once, and so makes it again."""
        self.is_quiet = scope.is_transient
        """Whether losing it is fine."""
        is_own_start = self.is_early and scope is calls.startup
        self.where = "" if is_own_start else owner.faults.calling_line()
        """Its `file:line`, unless no restart could lose it."""
        self.parent: Final = parent
        """The call that ran the mod's code which made this one, as a hook's `awake` is run."""
        self.serial = next_serial()
        self.born = self.serial if scope.born is None or not self.is_early else scope.born
        """Its age, which it keeps when it is repeated. A keep's calls are as old as the keep."""
        self.id = 0
        """Its number in saves, or 0 if it is not saved."""
        self.function: Any = None
        """The first function that it registered or, once it has ended, only the code of that."""
        self.parts: list[Registration] = []
        self.handle: Registration | None = None
        """The part that it lasts as long as."""
        self.reusable: Registration | None = None
        self.depth = 0

    @property
    def order(self) -> int:
        """A number that sorts calls as they were first made."""
        return self.born << 64 | self.serial

    @property
    def is_live(self) -> bool:
        return self.handle is not None and self.handle.active

    def make(self, target: Any) -> Any:
        """Call the method, with what it registers as the parts, and return its result."""
        assert self.method is not None
        running = this_thread.running
        outer, running.call, self.depth = running.call, self, running.depth
        try:
            result = self.method(target, *self.args, **self.keywords)
        finally:
            running.call = outer
        if parts := self.parts:
            self.begin(result if id(result) in map(id, parts) else parts[-1])
        return result

    def repeat(self, target: Any) -> None:
        """Make it again, in its own scope. The handle that the mod holds goes on working."""
        old = self.reusable = self.handle
        self.parts, self.handle, self.function = [], None, None
        try:
            with self.owner.calls.inside(self.scope):
                self.make(target)
        finally:
            self.reusable = None
            if old is not None and self.handle is not old:
                old.active, old.successor = False, self.handle
                self.handle = self.handle or old

    def begin(self, handle: Registration) -> None:
        self.handle, scope = handle, self.scope
        if handle.active:
            self.owner.calls.note_change(self)
            if scope.parent or scope.kind == "keep" or scope.owner is not self.owner:
                for each in scope:
                    if each.kind != "play" or each.owner is not self.owner:
                        each.members[self.serial] = self

    def cancel(self) -> None:
        for part in reversed(self.parts):
            try:
                part.cancel()
            except Exception as error:
                self.owner.report(error, hook="unload")

    def take_over(self, old: Call) -> None:
        """Take the place of another call in saves, and for whoever holds its handle."""
        if old.id:
            self.id, old.id = old.id, 0
        self.owner.calls.note_change(self)
        old.is_early, old.method, handle = False, None, old.handle
        old.cancel()
        if handle is not None:
            handle.successor = self.handle


def open_call(owner: Owner) -> Call | None:
    """Return the owner's call that the host is carrying out, unless that has run a mod's code."""
    running = this_thread.running
    call = running.call
    return call if call and call.depth == running.depth and call.owner is owner else None


class CallPart:
    """The base of `Registration` that links it to its call, for saves and undo."""

    __slots__ = ("call", "serial", "successor")

    def __new__(cls, *args: Any, **keywords: Any) -> Self:
        # A call that is repeated sets up the object that it returned before, which mods hold.
        if (call := this_thread.running.call) is not None and type(call.reusable) is cls:
            reused, call.reusable = call.reusable, None
            return reused
        return object.__new__(cls)

    def __init__(self, owner: Owner) -> None:
        self.serial: Final = next_serial()
        """Internal: its number, which no other has."""
        self.call = open_call(owner)
        """Internal: the call that made it."""
        self.successor: Registration | None = None
        """Internal: what has taken its place, and is cancelled with it."""

    @property
    def born(self) -> int:
        """Internal: its age, which undo keeps."""
        return self.call.born if self.call else self.serial

    @property
    def order(self) -> int:
        """Internal: a number that sorts registrations as they were first made."""
        return self.call.order if self.call else self.serial << 64

    def mark_transient(self, is_transient: bool = True) -> None:
        """Say that a restart loses nothing with it, as when it has done its work."""
        if self.call is not None:
            self.call.is_quiet = is_transient or self.call.scope.is_transient

    def amend(self, *args: Any, **keywords: Any) -> None:
        """Give the arguments with which its method would make it as it is now, for undo."""
        if self.call is not None and self.call.handle is self:
            self.call.args, self.call.keywords = args, keywords


class Ended(NamedTuple):
    """A call that has ended, and what it takes to repeat it."""

    call: Call
    target: Any
    args: tuple[Any, ...]
    keywords: dict[str, Any]
    function: Any


class Checkpoint:
    """A point in one mod's calls and tasks, which undo can return to."""

    def __init__(self, tasks: weakref.WeakSet[Any]) -> None:
        self.serial: Final = next_serial()
        self.tasks: Final = tasks
        self.ended: Final[list[Ended]] = []
        """The older calls that ended before the next checkpoint."""
        self.next: Checkpoint | None = None
        """Kept alive by this one, since returning here needs what ended later too."""


class Calls:
    """One owner's scopes, the numbers of its saved calls, and its checkpoints."""

    def __init__(self, owner: Owner) -> None:
        self.play: Final = Scope("play", owner)
        self.startup: Final = Scope("start-up", owner)
        self.scope = self.play
        self.started = -1
        """The serial at which start-up was over. No undo takes back what came before."""
        self.by_id: Final[weakref.WeakValueDictionary[int, Call]] = weakref.WeakValueDictionary()
        self.last_id = 0
        self.revision = 0
        """Differs whenever what a save would hold of the calls does."""
        self.checkpoints: list[weakref.ref[Checkpoint]] = []
        self.log: list[Call] | None = None
        """During an undo, the calls that begin or end."""

    @property
    def starter(self) -> Owner | None:
        """The mod whose start-up is running: this one, or one that has called its export."""
        root = self.scope.root
        return root.owner if root.is_running and root.kind == "start-up" else None

    @property
    def has_started(self) -> bool:
        return self.started >= 0

    @property
    def current_scope(self) -> Scope:
        """The scope of a call that is made now. That of `mod.each` lasts for the later members."""
        cause: Any = this_thread.running.cause
        if self.scope is self.play and getattr(cause, "is_rerun", False):
            return cause.call.scope if cause.call else cause.owner.calls.startup  # type: ignore[no-any-return]
        return self.scope

    @contextmanager
    def inside(self, scope: Scope) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = outer

    def add(self, part: Registration) -> None:
        """Make a registration that is now held a part of its call."""
        if part.call is not None:
            part.call.parts.append(part)
        elif (owner := part.owner).is_mod:  # It is not `repeatable`, so a loss can only be named.
            part.call = Call(owner, f"the {noun_of(type(part))}", None, owner)
            part.call.parts.append(part)
            part.call.begin(part)

    def all_live(self) -> list[Call]:
        """Return the calls that made the owner's active registrations."""
        return [e.call for e in self.play.owner.registrations if e.call and e.call.handle is e]

    def live(self, id: object) -> Call | None:
        call = self.by_id.get(id) if isinstance(id, int) else None
        return call if call and call.id == id and call.is_live else None

    def give_id(self, call: Call) -> None:
        if not (call.id or call.is_quiet):
            self.last_id = call.id = self.last_id + 1

    def note_change(self, call: Call) -> None:
        if call.id:
            self.by_id[call.id] = call
            self.revision += 1
        if (root := call.scope.root).keep is not None:
            root.owner.calls.revision += 1
        if self.log is not None:
            self.log.append(call)

    def note_end(self, call: Call) -> None:
        """Keep what undo needs of a call that ends, and let go of the mod's values."""
        self.note_change(call)
        newest = self.checkpoints[-1]() if self.checkpoints and self.log is None else None
        if newest is not None and call.method and call.born < max(newest.serial, self.started):
            newest.ended.append(Ended(call, call.target(), call.args, call.keywords, call.function))
        else:
            call.parts, call.handle = [], None  # They refer to it, and are then freed at once.
        root, is_stopping = call.scope.root, call.owner.is_stopping
        if call.is_early and not (root.is_running or is_stopping):
            (root if root.keep else self.startup).ended[call] = None
            call.function = code_of(call.function)
            call.args = tuple(filter(is_literal, call.args))
            call.keywords = {k: v for k, v in call.keywords.items() if is_literal(v)}
        else:
            call.function, call.args, call.keywords = None, (), {}

    def checkpoint(self, tasks: weakref.WeakSet[Any]) -> Checkpoint:
        """Return a checkpoint. While it is kept, so is what it takes to return to it."""
        new, kept = Checkpoint(tasks), self.kept_checkpoints()
        if kept:
            kept[-1].next = new
        self.checkpoints = [weakref.ref(each) for each in (*kept, new)]
        return new

    def kept_checkpoints(self) -> list[Checkpoint]:
        return [each for find in self.checkpoints if (each := find()) is not None]

    def forget(self) -> None:
        """Let go of what undo and saves would need, since the mod is unloading."""
        for checkpoint in self.kept_checkpoints():
            checkpoint.ended.clear()
        self.checkpoints = []
        self.startup.ended.clear()
