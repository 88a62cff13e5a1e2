"""Random additions, removals, ends and dispatches, from inside dispatch too, beside a model."""

from dataclasses import dataclass

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from modhost import GAME, HookError, Owner, acting_as, current_owner
from tests.hooks.workshop import Gadget

MODS, GADGETS = 3, 2
THE_GAME = -1


@dataclass(eq=False)
class Entry:
    """One hook on one object."""

    number: int
    place: int
    rank: int
    priority: int
    answers: bool
    script: list
    """What it does when it is first called."""


class EventBus:
    """What the model and the real thing share: how a hook behaves, and the trace they leave."""

    def __init__(self):
        self.entries, self.trace, self.failing = [], [], set()

    def do(self, action, rank):
        verb, *arguments = action
        if verb == "add":
            place, priority, answers, script = arguments
            self.entries.append(
                Entry(len(self.entries), place, rank, priority, answers, list(script))
            )
            self.trace.append(("added", self.add(self.entries[-1])))
        elif verb == "remove":
            if self.entries:
                entry = self.entries[-1 - arguments[0] % len(self.entries)]
                self.trace.append(("removed", self.remove(entry)))
        elif verb == "dispose":
            self.dispose(*arguments)
        else:
            self.trace.append(("result", self.fire(verb, *arguments)))

    def call(self, entry, rank):
        self.trace.append(("called", entry.number, rank))
        script, entry.script = entry.script, []
        for action in script:
            self.do(action, rank)
        if entry.rank in self.failing:
            raise ValueError(entry.number)
        return entry.number if entry.answers else None


class Model(EventBus):
    def __init__(self):
        super().__init__()
        self.live, self.disposed, self.failures = [], set(), {}

    def add(self, entry):
        if entry.place not in self.disposed:
            self.live.append(entry)
        return entry in self.live

    def remove(self, entry):
        if found := entry in self.live:
            self.live.remove(entry)
            self.trace.append(("destroyed", entry.number))
        return found

    def dispose(self, place):
        self.disposed.add(place)
        for entry in [entry for entry in reversed(self.live) if entry.place == place]:
            self.remove(entry)

    def renew(self, place):
        self.dispose(place)
        self.disposed.remove(place)

    def reload(self, rank):
        for entry in [entry for entry in reversed(self.live) if entry.rank == rank]:
            self.remove(entry)

    def fire(self, hook, place):
        sign = -1 if hook == "on_ask" else 1
        due = [entry for entry in self.live if entry.place == place]
        due.sort(key=lambda e: (e.rank != THE_GAME, e.priority, sign * e.rank, sign * e.number))
        for entry in due:
            key = entry, hook
            if entry not in self.live or self.failures.get(key, 0) >= 5:
                continue
            try:
                result = self.call(entry, entry.rank)
            except ValueError:
                self.trace.append(("fault", entry.rank, hook))
                self.failures[key] = self.failures.get(key, 0) + 1
                continue
            self.failures[key] = 0
            if hook == "on_ask" and result is not None:
                return result
        return None


class Hook:
    def __init__(self, side, entry):
        self.side, self.entry = side, entry

    def on_ring(self):
        return self.side.call(self.entry, current_owner().rank)

    on_ask = on_open = on_ring

    def destroy(self):
        self.side.trace.append(("destroyed", self.entry.number))


class Real(EventBus):
    def __init__(self):
        super().__init__()
        self.gadgets = [Gadget() for _ in range(GADGETS)]
        self.owners = {THE_GAME: GAME} | {rank: self.new_owner(rank) for rank in range(MODS)}
        self.hooks = {}

    def new_owner(self, rank):
        def record(fault):
            self.trace.append(("fault", rank, fault.hook))

        return Owner(f"mod{rank}", on_fault=record, rank=rank)

    def add(self, entry):
        hook = self.hooks[entry] = Hook(self, entry)
        try:
            self.gadgets[entry.place].add_hook(
                hook, tryfirst=entry.priority < 0, trylast=entry.priority > 0
            )
        except HookError:
            return False
        return True

    def remove(self, entry):
        return self.gadgets[entry.place].remove_hook(self.hooks[entry])

    def dispose(self, place):
        self.gadgets[place].dispose()

    def renew(self, place):
        self.dispose(place)
        self.gadgets[place] = Gadget()

    def reload(self, rank):
        self.owners[rank].close()
        self.owners[rank] = self.new_owner(rank)

    def fire(self, hook, place):
        gadget = self.gadgets[place]
        result = getattr(gadget.hooks, hook)(gadget)
        return result.result() if hook == "on_open" else result


places, mods, ranks = st.integers(0, GADGETS - 1), st.integers(0, MODS - 1), st.integers(-1, 2)
fires = st.tuples(st.sampled_from(["on_ring", "on_ask", "on_open"]), places)
removals = st.tuples(st.just("remove"), st.integers(0, 7))
disposals = st.tuples(st.just("dispose"), places)


def additions(scripts):
    return st.tuples(st.just("add"), places, st.integers(-1, 1), st.booleans(), scripts)


scripted = additions(st.lists(fires | removals | additions(st.just([])) | disposals, max_size=3))


class Dispatch(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.model, self.real = self.sides = Model(), Real()

    def do(self, action, rank=THE_GAME):
        self.model.do(action, rank)
        with acting_as(self.real.owners[rank]):
            self.real.do(action, rank)

    @initialize(hooks=st.lists(st.tuples(scripted, ranks), min_size=4, max_size=8))
    def populate(self, hooks):
        for action, rank in hooks:
            self.do(action, rank)

    @rule(action=scripted, rank=ranks)
    def add(self, action, rank):
        self.do(action, rank)

    @rule(action=removals)
    def remove(self, action):
        self.do(action)

    @rule(action=fires)
    def fire(self, action):
        self.do(action)

    @rule(place=places)
    def dispose_and_make_again(self, place):
        for side in self.sides:
            side.renew(place)

    @rule(rank=mods)
    def reload(self, rank):
        for side in self.sides:
            side.reload(rank)

    @rule(action=fires, failing=st.sets(mods), spells=st.lists(st.integers(2, 6), max_size=3))
    def fire_in_spells_of_failure(self, action, failing, spells):
        for length in spells:
            for broken in [failing] * length + [set()]:
                self.model.failing = self.real.failing = broken
                self.do(action)

    @invariant()
    def traces_agree(self):
        assert self.real.trace == self.model.trace


TestDispatch = Dispatch.TestCase
TestDispatch.settings = settings(
    max_examples=100, stateful_step_count=25, derandomize=True, deadline=None, database=None
)
