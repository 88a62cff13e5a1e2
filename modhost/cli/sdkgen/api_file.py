"""`api.json`: a game's API as data, kept to compare a later one with."""

import json
from pathlib import Path
from typing import Any, Final, Literal, NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError

from modhost import Limits, ModError
from modhost.cli.sdkgen.compatibility.content import JsonSchema
from modhost.cli.sdkgen.docstrings import NOTICE
from modhost.cli.sdkgen.model import GameApi
from modhost.core.fs.files import decode, read_limited
from modhost.core.text import shorten
from modhost.host.saves.file_format import first_problem

FILE_NAME: Final = "api.json"
FORMAT: Final = 1

_MODEL: Final = TypeAdapter(GameApi)
_CURE: Final = f"Name the {FILE_NAME} that modhost sdk wrote for the earlier release."


class VersionedApi(NamedTuple):
    """What an `api.json` holds."""

    api: GameApi
    version: str


class _ApiFile(BaseModel, defer_build=True):
    """The keys of the file that `GameApi` lacks, or has in another form."""

    format: Literal[1]
    api_version: str = "0"
    content_schemas: dict[str, JsonSchema]


def api_json(api: GameApi, version: str) -> str:
    """Return the file's text. A key that has its default value is left out."""
    head = {"$comment": NOTICE, "modhost": "api", "format": FORMAT, "api_version": version}
    # The messages of `unresolved` hold paths.
    data = _MODEL.dump_python(api, mode="json", exclude_defaults=True, exclude={"unresolved"})
    data["content_schemas"] = {name: json.loads(text) for name, text in api.content_schemas.items()}
    return json.dumps(head | data, indent=1, ensure_ascii=False) + "\n"


def read_api(path: Path) -> VersionedApi:
    """Read a file, or raise `ModError`. Unknown keys are ignored."""
    path = path / FILE_NAME if path.is_dir() else path
    text = decode(read_limited(path, str(path), Limits(), "save_bytes"), str(path))
    try:
        return _parse(json.loads(text))
    except ModError as error:
        problem = error.message
    except ValidationError as error:
        problem = f"this file is damaged at {first_problem(error)}. {_CURE}"
    except (ValueError, RecursionError) as error:
        problem = f"this file is not JSON, or is cut short ({shorten(str(error), 100)}). {_CURE}"
    raise ModError(problem, where=str(path))


def _parse(data: Any) -> VersionedApi:
    if not isinstance(data, dict) or data.get("modhost") != "api":
        raise ModError(f"this file does not describe a game's API. {_CURE}")
    if type(number := data.get("format")) is int and number > FORMAT:
        raise ModError(f"this file has the newer format {number}. Update modhost.")
    version = _ApiFile.model_validate(data).api_version
    texts = {name: json.dumps(schema) for name, schema in data["content_schemas"].items()}
    api = _MODEL.validate_python(data | {"content_schemas": texts, "unresolved": []})
    return VersionedApi(api, version)
