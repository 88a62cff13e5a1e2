"""What a Lua hook costs while an editor is attached and has no breakpoint."""

import json
import socket
from collections.abc import Iterator
from contextlib import closing

from benchmarks.harness import Row, hosted, race
from benchmarks.lua_calls import HOOKS, MODS, Layer
from modhost.debug.debugger import Debugger

REQUESTS = [
    {"seq": 1, "command": "initialize"},
    {"seq": 2, "command": "setExceptionBreakpoints", "arguments": {"filters": ["faults"]}},
    {"seq": 3, "command": "configurationDone"},
]


def rows() -> Iterator[Row]:
    files = {f"mod{number}.lua": HOOKS for number in range(MODS)}
    with (
        closing(Debugger(0)) as debugger,
        socket.create_connection(("127.0.0.1", debugger.port)) as editor,
        hosted(plain := Layer(), files),
        hosted(debugged := Layer(), files, debug=debugger),
    ):
        for data in (json.dumps(each).encode() for each in REQUESTS):
            editor.sendall(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))
        debugger.wait_for_editor(lambda _: None)
        names = ("plain", "debugged")
        calls = {name: f"{name}.hooks.on_update_block({name}, 1, 2, 3)" for name in names}
        best = race(calls, plain=plain, debugged=debugged)
    work = "a Lua hook with an editor attached"
    yield Row(work, best["debugged"] / MODS, "with none", best["plain"] / MODS, at_most=1.1)
