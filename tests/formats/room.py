"""The game of the kept recordings. It is not the tower, whose balance may change."""

from modhost.world import World


class Room(World):
    def __init__(self):
        super().__init__()
        floor = self.add_map("room", 12, 12)
        floor.add_layer("ground").set_block(self.blocks.define("wall", solid=True), 5, 5)
        self.hero.set_floor(floor, 6, 11)
        self.hero.mover.step_time = 0.1

    def attach(self, context):
        super().attach(context)
        context.commands.add("up", lambda: self.hero.mover.move(["up"]))
