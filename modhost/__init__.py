"""A modding host for Python games. These are the kernel's public names."""

from modhost.core.callbacks import Callback, CallbackList
from modhost.core.clock import Clock
from modhost.core.errors import HookError, LimitError, ModError
from modhost.core.expose import Exposed, expose
from modhost.core.faults import Fault
from modhost.core.files import Resource, ResourcePath, resource
from modhost.core.foreign import Behaviour
from modhost.core.future import Future
from modhost.core.limits import Limits
from modhost.core.live import LiveCollection
from modhost.core.owner import GAME, Owner, Registration, acting_as, current_owner
from modhost.core.task import Task
from modhost.core.text import did_you_mean, printable
from modhost.hooks.batch import Batch
from modhost.hooks.controller import HookController
from modhost.hooks.hookable import Hookable
from modhost.hooks.specs import hookimpl, hookspec
from modhost.host.context import GameContext
from modhost.host.host import STEP, Host
from modhost.host.mod import Mod
from modhost.host.records import ModRecord
from modhost.host.survey import Survey, survey
from modhost.host.sync import SyncHost

__all__ = [
    "GAME",
    "STEP",
    "Batch",
    "Behaviour",
    "Callback",
    "CallbackList",
    "Clock",
    "Exposed",
    "Fault",
    "Future",
    "GameContext",
    "HookController",
    "HookError",
    "Hookable",
    "Host",
    "LimitError",
    "Limits",
    "LiveCollection",
    "Mod",
    "ModError",
    "ModRecord",
    "Owner",
    "Registration",
    "Resource",
    "ResourcePath",
    "Survey",
    "SyncHost",
    "Task",
    "acting_as",
    "current_owner",
    "did_you_mean",
    "expose",
    "hookimpl",
    "hookspec",
    "printable",
    "resource",
    "survey",
]
