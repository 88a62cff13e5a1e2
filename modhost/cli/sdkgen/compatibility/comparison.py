"""Finding how an API differs from an earlier one."""

import typing
from collections.abc import Collection, Iterator

from modhost.cli.sdkgen.compatibility.content import compare_content
from modhost.cli.sdkgen.compatibility.differences import Difference, Kind
from modhost.cli.sdkgen.compatibility.members import (
    Findings,
    compare_fields,
    compare_hooks,
    compare_methods,
)
from modhost.cli.sdkgen.compatibility.subtyping import Subtyping
from modhost.cli.sdkgen.compatibility.surface import Reachable, Surface
from modhost.cli.sdkgen.model import Function, GameApi, Value


def compare_apis(old: GameApi, new: GameApi) -> list[Difference]:
    """Return the differences by kind, the breaks last."""
    found = set(_ApiComparison(old, new).differences())
    return sorted(found, key=lambda each: (typing.get_args(Kind).index(each.kind), each))


class _ApiComparison:
    """Two versions of an API."""

    def __init__(self, old: GameApi, new: GameApi) -> None:
        self._old, self._new = old, new
        self._before, self._now = Surface(old), Surface(new)
        self._types = Subtyping(old, new)

    def differences(self) -> Iterator[Difference]:
        old, new, before, now = self._old, self._new, self._before, self._now
        kept = before.members.keys() & now.members.keys()
        owners = (each.members.keys() - each.bases - kept for each in (before, now))
        yield from _presence("class ", *owners)
        kept -= before.bases
        yield from self._members(kept)
        for name in kept & before.classes.keys() & now.classes.keys():
            yield from (Difference("breaks", name, each) for each in self._lost_forms(name))
        yield from _presence("event ", old.events, new.events)
        for name in old.events.keys() & new.events.keys():
            if not self._types.includes(old.events[name], new.events[name]):
                change = f"it was {old.events[name]}, and is {new.events[name]}"
                yield Difference("breaks", f"event {name}", change)
        yield from _presence("registry ", old.content_schemas, new.content_schemas)
        for name in old.content_schemas.keys() & new.content_schemas.keys():
            yield from compare_content(name, old.content_schemas[name], new.content_schemas[name])
        exposed = {*before.members.get(old.mod, ()), *now.members.get(new.mod, ())}
        in_python = ({each.name for each in api.python_only} - exposed for api in (old, new))
        yield from _presence(f"{new.mod}.", *in_python)

    def _members(self, owners: set[str]) -> Iterator[Difference]:
        """Yield each difference of a member once, for the topmost class that has it."""
        found = {owner: set(self._members_of(owner)) for owner in owners}
        for owner in owners:
            ancestors = self._before.lineage(owner) & owners - {owner}
            for label, kind, detail in found[owner].difference(*map(found.__getitem__, ancestors)):
                subject = f"{label} of {owner}" if " " in label else f"{owner}.{label}"
                yield Difference(kind, subject, detail)

    def _members_of(self, owner: str) -> Iterator[tuple[str, Kind, str]]:
        before, now = self._before.members[owner], self._now.members[owner]
        for label in before.keys() - now.keys():
            yield label, "breaks", "it is gone"
        for label, member in now.items():
            old, new_name = before.get(label), member.value.deprecated
            if new_name and not (old and old.value.deprecated):
                yield label, "deprecated", f"it is now called {new_name}"
            if old is None and not new_name:
                yield label, "added", ""
            elif old is not None and old != member:
                yield from ((label, *each) for each in self._member(old, member))

    def _member(self, old: Reachable, new: Reachable) -> Findings:
        if old.use != new.use:
            yield "breaks", f"it was a {old.use}, and is a {new.use}"
        elif isinstance(old.value, Value) and isinstance(new.value, Value):
            yield from compare_fields(old.value, new.value, self._types)
        elif isinstance(old.value, Function) and isinstance(new.value, Function):
            compare = compare_hooks if old.use == "hook" else compare_methods
            yield from compare(old.value, new.value, self._types)

    def _lost_forms(self, name: str) -> Iterator[str]:
        """Yield each way in which a class can no longer be given, or stand for another."""
        before, now = self._before, self._now
        for parent in (before.lineage(name) - now.lineage(name)) & before.in_types & now.in_types:
            yield f"it is no longer a kind of {parent}"
        forms = "|".join(now.classes[name].table_forms)
        for form in before.classes[name].table_forms:
            if not self._types.includes(forms, form):
                yield f"it can no longer be given as {form}"


def _presence(prefix: str, old: Collection[str], new: Collection[str]) -> Iterator[Difference]:
    yield from (Difference("added", prefix + name) for name in new if name not in old)
    yield from (
        Difference("breaks", prefix + name, "it is gone") for name in old if name not in new
    )
