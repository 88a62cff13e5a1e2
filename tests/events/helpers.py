import textwrap

_PYTHON = """\
from typing import Literal
from pydantic import BaseModel, Field
from modhost import *
"""


def put(mods, name, awake, top=""):
    """Writes a mod from the body of its `awake`, which sees `events` and `note`."""
    awake, top = textwrap.dedent(awake), textwrap.dedent(top)
    if name.endswith(".lua"):
        names = "local events = mod.events local function note(...) mod.game:note(...) end"
        return mods.write(name, f"{names} function awake(mod) {awake}\nend")
    body = textwrap.indent(f"events, note = mod.events, mod.game.note\n{awake}", "    ")
    return mods.write(name, f"{_PYTHON}{top}\ndef awake(mod):\n{body}\n")


def faults(host):
    return [(fault.mod, fault.message) for fault in host.faults]


def only_fault(host, mod):
    (fault,) = host.faults
    assert fault.mod == mod
    return fault.message
