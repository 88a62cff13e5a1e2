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

__all__ = [
    "GAME",
    "Batch",
    "Behaviour",
    "Callback",
    "CallbackList",
    "Clock",
    "Exposed",
    "Fault",
    "Future",
    "HookController",
    "HookError",
    "Hookable",
    "LimitError",
    "Limits",
    "LiveCollection",
    "ModError",
    "Owner",
    "Registration",
    "Resource",
    "ResourcePath",
    "Task",
    "acting_as",
    "current_owner",
    "did_you_mean",
    "expose",
    "hookimpl",
    "hookspec",
    "printable",
    "resource",
]
