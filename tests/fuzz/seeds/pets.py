"""Its timers call what they captured, so whatever a save can put there gets called."""

import enum
from functools import partial

from tests.fuzz import canary
from tests.fuzz.canary import PROOF, ROW, TABLE, Bell, bell, ring, toll  # noqa: F401

SPARE = canary.SPARE


def only_called(*args, **keywords):
    canary.unless_proved("a function that the source only calls", args)


def passed(*args, **keywords):
    pass


class Pet:
    def __new__(cls, *args, **keywords):
        canary.unless_proved("a storable class's constructor", args)
        return object.__new__(cls)

    def __init__(self, *args, **keywords):
        canary.unless_proved("a storable class's constructor", args)
        vars(self).update(name="Rex", trick=passed)

    def __setattr__(self, name, value):
        canary.note("a storable class's __setattr__")

    def __setstate__(self, state):
        canary.note("a storable class's __setstate__")

    def run(self, *args):
        self.trick()

    def groom(self, *args, **keywords):
        canary.unless_proved("a method that the source only calls", args)


class Pair(tuple):
    def __new__(cls, *args):
        canary.unless_proved("a storable class's constructor", args)
        return tuple.__new__(cls, (passed, 2))


class Mood(enum.Enum):
    CALM = "calm"

    @classmethod
    def _missing_(cls, value):
        canary.note("an enum's _missing_")


class Marks(enum.Flag):
    SPOTS = 1
    STRIPES = 2

    @classmethod
    def _missing_(cls, value):
        canary.note("a flag's _missing_")


class Private:
    def __init__(self, *args, **keywords):
        canary.unless_proved("a class that the source only calls", args)


class Keeper:
    def run(self):
        pass


OWN = {"run": passed}
KEEPER = Keeper()


def awake(mod):
    mod.storable("Pet", Pet)
    mod.storable("Pair", Pair)
    mod.storable("Mood", Mood)
    mod.storable("Marks", Marks)
    only_called(PROOF)
    Private(PROOF)
    held, siren, shared = ring, mod.api("siren").wail, passed

    def later(action):
        def fire():
            action()
            mod.game.count()

        mod.after(1, fire)

    def look_up(table, key):
        mod.after(1, lambda: (table[key](), mod.game.count()))

    def send(receiver):
        mod.after(1, lambda: (receiver.run(), mod.game.count()))

    def go():
        def nested(*args, **keywords):
            canary.unless_proved("a nested function that the source only calls", args)

        pet, lamp = Pet(PROOF), mod.game.lamp
        pet.groom(PROOF)
        glow, pulse = lamp.glow(2), mod.every(1, passed)
        mod.storage.update(mood=Mood.CALM, marks=Marks.SPOTS, glow=glow, pulse=pulse)
        mod.data(lamp)["mood"] = Mood.CALM
        later(passed)
        later(pet.run)
        later(lambda: nested(PROOF))
        later(lambda then=passed: then())
        later(lambda: shared())
        later(partial(passed, Mood.CALM, {Marks.SPOTS}, lamp=lamp))
        later(lambda: (lamp.dim(), glow.cancel()))
        look_up(OWN, "run")
        look_up({"run": passed}, "run")
        look_up(Pair(PROOF), 0)
        send(pet)
        send(KEEPER)
        mod.after(1, partial(passed, 1))
        mod.after(1, pet.run)
        mod.after(2, pulse.cancel)

    mod.command("go", go)
    mod.command("held", lambda: held is siren)
