"""Starts the host's scripts in a new interpreter, with all that they may ask of Python."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from modhost.lua.bridge.serialization import to_bytes
from modhost.lua.interpreter import host_scripts

if TYPE_CHECKING:
    from modhost.lua.runtime import Runtime

_SPAWN: Final = "Move it into mod:spawn(function() ... end)."


def boot(interpreter: Any, runtime: Runtime) -> dict[str, Any]:
    """Gives the ways in that scripts/boot.lua returns."""
    limits, bridge, budget = runtime.owner.limits, runtime.bridge, runtime.budget
    host = {
        "value_bytes": limits.value_bytes,
        "value_depth": limits.value_depth,
        "tick_seconds": limits.tick_seconds,
        "too_large": str(limits.exceeded("value_bytes", "this is too large for the game")),
        "too_deep": str(limits.exceeded("value_depth", "this table nests too deeply")),
        "cannot_wait": f" has to wait, which awake and sync hooks cannot. {_SPAWN}",
        "cannot_yield": f" has to wait, which a callback of a library function cannot. {_SPAWN}",
        "adopt": bridge.adopt,
        "describe": bridge.describe,
        "shortcut": bridge.shortcut,
        "invoke_packed": bridge.invoke_packed,
        "module_key": bridge.module_key,
        "module_source": bridge.module_source,
        "refuse_wait": bridge.refuse_wait,
        "spend": budget.spend,
        "out_of_memory": budget.out_of_memory,
        "interrupt": budget.interrupt,
        "open_reserve": runtime.heap.open_reserve,
    }
    encoded = {
        name.encode(): to_bytes(value) if isinstance(value, str) else value
        for name, value in host.items()
    }
    scripts, table = host_scripts(), interpreter.table_from
    start = interpreter.globals().load(scripts[b"boot"], b"boot", b"b")
    return {name.decode(): way for name, way in start(table(scripts), table(encoded)).items()}
