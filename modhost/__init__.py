"""A modding host for Python games. These are the kernel's public names."""

from modhost.core.callbacks import Callback, CallbackList, forgiving
from modhost.core.clock import Clock
from modhost.core.disk import user_folder
from modhost.core.errors import HookError, LimitError, ModError
from modhost.core.expose import Exposed, expose
from modhost.core.faults import Fault
from modhost.core.files import Resource, ResourcePath, resource
from modhost.core.foreign import Behaviour, ForeignObject
from modhost.core.future import Future
from modhost.core.introspection import signature_of
from modhost.core.limits import Limits
from modhost.core.live import LiveCollection
from modhost.core.owner import GAME, Owner, Registration, acting_as, current_owner
from modhost.core.task import Task
from modhost.core.text import did_you_mean, printable
from modhost.events.bus import Events
from modhost.events.chain import EventChain
from modhost.events.event import Event, PlainEvent
from modhost.events.queues import EventQueue, EventReader, EventWriter
from modhost.events.signals import Delegate, EventTarget, Signal
from modhost.events.subsystem import Subsystem, custom_event, listener, scheduled
from modhost.hooks.batch import Batch
from modhost.hooks.controller import HookController
from modhost.hooks.hookable import Hookable
from modhost.hooks.specs import hookimpl, hookspec
from modhost.host.context import GameContext
from modhost.host.host import STEP, Host
from modhost.host.mod import Mod
from modhost.host.records import ModRecord
from modhost.host.replays.bisect import Trial, Verdict, bisect
from modhost.host.replays.replay import Mismatch, Replay, ReplayHooks, ReplayStep
from modhost.host.survey import Survey, survey
from modhost.host.sync import SyncHost
from modhost.services import actions
from modhost.services.actions import all as all  # Not in __all__, where it would hide the builtin.
from modhost.services.actions import any as any
from modhost.services.actions import fork, jump, label, menu, say, wait, when
from modhost.services.context import ActionContext
from modhost.services.run import ScriptRun
from modhost.services.scripts import Script, Scripts
from modhost.services.service import Service
from modhost.services.waits import Line

__all__ = [
    "GAME",
    "STEP",
    "ActionContext",
    "Batch",
    "Behaviour",
    "Callback",
    "CallbackList",
    "Clock",
    "Delegate",
    "Event",
    "EventChain",
    "EventQueue",
    "EventReader",
    "EventTarget",
    "EventWriter",
    "Events",
    "Exposed",
    "Fault",
    "ForeignObject",
    "Future",
    "GameContext",
    "HookController",
    "HookError",
    "Hookable",
    "Host",
    "LimitError",
    "Limits",
    "Line",
    "LiveCollection",
    "Mismatch",
    "Mod",
    "ModError",
    "ModRecord",
    "Owner",
    "PlainEvent",
    "Registration",
    "Replay",
    "ReplayHooks",
    "ReplayStep",
    "Resource",
    "ResourcePath",
    "Script",
    "ScriptRun",
    "Scripts",
    "Service",
    "Signal",
    "Subsystem",
    "Survey",
    "SyncHost",
    "Task",
    "Trial",
    "Verdict",
    "acting_as",
    "actions",
    "bisect",
    "current_owner",
    "custom_event",
    "did_you_mean",
    "expose",
    "forgiving",
    "fork",
    "hookimpl",
    "hookspec",
    "jump",
    "label",
    "listener",
    "menu",
    "printable",
    "resource",
    "say",
    "scheduled",
    "signature_of",
    "survey",
    "user_folder",
    "wait",
    "when",
]
