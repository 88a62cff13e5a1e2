import functools


class Hen:
    def __init__(self):
        self.eggs = 0

    def lay(self, count=1):
        self.eggs += count


def awake(mod):
    mod.storable("Hen", Hen)
    fed = 0

    def count():
        mod.storage["fed"] = fed

    def feed():
        nonlocal fed
        fed += 1
        hen = mod.storage["hen"] = Hen()
        mod.after(7, hen.lay)
        mod.after(8, functools.partial(hen.lay, 10))
        mod.after(9, count)

    mod.command("feed", feed)
