"""Plays a random mod straight through and again with interruptions, and compares the two."""

import contextlib
import logging
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from modhost import ModError, SyncHost
from modhost.world import World
from tests.oracle.mods import LIBRARY, ROWS, edited, lines, write_mod

MOVES = 20
COLUMNS = MOVES + 8  # The enemies of the command with the number `n` stand in column `n`.
TICK = 0.25  # Exact in binary, so rounding never moves a timer to another tick.
RESTARTS = ("restore", "reload", "edit")
INTERRUPTIONS = (*RESTARTS, "undo")
COMPARED = (*INTERRUPTIONS, "wait", "step")  # After every move would take a good deal longer.


def random_moves(random, mod, numbers):
    """A move is a verb and a number."""
    for n in numbers:
        recent = random.randint(max(1, n - 6), n)
        moves = {
            (random.choice(mod.commands), n): 8,
            ("wait", random.choice([0.25, 0.5, 1, 2, 3, 5])): 6,
            ("step", 1): 3,
            ("stop", recent): 2,
            ("kill", recent): 2,
        }
        yield random.choices(list(moves), list(moves.values()))[0]


def random_play(random, mod):
    """Moves and interruptions. In place of a number, an undo has the moves that it takes back."""
    play = []
    for n, move in enumerate(random_moves(random, mod, range(1, MOVES + 1)), 1):
        play.append(move)
        while random.random() < 0.18:
            verb = random.choice(INTERRUPTIONS)
            if verb == "undo":
                ahead = range(n + 1, n + random.randint(2, 7))
                play.append((verb, list(random_moves(random, mod, ahead))))
            else:
                play.append((verb, random.randrange(1000)))
    # A step shows the hooks and a wait the timers: first what is left, then what should be gone.
    probe = [("step", 1), ("wait", 12), ("step", 1)]
    return [*play, *probe, ("clear", MOVES), *probe]


def small_world():
    world = World()
    floor = world.add_map("floor", COLUMNS, ROWS)
    floor.add_layer("ground")
    for kind in ("bat", "slime", "ghost"):
        world.enemy_kinds.define(kind, hp=10, atk=0, defence=0)
    world.hero.set_floor(floor, 0, 0)
    return world


class Log(logging.Handler):
    """Collects the losses and the faults, of however many hosts."""

    def __init__(self):
        super().__init__(logging.INFO)
        self.losses, self.faults = [], []

    def emit(self, record):
        if hasattr(record, "fault"):
            self.faults.append(record.getMessage())
        self.losses += [line for line in record.getMessage().splitlines() if " is lost" in line]


class Run:
    """One playthrough, in a folder of its own."""

    def __init__(self, mod):
        self.mod, self.source, self.log = mod, mod.source, Log()

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            logging.getLogger("modhost").addHandler(self.log)
            stack.callback(logging.getLogger("modhost").removeHandler, self.log)
            (self.folder / "mods").mkdir()
            self.write("lib.lua", LIBRARY)
            self.write(self.mod.language.file, self.source)
            self.hosts = stack.enter_context(contextlib.ExitStack())
            self.start_host()
            self.close = stack.pop_all().close
        return self

    def __exit__(self, *error):
        self.close()

    def write(self, name, source):
        (self.folder / "mods" / name).write_text(source, "utf-8")

    def start_host(self):
        self.hosts.close()
        self.host = self.hosts.enter_context(SyncHost(small_world(), self.folder / "mods"))

    def type(self, line):
        """The lines of a play have nothing to say, unless they fail."""
        if reply := self.host.command(line):
            raise ModError(f"{line}: {reply}")

    def do(self, verb, argument):
        host, hero = self.host, self.host.game.hero
        match verb:
            case "wait":
                for _ in range(int(argument / TICK)):
                    host.tick(TICK)
            case "step":
                host.run(hero.mover.move, ["left" if hero.x else "right"])
            case "kill":
                for enemy in [enemy for enemy in hero.map.enemies if enemy.x == argument]:
                    host.run(enemy.hurt, enemy.hp)
            case "clear":
                for n in range(1, argument + 1):
                    self.do("stop", n)
                    self.do("kill", n)
            case "restore":
                host.save(self.folder / "save.json")
                self.start_host()
                self.host.restore(self.folder / "save.json")
            case "reload":
                host.reload("m")
            case "edit":
                self.source = edited(self.source, self.mod.language, Random(argument))
                self.write(self.mod.language.file, self.source)
                host.reload("m")
            case "undo":
                # `back` returns to the moment at which the first line was shown.
                self.type("talk")
                self.type("next")
                for move in argument:
                    self.do(*move)
                for line in ("back", "next", "next"):
                    self.type(line)
            case _:
                self.type(f"{verb} {argument}")

    def state(self):
        """Flat, so that a difference has a name. It has no game time, which undo leaves alone."""
        host, world = self.host, self.host.game
        storage = dict(host.mods["m"].storage)
        counts, handles = storage.pop("counts", {}), storage.pop("handles", {})
        state = {f"count {key}": n for key, n in entries(counts) if n}
        state |= {f"handles {n}": len(held) for n, held in entries(handles)}
        state |= {key: sorted(n for n, _ in entries(table)) for key, table in storage.items()}
        state |= {name: getattr(world.hero, name) for name in ("x", "atk", "defence", "shield")}
        state["enemies"] = sorted((enemy.x, enemy.y) for enemy in world.hero.map.enemies)
        for name in world.enemy_kinds.names():
            kind = world.enemy_kinds.get(name)
            state[f"kind {name}"] = kind.hp, kind.atk
        for line in host.command("help").splitlines():
            if "spell" in (name := line.split()[0]):
                state[f"command {name}"] = host.command(name)
        return state


def entries(table):
    """A Lua table whose keys happen to be 1, 2, 3 arrives as a list."""
    return table.items() if isinstance(table, dict) else enumerate(table, 1)


@dataclass
class Failure:
    kind: str
    detail: str
    source: str
    play: list  # As far as it got.
    straight: dict = field(default_factory=dict)
    interrupted: dict = field(default_factory=dict)

    def __str__(self):
        return lines(
            *(f"{n:3} {line}" for n, line in enumerate(self.source.splitlines(), 1)),
            "play: " + ", ".join(f"{verb} {argument}" for verb, argument in self.play),
            f"straight:    {dict(sorted(self.straight.items()))}",
            f"interrupted: {dict(sorted(self.interrupted.items()))}",
            f"{self.kind}: {self.detail}",
        )


class Referee:
    """Knows which bare calls each restart must name, and so what may differ from then on."""

    def __init__(self, run):
        self.run = run
        self.begun, self.lost = set(), set()

    def play(self, verb, argument):
        """Do one thing, and yield the kind and the detail of whatever is wrong in the log."""
        run, old_source = self.run, self.run.source
        try:
            run.do(verb, argument)
        except ModError as error:
            yield "error", str(error)
        for fault in run.log.faults:
            yield "fault", fault

        self.begun |= {call for call in run.mod.bare if call.command == verb}
        losses, run.log.losses = run.log.losses, []
        if verb == "undo":  # A transient timer is no part of the state, so it is not turned back.
            self.lost |= {c for c in self.begun if c.is_transient and c.mark == "bare_every"}
        if verb in RESTARTS:
            for call in run.mod.bare:
                if call in self.begun and not call.is_transient:
                    place = f"{run.mod.language.file}:{call.line_in(old_source)}:"
                    if not any(place in loss for loss in losses):
                        yield "silent loss", f"nothing names {place} in {losses}"
                    losses = [loss for loss in losses if place not in loss]
            self.lost |= self.begun
            self.begun = set()
        for loss in losses:
            yield "needless loss", loss

    def differences(self, straight, interrupted):
        for key in sorted(straight.keys() | interrupted.keys()):
            is_excused = any(call.mark in key for call in self.lost)
            if straight.get(key) != interrupted.get(key) and not is_excused:
                yield "difference", f"{key} is {interrupted.get(key)}, not {straight.get(key)}"


def check(seed, language, *, with_bare=False):
    """Return the first `Failure` of a seed, or None."""
    random = Random(seed)
    mod = write_mod(random, language, with_bare=with_bare)
    play = random_play(random, mod)

    with Run(mod) as run:
        referee, states = Referee(run), []
        for n, (verb, argument) in enumerate(play, 1):
            if verb not in INTERRUPTIONS:
                for kind, detail in referee.play(verb, argument):
                    return Failure(f"{kind} with no interruption", detail, run.source, play[:n])
            states.append(run.state() if verb in COMPARED else {})

    with Run(mod) as run:
        referee = Referee(run)
        for n, ((verb, argument), straight) in enumerate(zip(play, states, strict=True), 1):
            problems = list(referee.play(verb, argument))
            state = run.state() if verb in COMPARED else {}
            problems += referee.differences(straight, state)
            if problems:
                return Failure(*problems[0], run.source, play[:n], straight, state)
    return None
