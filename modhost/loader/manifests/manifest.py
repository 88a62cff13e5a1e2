"""Reads and validates a mod's `mod.toml`."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Final, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    PrivateAttr,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from modhost.core.errors import ModError
from modhost.core.text import did_you_mean
from modhost.loader import toml
from modhost.loader.manifests.game_requirement import GameRequirement, split_depends
from modhost.loader.manifests.requirements import Requirement, checked_id
from modhost.loader.manifests.versions import Version

API: Final = 2
"""The newest `api` that this host supports."""


def _version(value: object) -> Version:
    if isinstance(value, float):
        raise ValueError(f'put it in quotes, as in "{value}": as a number, 1.10 would be 1.1')
    return Version.parse(str(value))


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _other_mod(value: object) -> Requirement:
    if (requirement := Requirement.parse(value)).is_game:
        raise ValueError(
            "the game is always there, so only 'depends' may name it. "
            'Say which versions work, as in depends = ["game >= 1.2, != 1.3"]'
        )
    return requirement


_TEXT: Final = WithJsonSchema({"type": "string"})
_Requirements = Annotated[
    list[Annotated[Requirement, PlainValidator(Requirement.parse), _TEXT]],
    BeforeValidator(_as_list),
]
_OtherMods = Annotated[
    list[Annotated[Requirement, PlainValidator(_other_mod), _TEXT]], BeforeValidator(_as_list)
]
_NEEDS: Final = ("depends", "optional_depends", "conflicts")
_KINDS: Final = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    list: "a list",
}


class Setting(BaseModel):
    """One value that a player may choose. Its type is that of its default."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)

    default: bool | int | float | str | list[bool | int | float | str]
    min: int | float | None = None
    max: int | float | None = None
    step: int | float | None = Field(None, gt=0)
    choices: list[bool | int | float | str] | None = None
    description: str = ""

    @model_validator(mode="after")
    def _default_is_valid(self) -> Self:
        try:
            self.check(self.default)
        except ValueError as problem:
            raise ValueError(f"its default {problem}") from None
        return self

    def check(self, value: Any) -> Any:
        """Return `value` in the setting's type. An error's text follows the setting's name."""
        kind = type(self.default)
        if (kind, type(value)) == (float, int) or (
            kind is int and type(value) is float and value.is_integer() and abs(value) < 2**63
        ):
            value = kind(value)
        if type(value) is not kind or value != value:
            raise ValueError(f"must be {_KINDS[kind]}, not {value!r}")
        try:
            json.dumps(value)
        except TypeError:
            raise ValueError("cannot hold a date or a time without quotes") from None
        if self.choices is not None and value not in self.choices:
            raise ValueError(f"must be one of {', '.join(map(repr, self.choices))}, not {value!r}")
        if isinstance(value, int | float):
            if self.min is not None and value < self.min:
                raise ValueError(f"must be at least {self.min}, not {value}")
            if self.max is not None and value > self.max:
                raise ValueError(f"must be at most {self.max}, not {value}")
        return value


class Manifest(BaseModel):
    """A mod's `mod.toml`. Every key is optional."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)

    id: Annotated[str, PlainValidator(checked_id), _TEXT] = Field(
        description="What other mods call it. The default is the file's or folder's name."
    )
    version: Annotated[Version, PlainValidator(_version), _TEXT] = Field(
        description='Such as "1.2.0".'
    )
    api: int = Field(1, ge=1, description="The version of the host's API that it was made for.")
    former_ids: list[str] = Field([], description="Earlier ids, whose saved data it takes over.")
    name: str = Field("", description="A title for players.")
    description: str = ""
    author: str = ""
    license: str = ""
    url: str = ""
    depends: _Requirements = Field(
        [],
        description='Mods that must load first: "tiles >= 1.0, < 2". "game >= 1.2" means the game.',
    )
    optional_depends: _OtherMods = Field([], description="Mods that load first if they are there.")
    conflicts: _OtherMods = Field([], description="Mods that it cannot run beside.")
    load_before: Annotated[
        list[Annotated[str, PlainValidator(checked_id), _TEXT]], BeforeValidator(_as_list)
    ] = Field([], description="Mods that load later, unless the player says otherwise.")
    rights: Literal["full", "sandbox"] | None = Field(
        None, description='For Python: "full" if it needs trust, "sandbox" to always run in that.'
    )
    settings: dict[
        str,
        Annotated[Setting, BeforeValidator(lambda v: v if isinstance(v, dict) else {"default": v})],
    ] = Field({}, description="What players may set in settings.toml.")
    _game: GameRequirement = PrivateAttr()

    def model_post_init(self, context: Any, /) -> None:
        # From here on `depends` has only mods, so nothing can take the game for one.
        self.depends[:], self._game = split_depends(self.depends)

    @property
    def game(self) -> GameRequirement:
        """The API versions of the game that it runs on."""
        return self._game

    @property
    def requirements(self) -> list[Requirement]:
        """Every mention of another mod."""
        return [*self.depends, *self.optional_depends, *self.conflicts]

    @property
    def mentioned(self) -> list[str]:
        """The id of every other mod that it names."""
        return [*(each.id for each in self.requirements), *self.load_before]

    def with_renames(self, renames: Mapping[str, str]) -> Self:
        """Return it with other mods under their new ids. A mod may conflict with its own old id."""
        new = {old: id for old, id in renames.items() if id != self.id}
        changes: dict[str, Any] = {"load_before": [new.get(id, id) for id in self.load_before]}
        for key in _NEEDS:
            changes[key] = [replace(e, id=new.get(e.id, e.id)) for e in getattr(self, key)]
        return self.model_copy(update=changes)

    @property
    def least_api(self) -> int:
        """The oldest `api` that has all that it uses."""
        has_step = any(each.step for each in self.settings.values())
        return 2 if self.load_before or self.rights or has_step or self.game.entries else 1

    def to_data(self) -> dict[str, Any]:
        """Return it as JSON data, without its id and without what is not stated."""
        needs = {key: getattr(self, key) for key in _NEEDS}
        needs["depends"] = [*self.game.entries, *self.depends]
        return {
            "version": str(self.version),
            **self.model_dump(exclude={"id", "version", *_NEEDS}, exclude_defaults=True),
            **{key: list(map(str, entries)) for key, entries in needs.items() if entries},
        }


def read_manifest(text: str, shown: str, *, id: str, version: str) -> tuple[Manifest, set[str]]:
    """Return the manifest and the keys that `text` states. `id` and `version` are defaults."""
    data = toml.parse(text, shown)
    # First, as a manifest for a newer host may have keys that this one does not know.
    if type(api := data.get("api")) is int and api > API:
        raise ModError(
            f"it requires api {api}, and this game has api {API}. "
            "Update the game, or install an older version of the mod.",
            where=toml.locate(text, shown, ["api"]),
        )
    try:
        return Manifest.model_validate({"id": id, "version": version, **data}), set(data)
    except ValidationError as errors:
        error = min(errors.errors(), key=lambda each: each["type"] != "extra_forbidden")
        keys = [key for key in error["loc"][:3] if isinstance(key, str)]
        where = toml.locate(text, shown, keys) if text else shown
        raise ModError(_explain(error["type"], keys, error["msg"]), where=where) from None


def _explain(kind: str, keys: list[str], message: str) -> str:
    if kind == "extra_forbidden":
        known = (Manifest if len(keys) == 1 else Setting).model_fields
        hint = did_you_mean(keys[-1], known) or f" The keys here are {', '.join(known)}."
        if len(keys) > 1 and keys[-1] in Manifest.model_fields:
            hint = " Move it above the first [settings] table."
        return f"there is no key '{keys[-1]}'.{hint}"
    if kind == "missing":
        return f"'{'.'.join(keys[:-1])}' needs a '{keys[-1]}'."
    if kind.endswith("_type") and keys[-1] in ("min", "max", "step", "api"):
        return f"'{'.'.join(keys)}' must be a number, without quotes."
    if kind.endswith("_type") and keys[2:] == ["default"]:
        return f"'{'.'.join(keys)}' must be true or false, a number, text in quotes, or a list."
    return f"'{'.'.join(keys)}': {message.removeprefix('Value error, ').removesuffix('.')}."
