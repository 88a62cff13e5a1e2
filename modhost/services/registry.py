"""`mod.services` and `host.services`: services by name, and their stored data."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, TypeAlias

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.exposure.expose import expose
from modhost.core.exposure.foreign import ByReference, ForeignObject, TableReference
from modhost.core.ownership.names import NameTable, own_name
from modhost.core.ownership.owner import Owner, Registration, current_owner
from modhost.core.ownership.restorable import repeatable
from modhost.core.state.checking import losses
from modhost.core.state.dump import EMPTY, Dump
from modhost.core.state.value_codec import ValueCodec
from modhost.core.text import checked_name
from modhost.scripts.actions import Trigger
from modhost.scripts.handlers import ActionHandler
from modhost.scripts.memory_quota import charge
from modhost.services.service import Service, TableService

CodecFactory: TypeAlias = Callable[[Owner, Callable[..., Any]], ValueCodec]


class Services:
    """Services by name. `data_of` returns an owner's data by service, which outlives them."""

    __noun__ = "service registry"

    def __init__(
        self, data_of: Callable[[Owner], dict[str, Dump]], codec_for: CodecFactory
    ) -> None:
        self._codec_for = codec_for
        self._data_of = data_of
        self._table = NameTable[_ServiceRegistration]("service")

    @expose
    @repeatable
    def register(self, name: str, service: ByReference) -> Any:
        """Register the service under `name`, load any data stored for it, and return it."""
        if isinstance(service, TableReference):
            raise ModError("this table is another mod's, which must register the service itself.")
        if isinstance(service, ForeignObject):
            service = TableService(service)
        if not isinstance(service, Service):
            raise ModError("a service is an instance of a Service subclass, or a Lua table.")
        if own_name(checked_name(name, "a service")) in self._table.by_name:
            owner = current_owner().id
            raise ModError(f"{owner} has a service '{name}' already. Choose another name.")
        if service.action_handlers.registration is not None:
            raise ModError(
                f"that service is registered already, as '{service.action_handlers.service_name}'. "
                "Get it by that name."
            )
        _ServiceRegistration(
            self._table, name, service, self._data_of(current_owner()), self._codec_for
        )
        return service

    @expose
    def get(self, name: str) -> Any:
        """Return a service, or raise an error. `modid:name` is that mod's.

        A bare name is the caller's own, else the game's, else the only one.
        """
        return self._table.require(name, " Is its mod listed under 'depends'?").service

    @expose
    def has(self, name: str) -> bool:
        """Return whether `get` would find a service."""
        return self._table.resolve(name) is not None

    def handler_for(self, trigger: Trigger) -> ActionHandler | None:
        """Find the handler by name, as its service may have reloaded since `trigger` was made."""
        handlers = trigger.handlers
        if registered := self._table.by_name.get(handlers.full_name):
            handlers = registered.service.action_handlers
        return handlers.find(trigger.name)

    def owners(self) -> set[str]:
        """Internal: return the ids of the mods that have a service."""
        return {each.owner.id for each in self._table if each.owner.is_mod}

    def store_all(self) -> None:
        """Serialize every service into its owner's data."""
        for registered in self._table:
            registered.store()

    def load_all(self) -> None:
        """Deserialize every service from its owner's data, after the host has changed that."""
        for registered in self._table:
            registered.reload()


class _ServiceRegistration(Registration):
    """One registered service, and the loading and storing of its data."""

    def __init__(
        self,
        table: NameTable[_ServiceRegistration],
        name: str,
        service: Service,
        data: dict[str, Dump],
        codec_for: CodecFactory,
    ) -> None:
        super().__init__()
        self.service: Final = service
        self._table, self._full_name = table, own_name(name)
        self._name = name
        self._data = data
        self._codec_for = codec_for
        self._serialize, self._dumper = self._method("serialize", returns=True)
        self._deserialize, self._loader = self._method("deserialize", returns=False)
        self._is_loaded = False
        self._last_error = ""
        self._refund: Callable[[], object] = lambda: None
        self._load()
        self.hold()
        service.action_handlers.service_name = name
        service.action_handlers.full_name = self._full_name
        service.action_handlers.registration = self
        table.add(self._full_name, self)

    def release(self) -> None:
        self._table.remove(self._full_name)
        self.service.action_handlers.registration = None
        self.store()

    def store(self) -> None:
        """Store its data. If it failed to deserialize, or fails to serialize, keep the old data."""
        if not self._is_loaded:
            return
        try:
            data = self._serialize.invoke()
            dump = self._dumper.dump(data) if data is not None else EMPTY
            self._refund()
            self._refund = charge(self, owner=self.owner, size=len(dump.text))
        except (Exception, SystemExit) as error:
            self._report_once(error)
            return
        if self.owner.stopped or not self.owner.alive:
            return
        if data is None:
            self._data.pop(self._name, None)
        else:
            self._data[self._name] = dump
            what = {"value": f"the service '{self._name}': data"}
            for line in losses(dump, what, in_file=False)[:1]:
                self._report_once(ModError(line))

    def _report_once(self, error: BaseException) -> None:
        if self._last_error != str(error):
            self.owner.report(error, where=self._serialize.where, hook=self._serialize.name)
        self._last_error = str(error)

    def reload(self) -> None:
        try:
            self._load()
        except (Exception, SystemExit) as error:
            self.owner.report(error, where=self._deserialize.where, hook=self._deserialize.name)

    def _load(self) -> None:
        self._is_loaded = False
        if self._name in self._data:
            self._deserialize.invoke(self._loader.load(self._data[self._name]))
        self._is_loaded = True

    def _method(self, name: str, *, returns: bool) -> tuple[Callback, ValueCodec]:
        method = getattr(self.service, name)
        if isinstance(self.service, TableService):
            method = self.service.functions.get(name, method)
        codec = self._codec_for(self.owner, method)
        return Callback(codec.function, f"{self._name}'s {name}", returns=returns), codec
