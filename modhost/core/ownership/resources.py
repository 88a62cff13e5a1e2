"""Resolving a path for the mod or game that is running."""

import os
from pathlib import Path
from typing import Annotated, Final, TypeAlias

from pydantic import GetPydanticSchema, InstanceOf

from modhost.core.fs.files import DiskFiles, Resource
from modhost.core.ownership.owner import current_owner

_AS_WRITTEN: Final = GetPydanticSchema(lambda _, schema_for: schema_for(str | InstanceOf[Resource]))

ResourcePath: TypeAlias = Annotated[str | Resource | os.PathLike[str], _AS_WRITTEN]
"""A parameter for `resource`. Unlike a `Path`, it can name a file inside a zip."""


def resource(path: ResourcePath) -> Resource:
    """Return the file that `path` refers to, for the mod or game that is running.

    For a mod, a string is a path inside the mod. The game, and a Python mod that passes an
    absolute `Path`, can reach the whole disk.
    """
    if isinstance(path, Resource):
        return path
    files = current_owner().files
    if files is None or (not isinstance(path, str) and Path(path).is_absolute()):
        files = DiskFiles()
    return files.find(os.fspath(path))
