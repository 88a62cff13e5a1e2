"""Finding mods whose start-up changes the state again each time that it runs."""

from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.faults.fault import Fault
from modhost.host.base import state_of
from modhost.host.recording.state_parts import Parts, StateReader, changes_between
from modhost.host.sync_host import SyncHost

_SHOWN: Final = 5
_NOT_STATE: Final = "game.last_serial"
"""A start that fails, and is tried again with its library, uses up serials."""
_CURE: Final = (
    "Start-up runs again at each reload and restore, and so does what is given to mod.keep. "
    "Make the change inside mod.once or before mod.keep, or use a modifier."
)


def restart_each(host: SyncHost[Any]) -> list[Fault]:
    """Restart each running mod, and return a fault for each that changed the saved state."""
    running = [record.id for record in host.mods.values() if record.state == "loaded"]
    faults = []
    host.run(host.scripts.stop_all)  # A script that goes on would change the state.
    # Storage lets go of objects that have left the game when it is loaded, whatever start-up does.
    snapshots = state_of(host).snapshots
    host.run(lambda: snapshots.load_mods(snapshots.dump_mods(running)))
    # Dependents restart too, so they go first, and their changes are blamed only on them.
    blamed: set[str] = set()
    for id in reversed(running):
        before = _parts(host)
        try:
            host.reload(id)
        except ModError as error:
            faults.append(Fault(id, error.where or "", f"it cannot restart: {error.message}"))
            continue
        changes = changes_between(before, _parts(host))
        lines = [
            f"{name} from {before.get(name, 'nothing')} to {value or 'nothing'}"
            for name, value in changes.items()
            if name not in blamed
        ]
        blamed.update(changes)
        if lines:
            more = f", and {len(lines) - _SHOWN} more" if len(lines) > _SHOWN else ""
            changed = ", ".join(lines[:_SHOWN]) + more
            faults.append(Fault(id, "", f"restarting it changed {changed}. {_CURE}"))
    return faults


def _parts(host: SyncHost[Any]) -> Parts:
    parts = host.run(StateReader(state_of(host)).parts)
    return {name: value for name, value in parts.items() if name != _NOT_STATE}
