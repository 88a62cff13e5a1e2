"""Turning the timers of a format 2 save into the calls of format 3."""

import re
from typing import Any, Final

from modhost.core.state.definitions import OutlineEntry
from modhost.core.state.dump import TAG, Dump, Node
from modhost.host.persistence.saved_calls import TASK, SavedCalls

_KEPT: Final = ("id", "where", "reads", "target", "args", "keywords")
_TITLES: Final = {
    r"the (stall|effect|zone) at .*": r"add_\1",
    r"the sound .*": "music",
    r"the service '(.*)'": r'register("\1")',
    r"the patch of '(.*)'": r'patch("\1")',
    r"the script \S*?:(.*)": r'script("\1")',
    r"the panel '\S*?:(.*)'": r'panel("\1")',
    r"the [\w ]+ \S*?:(.*)": r'define("\1")',
}
"""The calls that make what format 2 named in words."""


def upgrade(values: Dump, timers: Dump) -> tuple[Dump, SavedCalls]:
    """Return a mod's values and calls. Raise `ValueError` if its timers are malformed."""
    try:
        return _Upgrade(values, timers).result
    except (AttributeError, LookupError, TypeError, RecursionError):
        raise ValueError("its timers are malformed") from None


class _Upgrade:
    """Format 2 knows a function only by its code, so each is outlined with no parent."""

    def __init__(self, values: Dump, timers: Dump) -> None:
        roots, listed = values.roots(), timers.roots()
        self._shared, self._texts = roots.get("shared", []), listed.get("shared", [])
        self._indexes: dict[str, dict[str, int]] = {}
        self._files: dict[str, str] = {}
        functions = roots.get("functions") or {}
        self._functions([*functions.values(), *self._shared])
        # Of start-up's `every`, only the code was saved.
        roots["functions"] = {k: v for k, v in functions.items() if v.keys() != {TAG, "code"}}
        old = listed.get("value") or []
        listed["value"] = [self._record(each) for each in old]
        edition = next((each["edition"] for each in old if "edition" in each), "")
        outlines = {
            f: [OutlineEntry(None, "", c) for c in codes] for f, codes in self._indexes.items()
        }
        records = Dump.of(listed if old else {}, timers.references)
        self.result = Dump.of(roots, values.references), SavedCalls(records, 0, edition, outlines)

    def _functions(self, pending: list[Node]) -> None:
        for node in pending:
            if isinstance(node, dict) and node.get(TAG) == "function":
                self._files[code := node.pop("code")] = node["file"]
                node["index"] = self._index(node["file"], code)
                if "_ENV" in node["captures"] and self._is_globals(node["captures"]["_ENV"]):
                    node["captures"]["_ENV"] = {TAG: "variable", "name": f"{node['file']}:_ENV"}
            if isinstance(node, dict | list):
                pending += node.values() if isinstance(node, dict) else node

    def _is_globals(self, capture: Node) -> bool:
        cell = self._shared[capture["to"]] if capture.get(TAG) == "ref" else capture
        return bool(cell.get("value") == {TAG: "global", "name": "_G"})

    def _record(self, old: dict[str, Any]) -> dict[str, Any]:
        kind, where, code = old["kind"], self._text(old["where"]), self._text(old.get("code", ""))
        new: dict[str, Any] = {key: old[key] for key in _KEPT if key in old}
        if old.get("from_start") or old.get("made_for"):
            new |= {"scope": "start-up", "mod": old.get("made_for", "")}
        if kind == "call":
            return new | {"method": code}
        if kind in ("after", "every"):
            left = old.get("left", 0)
            new |= {"method": f"mod.{kind}", "due": left, "args": [old.get("period", left)]}
            file = self._files.get(code) or where.rpartition(":")[0]
        else:
            titles = (m.expand(t) for p, t in _TITLES.items() if (m := re.fullmatch(p, code)))
            new["title"] = TASK if kind == "task" else next(titles, code)
            place = where if kind == "task" else self._text(old.get("captures", ""))
            file, _, line = place.rpartition(":")
            code = f"line {line}"
        return new | ({"file": file, "index": self._index(file, code)} if file and code else {})

    def _text(self, node: Node) -> str:
        return str(self._texts[node["to"]] if isinstance(node, dict) else node)

    def _index(self, file: str, code: str) -> int:
        indexes = self._indexes.setdefault(str(file), {})
        return indexes.setdefault(str(code), len(indexes))
