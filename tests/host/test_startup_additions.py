"""`StartupAdditions`, in a game that is no tile world."""

from modhost import Exposed, StartupAdditions, expose


class Ship:
    name: Exposed[str]

    def __init__(self, name):
        self.name, self.exists, self.is_in_play = name, True, True

    def set_in_play(self, in_play):
        self.is_in_play = in_play

    def withdraw(self):
        self.exists = False


class Harbour:
    def __init__(self):
        self.ships, self.additions = [], StartupAdditions()

    def attach(self, context):
        self.additions.attach(context, ())

    @expose
    def launch(self, name: str) -> Ship:
        def create():
            self.ships.append(Ship(name))
            return self.ships[-1]

        return self.additions.make(("ship", name), create)

    def afloat(self):
        return [each.name for each in self.ships if each.exists and each.is_in_play]


def test_what_start_up_makes_exists_once_follows_an_edit_and_leaves_with_its_mod(mods, start):
    mods.write("m.lua", 'mod.game:launch("Gull")')
    host = start(Harbour())
    host.reload("m")
    assert host.game.afloat() == ["Gull"]
    mods.write("m.lua", 'mod.game:launch("Tern")')
    host.reload("m")
    assert host.game.afloat() == ["Tern"]
    host.unload("m")
    assert host.game.afloat() == []
