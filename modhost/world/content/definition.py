"""Definitions of blocks, items and enemies."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from modhost import Callback, expose


@expose
@dataclass(frozen=True, kw_only=True)
class Definition:
    """The fields that every kind of content has."""

    name: str
    """The full name: `modid:name`, or the bare name for the game's own."""
    sprite: str | None = None
    """Its picture, among the files of the mod that set it."""
    properties: Mapping[str, Any]
    """The other arguments of `define`. The world keeps them for the game and for other mods."""


@dataclass(frozen=True, kw_only=True)
class Item(Definition):
    """Something that the hero can pick up."""

    modifiers: Mapping[str, Mapping[str, float]]
    on_pickup: Callback | None = None
    on_use: Callback | None = None


@expose
@dataclass(frozen=True, kw_only=True)
class EnemyKind(Definition):
    """A kind of enemy, with the figures that each enemy of that kind starts with."""

    hp: int
    """Hit points."""
    atk: int
    """Attack."""
    defence: int
    """Defence."""
    gold: int
    """The reward for beating one."""
    specials: Mapping[str, Mapping[str, Any]]
    """The settings of each special, by its full name."""
