"""The module that componentize-py runs. The guest is the memory that it leaves."""

import gc
import importlib
import sys
import types
from importlib.machinery import PathFinder
from pathlib import Path

import wit_world

# pydantic cannot run here. The modules that save state name it, and use none of it.
_pydantic = sys.modules["pydantic"] = types.ModuleType("pydantic")
vars(_pydantic).update(
    BaseModel=type("BaseModel", (), {}), GetPydanticSchema=lambda _: "", InstanceOf=None
)

from modhost.sandbox.guest import declarations, dispatch, modules, system  # noqa: E402

_COMMON = """
    _ast_unparse array base64 bisect calendar cmath colorsys copy csv datetime decimal
    encodings.ascii encodings.latin_1 encodings.utf_8_sig fractions graphlib heapq logging pprint
    statistics string textwrap tomllib unicodedata
"""
"""Imported now, so that all mods share their memory and none waits for them."""


class WitWorld(wit_world.WitWorld):  # type: ignore[misc]
    """The guest's exports."""

    run = staticmethod(dispatch.serve)


for _name in _COMMON.split():
    importlib.import_module(_name)
_importer = modules.Importer(Path(sys.path[0]))
for _name in list(sys.modules):
    if _name.partition(".")[0] in ("modhost", *modules.LEFT_OUT):
        del sys.modules[_name]
sys.modules.update(modhost=modules.HostModule("modhost"), pydantic=declarations.pydantic_module())
sys.modules["typing_extensions"] = sys.modules["typing"]  # This Python has nearly all of it.
vars(sys.modules["modhost"])["__path__"] = []
sys.meta_path[sys.meta_path.index(PathFinder)] = _importer
system.replace(dispatch.output)
gc.collect()
gc.freeze()  # A collection then skips what the build has made.
