"""The console's `watch`, which logs who changes a field. It costs nothing while unused."""

import contextlib
from collections.abc import Callable
from types import FrameType
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.exposure.expose import Field, exposed_members, noun_of
from modhost.core.ownership.owner import current_owner
from modhost.core.ownership.running import Caller, this_thread
from modhost.core.text import did_you_mean, it_has, shorten, with_article
from modhost.host.state import HostState

_IN_FUNCTION: Final = "in the function at"
_watches: Final[dict[type, list["Watch"]]] = {}
_own_setattr: Final[dict[type, Any]] = {}


class Watch:
    """Some fields of one object.

    An assignment is seen as it happens. Any other change, as by a method or a modifier, is seen
    when the code that made it hands over to other code.
    """

    def __init__(self, target: object, names: dict[str, str], log: Callable[[str], None]) -> None:
        """`names` has the path that is shown for each field."""
        self.target: Final = target
        self._names, self._log = names, log
        self._is_looking = False
        self._values = self._read()
        self._running = this_thread.running
        _observe(type(target), self)
        self._running.add_listener(self)

    def stop(self) -> None:
        self._running.remove_listener(self)
        _stop_observing(type(self.target), self)

    def look(self, when: str, assigned: str = "") -> None:
        """Log the field that has been assigned, and those that differ from the last look.

        They changed "at" or "at or before" the running line, or "in the function at" its own.
        """
        if self._is_looking:  # Reading a property, or logging, runs other code.
            return
        self._is_looking = True
        try:
            old, self._values = self._values, self._read()
            for name, new in self._values.items():
                if name == assigned or new != old[name]:
                    who = _culprit(self._running.caller, when)
                    change = f"{shorten(old[name], 200)} -> {shorten(new, 200)}"
                    self._log(f"{self._names[name]}: {change}, by {who}")
        finally:
            self._is_looking = False

    def entered(self, caller: Caller | None, frame: FrameType) -> None:
        self.look("at or before")

    def returned(self, caller: Caller | None, frame: FrameType) -> None:
        self.look(_IN_FUNCTION)

    def _read(self) -> dict[str, str]:
        return {name: _shown(self.target, name) for name in self._names}


class WatchCommands:
    """The commands `watch` and `unwatch`, and the watches that they have set."""

    def __init__(self, host: HostState) -> None:
        self._host = host
        self._watches: dict[str, Watch] = {}
        host.on_release.callback(self.unwatch)
        for command in (self.watch, self.unwatch):
            host.commands.add(command.__name__, command, fallback=True).is_gameplay = False

    def watch(self, path: str) -> str:
        """log who changes a field, such as hero.hp, or any field of an object"""
        holder, value, name = None, self._host.game, ""
        for name in path.split("."):
            holder, value = value, _step(value, name)
        if fields := _fields(value):
            holder, names = value, {each: f"{path}.{each}" for each in fields}
        elif name in _fields(holder):
            names = {name: path}
        else:
            raise ModError(f"{path} is no field of a game object. Watch the field that holds it.")
        if path not in self._watches:
            self._watches[path] = Watch(holder, names, self._log)
        return f"watching {path}, until unwatch"

    def unwatch(self, path: str = "") -> str:
        """end one watch, or all"""
        if path and path not in self._watches:
            raise ModError(
                f"{shorten(path, 100)} is not watched.{did_you_mean(path, self._watches)}"
            )
        for each in (ended := [path] if path else [*self._watches]):
            self._watches.pop(each).stop()
        return f"no longer watching {', '.join(ended)}" if ended else "nothing is watched"

    def _log(self, text: str) -> None:
        self._host.fault_log.log("watch", text)


def _fields(value: object) -> list[str]:
    return [name for name, each in exposed_members(type(value)).items() if isinstance(each, Field)]


def _step(value: Any, name: str) -> Any:
    """Return an exposed field, or an item of a collection. Items count from 1, as in Lua."""
    if name in (fields := _fields(value)):
        return getattr(value, name)
    is_open = isinstance(value, dict | list | tuple) or "__iter__" in exposed_members(type(value))
    with contextlib.suppress(LookupError, TypeError):
        if is_open and name.isdecimal() and not isinstance(value, dict):
            return dict(enumerate(value, 1))[int(name)]
        if is_open:
            return value[name]
    subject = "nil" if value is None else with_article(noun_of(type(value)))
    hint = did_you_mean(name, fields) or (it_has(fields) if fields else "")
    raise ModError(f"{subject} has no field '{shorten(name, 100)}'.{hint}")


def _shown(target: object, name: str) -> str:
    try:
        value = getattr(target, name)
    except Exception:  # As for an object that the game has disposed.
        return "(unreadable)"
    is_plain = isinstance(value, int | float | str | list | tuple | dict) or not _fields(value)
    return repr(value) if is_plain else with_article(noun_of(type(value)))


def _culprit(caller: Caller | None, when: str) -> str:
    owner = current_owner()
    if not owner.is_mod:
        cause = this_thread.running.cause
        return (
            f"the game, for {cause.owner.id} at {cause.where}"
            if cause and cause.owner.is_mod
            else "the game"
        )
    cause = caller.cause if caller else None
    where = owner.faults.calling_line() if when != _IN_FUNCTION else ""
    return f"{owner.id} {when} {where or (cause.where if cause else owner.faults.entry)}"


def _observe(cls: type, watch: Watch) -> None:
    if cls not in _watches:
        inherited = cls.__setattr__

        def assign(target: Any, name: str, value: Any) -> None:
            inherited(target, name, value)  # type: ignore[call-arg]
            for each in _watches.get(cls, ()):
                if each.target is target:
                    each.look("at", name)

        _own_setattr[cls], _watches[cls] = vars(cls).get("__setattr__"), []
        with contextlib.suppress(TypeError):  # It is written in C.
            type.__setattr__(cls, "__setattr__", assign)
    _watches[cls] = [*_watches[cls], watch]


def _stop_observing(cls: type, watch: Watch) -> None:
    _watches[cls] = [each for each in _watches[cls] if each is not watch]
    if not _watches[cls]:
        del _watches[cls]
        with contextlib.suppress(TypeError):
            type.__delattr__(cls, "__setattr__")
            if (own := _own_setattr[cls]) is not None:
                type.__setattr__(cls, "__setattr__", own)
        del _own_setattr[cls]
