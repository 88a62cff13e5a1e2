"""Holds plans for random indexes and mod folders to a search of every set of versions.

python -m tests.loader.index.brute_force FIRST COUNT
"""

import collections
import hashlib
import itertools
import json
import operator
import random
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

from modhost import Limits, ModError
from modhost.loader.index.plans import Planner
from modhost.loader.manifests.versions import Version

OPERATORS = {
    "": lambda version, bound: True,
    ">=": operator.ge,
    "<": operator.lt,
    "==": operator.eq,
    "!=": operator.ne,
}
OLD = "old"
"""An id that no mod has, and that some may claim."""
GAME_VERSION = 2


class Need(NamedTuple):
    id: str
    operator: str = ""
    bound: int = 0

    def __str__(self):
        return f"{self.id} {self.operator} {self.bound}" if self.operator else self.id


class Mod(NamedTuple):
    id: str
    version: int
    depends: tuple[Need, ...]
    conflicts: tuple[Need, ...]
    former_ids: tuple[str, ...]
    game: tuple[Need, ...]

    def manifest(self):
        lists = {k: list(map(str, getattr(self, k))) for k in ("conflicts", "former_ids")}
        depends = list(map(str, self.depends + self.game))
        return {"version": str(self.version), "depends": depends, **lists}

    def fits_game(self):
        return all(OPERATORS[need.operator](GAME_VERSION, need.bound) for need in self.game)


class Case:
    """An index, a mod folder and a request. A set of mods is a dict by id."""

    def __init__(self, seed):
        self.random = rng = random.Random(seed)
        self.ids = list("abcdef"[: rng.randint(3, 6)])
        has_renames, is_empty = rng.random() < 0.3, rng.random() < 0.4
        has_game_ranges = rng.random() < 0.5
        self.names = self.ids + [OLD] * has_renames
        self.index = {
            id: [
                Mod(
                    id,
                    version,
                    self.needs(rng.choice([0, 1, 1, 2]), but=id),
                    self.needs(rng.choice([0, 0, 1]), but=id),
                    (OLD,) * (has_renames and rng.random() < 0.15),
                    (self.need("game"),) * (has_game_ranges and rng.random() < 0.6),
                )
                for version in sorted(rng.sample([1, 2, 3], rng.choice([1, 2, 3, 3])))
            ]
            for id in self.ids
        }
        owned = [id for id in self.ids if not is_empty and rng.random() < 0.5]
        self.installed = {id: rng.choice(self.index[id]) for id in owned}
        self.enabled = {id: mod for id, mod in self.installed.items() if rng.random() < 0.8}
        self.held = [id for id in owned if rng.random() < 0.2]
        self.is_update = bool(self.enabled) and rng.random() < 0.3
        self.asked = () if self.is_update else self.needs(rng.randint(1, 2))

    def needs(self, count, but=None):
        ids = self.random.sample([each for each in self.names if each != but], count)
        return tuple(map(self.need, ids))

    def need(self, id):
        return Need(id, self.random.choice(["", "", *OPERATORS]), self.random.randint(1, 3))

    def meant(self, id):
        if id == OLD:
            for mods in (self.installed.values(), itertools.chain(*self.index.values())):
                if len(claims := {mod.id for mod in mods if mod.former_ids}) == 1:
                    return claims.pop()
        return id

    def meets(self, mods, need):
        mod = mods.get(self.meant(need.id))
        is_named = mod is not None and need.id in (mod.id, *mod.former_ids)
        return is_named and OPERATORS[need.operator](mod.version, need.bound)

    def reached(self, mods, ids):
        found, pending = set(), list(ids)
        while pending:
            if (id := self.meant(pending.pop())) in mods and id not in found:
                found.add(id)
                pending += [need.id for need in mods[id].depends]
        return found

    def fits(self, mods):
        """What is wrong already may stay so, unless it keeps a new or asked mod from running."""
        if not all(self.meets(mods, need) for need in (*self.asked, *map(Need, self.enabled))):
            return False
        if any(mods[id] != self.installed[id] for id in self.held if id in mods):
            return False
        changed = [id for id in mods if mods[id] != self.enabled.get(id)]
        must_run = self.reached(mods, [*changed, *(need.id for need in self.asked)])
        for id, mod in mods.items():
            if id in must_run and not mod.fits_game():
                return False
            for need in mod.depends:
                is_due = id in must_run or self.meets(self.enabled, need)
                if is_due and not self.meets(mods, need):
                    return False
            for need in mod.conflicts:
                is_due = id in changed or not self.meets(self.enabled, need)
                if is_due and self.meant(need.id) != id and self.meets(mods, need):
                    return False
        return True

    def solutions(self):
        for mods in itertools.product(*([None, *each] for each in self.index.values())):
            if self.fits(chosen := {mod.id: mod for mod in mods if mod}):
                yield chosen

    def ranks(self, mods):
        """How good the versions are of the mods that were asked for, and then of those kept."""
        ranks = []
        for id in [*(self.meant(need.id) for need in self.asked), *self.enabled]:
            version, own = mods[id].version, self.installed.get(id)
            is_better = self.is_update and mods[id] != own
            is_better = is_better and (version > own.version or not own.fits_game())
            ranks.append((is_better, mods[id] == own, version))
        return ranks

    def planned(self, folder):
        """Return the mods that are enabled after the plan, or None if it is refused."""
        (mods := folder / "mods").mkdir()
        hashes = {}
        for id, mod in self.installed.items():
            with zipfile.ZipFile(path := mods / f"{id}.zip", "w") as archive:
                keys = {"id": id, **mod.manifest()}.items()
                archive.writestr("mod.toml", "\n".join(f"{k} = {json.dumps(v)}" for k, v in keys))
                archive.writestr("main.lua", "")
            hashes[mod] = hashlib.sha256(path.read_bytes()).hexdigest()
        disabled = [id for id in self.installed if id not in self.enabled]
        (mods / "settings.toml").write_text(f"disabled = {disabled}\n[game]\nheld = {self.held}")
        entry = {"file": "a.zip", "size": 1, "language": "lua"}
        listed = {
            id: [
                entry | {"sha256": hashes.get(m, "0" * 64), "manifest": m.manifest()} for m in each
            ]
            for id, each in self.index.items()
        }
        (folder / "index.json").write_text(
            json.dumps({"modhost": "index", "format": 1, "mods": listed})
        )
        version = Version.parse(str(GAME_VERSION))
        planner = Planner(mods, Limits(), game_version=version, addresses=[str(folder)])
        try:
            specs = list(map(str, self.asked))
            plan = planner.update([]) if self.is_update else planner.install(specs)
        except ModError as error:
            if "no versions fit together" not in str(error):
                raise
            return None
        added = {
            each.id: next(m for m in self.index[each.id] if str(m.version) == str(each.version))
            for each in plan.add
        }
        on = [*self.enabled, *plan.enable, *(id for id in added if id not in disabled)]
        return {id: (self.installed | added)[id] for id in on}


def verdict(seed):
    """Return "solved" or "refused" if the plan is right, and else what is wrong with it."""
    case = Case(seed)
    with tempfile.TemporaryDirectory() as folder:
        mods = case.planned(Path(folder))
    best = max(map(case.ranks, case.solutions()), default=None)
    if mods is None:
        return "refused" if best is None else "a fitting set was missed"
    if not case.fits(mods):
        return "the set does not fit"
    if mods.keys() - case.reached(mods, [*case.enabled, *(need.id for need in case.asked)]):
        return "a mod is not needed"
    return "solved" if case.ranks(mods) == best else "better versions fit"


def main(first, count):
    counts = collections.Counter()
    for seed in range(first, first + count):
        counts[found := verdict(seed)] += 1
        if found not in ("solved", "refused"):
            print(f"seed {seed}: {found}")
    print(", ".join(f"{number:,} {what}" for what, number in counts.items()))
    return counts["solved"] + counts["refused"] != count


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
