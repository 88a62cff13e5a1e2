"""What the seed mods import. Nothing here does more than note that it was called."""

PROOF = 4711
"""The argument with which a seed's source makes its own calls. No save or dictionary has it."""

notes = []


def note(what):
    notes.append(what)


def unless_proved(what, args):
    if [each for each in args if type(each) is int] != [PROOF]:
        note(what)


def _ringing(what):
    return lambda *args, **keywords: note(what)


class Bell:
    def __init__(self, *args, **keywords):
        unless_proved("an imported class", args)

    __call__ = _ringing("an imported callable object")
    run = staticmethod(_ringing("a member of an imported class or object"))

    def toll(self, *args, **keywords):
        note("an imported bound method")


ring = _ringing("an imported function")
run = _ringing("a function of an imported module")
bell = Bell(PROOF)
toll = bell.toll
TABLE = {"run": _ringing("a function in an imported dict")}
ROW = [_ringing("a function in an imported list")]
SPARE = {"run": _ringing("a function in an imported dict that the mod assigns to a name")}
