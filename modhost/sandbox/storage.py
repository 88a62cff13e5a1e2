"""A copy of a sandboxed mod's storage that passes each change on, as a test or a game expects.

The guest numbers each container as it dumps it, and keeps it for as long as the copy lasts. A
change goes back as a dump too, so it carries whatever storage can hold.
"""

import functools
import json
from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any, NamedTuple

from modhost.core.errors import ModError
from modhost.core.state.checking import losses
from modhost.core.state.dump import TAG, Dump, Node
from modhost.core.state.dumper import Dumper, Unregistered
from modhost.core.state.loader import Loader
from modhost.core.state.referents import Referents
from modhost.exports.remote import CHANGING_METHODS
from modhost.sandbox.references import GuestObject
from modhost.sandbox.state import GuestState, refusing_malformed


class StorageLink:
    """Makes the copies of one mod's storage, and passes their changes on."""

    def __init__(self, state: GuestState, new_referents: Callable[[], Referents]) -> None:
        self._state, self._new_referents = state, new_referents

    def read(self) -> dict[Any, Any]:
        if not isinstance(storage := self._copy("lend_storage"), dict):
            raise ModError("its storage is not a dict.")
        return storage

    def change(self, container: "_Linked", name: str, args: Any, keywords: Any) -> Any:
        """Call a method of the mod's own container. Return linked copies of the arguments."""
        vm, dumper = self._state.vm, _ChangeDumper(self._new_referents(), self._state)
        dumper.add("value", (container, name, args, keywords))
        dump = Dump.of(dumper.roots(), dumper.referents.references())
        if losses(dump, {"value": "it"}, in_file=False):
            raise ModError("only what can be stored can be passed to a sandboxed mod's storage.")
        with self._state.using(dumper.referents):
            vm.work("load_value", text=dump.text.decode())
        vm.ask(None, "change_lent")
        return self._copy("lend_value")

    def _copy(self, operation: str) -> Any:
        vm, referents = self._state.vm, self._new_referents()
        if vm.references.dropped:
            vm.sweep()  # So that earlier copies take none of the mod's memory.
        with self._state.using(referents):
            text = vm.work(operation)
        lent = vm.try_work(GuestObject, "take_lent")
        with refusing_malformed():
            loader = _LinkingLoader(Dump.of(json.loads(text), referents.references()), referents)
            value = loader.load(loader.roots["value"])
        for number, each in loader.shared_values().items():
            if isinstance(each, _Linked):
                vars(each)["__origin__"] = _Origin(self, lent, number)
        return value


class _Origin(NamedTuple):
    """Where the guest keeps the container that one in a copy stands for."""

    link: StorageLink
    lent: GuestObject
    number: int


class _Linked:
    """A container in a copy. A copy of it in turn is plain."""

    __origin__: _Origin | None = None

    def __reduce_ex__(self: Any, protocol: object) -> Any:
        cls = type(self).__bases__[1]
        if cls is deque:
            return cls, (list(self), self.maxlen)
        factory = [self.default_factory] if cls is defaultdict else []
        state = {"class_name": self.class_name} if cls is StoredInstance else None
        return cls, (*factory, dict(self) if isinstance(self, dict) else list(self)), state


class StoredInstance(Unregistered):
    """The fields of an instance, as attributes. Its class stays in the guest."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"this copy of a sandboxed mod's object has no field {name!r}")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def _passing_on(name: str, change: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: _Linked, /, *args: Any, **keywords: Any) -> Any:
        if origin := self.__origin__:
            args, keywords = origin.link.change(self, name, args, keywords)
        try:
            vars(self)["__origin__"] = None  # One method may be written in terms of another.
            return change(self, *args, **keywords)
        finally:
            vars(self)["__origin__"] = origin

    return method


@functools.cache
def _linked_class(cls: Any) -> Any:
    names = (name for name in CHANGING_METHODS if hasattr(cls, name))
    members: dict[str, Any] = {name: _passing_on(name, getattr(cls, name)) for name in names}
    if cls is defaultdict:
        members["__missing__"] = lambda self, key: self.setdefault(key, self.default_factory())
    if cls is set:
        members["__repr__"] = lambda self: repr(set(self))
    return type(cls.__name__, (_Linked, cls), members)


class _LinkingLoader(Loader):
    """Loads containers that can pass their changes on."""

    def empty(self, node: Node, old: Any) -> Any:
        if (plain := super().empty(node, None)) is None:
            return None
        cls: Any = type(plain)
        if cls is Unregistered:
            vars(linked := _linked_class(StoredInstance)()).update(vars(plain))
            return linked
        if cls is defaultdict:
            return _linked_class(cls)(plain.default_factory)
        return _linked_class(cls)(maxlen=plain.maxlen) if cls is deque else _linked_class(cls)()


class _ChangeDumper(Dumper):
    """Dumps a container of one of the mod's copies as the container that it stands for."""

    def __init__(self, referents: Referents, state: GuestState) -> None:
        super().__init__(referents)
        self._vm = state.vm

    def leaf(self, value: Any) -> Node:
        origin = value.__origin__ if isinstance(value, _Linked) else None
        if origin is None or origin.lent.vm is not self._vm:
            return super().leaf(value)
        return {TAG: "lent", "holder": origin.lent.number, "number": origin.number}
