"""A modding host for Python games. These are the kernel's public names."""

import typing

from modhost.content.assets import Assets
from modhost.content.fields import Values
from modhost.content.numbering import Numbering
from modhost.content.provenance import why
from modhost.content.registry import ContentLimits, Registry
from modhost.content.translations.translations import Translations
from modhost.core.dispatch.callbacks import Callback, CallbackList, optional_argument
from modhost.core.dispatch.keyed import KeyedCallbacks
from modhost.core.dispatch.live_collection import LiveCollection
from modhost.core.errors import HookError, LimitError, ModError
from modhost.core.exposure.expose import Exposed, expose
from modhost.core.exposure.foreign import ByReference, ForeignObject
from modhost.core.faults.fault import Fault
from modhost.core.fs.atomic import user_folder
from modhost.core.fs.files import Resource
from modhost.core.limits import FixedLimit, Limits, LimitSet
from modhost.core.ownership.names import ambiguity_error, resolve_name
from modhost.core.ownership.owner import GAME, Owner, Registration, acting_as, current_owner
from modhost.core.ownership.quota import Quota
from modhost.core.ownership.resources import ResourcePath, resource
from modhost.core.ownership.restorable import repeatable, restorable
from modhost.core.scheduling.actions import ActionBlock
from modhost.core.scheduling.clock import Clock
from modhost.core.scheduling.future import Future, PlayerInput
from modhost.core.scheduling.inline_task import InlineTask
from modhost.core.scheduling.task import Task
from modhost.core.text import did_you_mean, printable
from modhost.core.values.data import deep_copy, size_of
from modhost.events.bus import Events
from modhost.events.chain import EventChain
from modhost.events.event import Event, PlainEvent
from modhost.events.queues import EventQueue, EventReader, EventWriter
from modhost.events.signals import Delegate, EventTarget, Signal
from modhost.events.subsystem import Subsystem, custom_event, listener, scheduled
from modhost.hooks.batch import Batch
from modhost.hooks.controller import HookController
from modhost.hooks.expose_module import expose_module
from modhost.hooks.expose_type import expose_type
from modhost.hooks.hookable import Hookable
from modhost.hooks.methods import hookable
from modhost.hooks.specs import hookimpl, hookspec
from modhost.host.context import GameContext
from modhost.host.diagnostics.survey import Survey, survey
from modhost.host.host import Host
from modhost.host.inputs import Input
from modhost.host.messages import forward_messages
from modhost.host.mod import Mod
from modhost.host.persistence.ledger import CallSite, StartupEntry, StartupLedger
from modhost.host.records import ModRecord
from modhost.host.requests.presets import Presets
from modhost.host.requests.runner import STEP
from modhost.host.requests.store import Store
from modhost.host.saves.saves import RestoreResult
from modhost.host.saves.snapshot import Snapshot
from modhost.host.startup.additions import StartupAdditions
from modhost.host.sync_host import SyncHost
from modhost.scripts import actions
from modhost.scripts.action_context import ActionContext
from modhost.scripts.actions import all as all  # Not in __all__, where it would hide the builtin.
from modhost.scripts.actions import any as any
from modhost.scripts.actions import fork, jump, label, menu, say, wait, when
from modhost.scripts.registry import Scripts
from modhost.scripts.run import ScriptRun
from modhost.scripts.script import Script
from modhost.scripts.waits import Line
from modhost.services.service import Service
from modhost.ui import widgets
from modhost.ui.colours import COLOURS, checked_colour
from modhost.ui.keys import checked_key, is_free_key
from modhost.ui.panel import Panel
from modhost.ui.sound import Playback, Sounds
from modhost.ui.ui import Ui

if typing.TYPE_CHECKING:
    from modhost.replay.bisection import Trial, Verdict, bisect
    from modhost.replay.player import Mismatch, Replay, ReplayHooks, ReplayStep
else:

    def __getattr__(name):
        """Import the names of replays on first use, since only tools need them."""
        if name not in __all__:
            raise AttributeError(f"module 'modhost' has no attribute {name!r}", name=name)
        from modhost.replay import bisection, player

        return getattr(bisection if hasattr(bisection, name) else player, name)


__all__ = [
    "COLOURS",
    "GAME",
    "STEP",
    "ActionBlock",
    "ActionContext",
    "Assets",
    "Batch",
    "ByReference",
    "CallSite",
    "Callback",
    "CallbackList",
    "Clock",
    "ContentLimits",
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
    "FixedLimit",
    "ForeignObject",
    "Future",
    "GameContext",
    "HookController",
    "HookError",
    "Hookable",
    "Host",
    "InlineTask",
    "Input",
    "KeyedCallbacks",
    "LimitError",
    "LimitSet",
    "Limits",
    "Line",
    "LiveCollection",
    "Mismatch",
    "Mod",
    "ModError",
    "ModRecord",
    "Numbering",
    "Owner",
    "Panel",
    "PlainEvent",
    "Playback",
    "PlayerInput",
    "Presets",
    "Quota",
    "Registration",
    "Registry",
    "Replay",
    "ReplayHooks",
    "ReplayStep",
    "Resource",
    "ResourcePath",
    "RestoreResult",
    "Script",
    "ScriptRun",
    "Scripts",
    "Service",
    "Signal",
    "Snapshot",
    "Sounds",
    "StartupAdditions",
    "StartupEntry",
    "StartupLedger",
    "Store",
    "Subsystem",
    "Survey",
    "SyncHost",
    "Task",
    "Translations",
    "Trial",
    "Ui",
    "Values",
    "Verdict",
    "acting_as",
    "actions",
    "ambiguity_error",
    "bisect",
    "checked_colour",
    "checked_key",
    "current_owner",
    "custom_event",
    "deep_copy",
    "did_you_mean",
    "expose",
    "expose_module",
    "expose_type",
    "fork",
    "forward_messages",
    "hookable",
    "hookimpl",
    "hookspec",
    "is_free_key",
    "jump",
    "label",
    "listener",
    "menu",
    "optional_argument",
    "printable",
    "repeatable",
    "resolve_name",
    "resource",
    "restorable",
    "say",
    "scheduled",
    "size_of",
    "survey",
    "user_folder",
    "wait",
    "when",
    "why",
    "widgets",
]
