"""Writes a random mod, in Lua or Python, whose play no restart or undo may change.

Whatever a piece does shows in a count of its own, in the hero, in a registry or as a command.
Each command takes a number `n` that no other line of the play has, so a call that is mixed up
with another from the same place counts a different amount.
"""

import itertools
import re
import textwrap
from dataclasses import dataclass

FN = "<fn>"  # Where a statement takes the function that `passing` gives it.
ROWS = 6  # The hero walks in row 0. Each place that spawns an enemy has one of the others.

# One export cleans up after its caller, and one leaves that to the host. The script is for undo.
LIBRARY = """\
local hero, A = mod.game.hero, mod.actions
mod:export("watch", function(fn)
  local hook = hero.mover:add_hook({ on_step_end = function() fn() end })
  mod.caller:defer(function() hook:cancel() end)
end)
mod:export("boost", function(n) hero:add_modifier("defence", { flat = n }) end)
mod:script("talk", { A.say("One."), A.say("Two.") })
mod:command("talk", function() mod:play("talk") end)
"""


def lines(*statements):
    return "\n".join(statement for statement in statements if statement)


def indented(*statements):
    return textwrap.indent(lines(*statements), "    ")


class Lua:
    file = "m.lua"
    comment = "--"
    helpers = textwrap.dedent("""\
        local function count(key, n)
            mod.storage.counts[key] = (mod.storage.counts[key] or 0) + n
        end
        local function hold(n, handle)
            mod.storage.handles[n] = mod.storage.handles[n] or {}
            table.insert(mod.storage.handles[n], handle)
        end
        local function stop(n)
            for _, handle in ipairs(mod.storage.handles[n] or {}) do handle:cancel() end
            mod.storage.handles[n] = nil
        end
        local function enlist(key, n) mod.storage[key][n] = true end
        local function strike(key, n) mod.storage[key][n] = nil end""")

    def program(self, helpers, start_up, is_nested):
        top = "local hero = mod.game.hero"
        if is_nested:
            return lines("function awake(mod)", indented(top, helpers, start_up), "end")
        return lines(top, helpers, start_up)

    def call(self, method, *args, **options):
        if options:
            args = *args, self.table(**options)
        return f"{method}({', '.join(map(str, args))})"

    def table(self, **fields):
        return "{ " + ", ".join(f"{key} = {value}" for key, value in fields.items()) + " }"

    def local(self, name, value):
        return f"local {name} = {value}"

    def declare(self, name):
        return f"local {name}"

    def shared(self, name):
        return ""

    def function(self, name, parameter, *body):
        return lines(f"local function {name}({parameter})", indented(*body), "end")

    def passing(self, statement, name, *body, parameter=""):
        code = lines(*body)
        code = f"\n{indented(code)}\n" if "\n" in code else f" {code} "
        return statement.replace(FN, f"function({parameter}){code}end")

    def answer(self, value, parameter=""):
        return f"function({parameter}) return {value} end"

    def when(self, condition, *body):
        return lines(f"if {condition} then", indented(*body), "end")

    def each_stored(self, name, key, *body):
        return lines(f'for {name} in pairs(mod.storage["{key}"]) do', indented(*body), "end")

    def stored_table(self, key):
        return f"mod.storage.{key} = mod.storage.{key} or {{}}"

    def numbered(self, text):
        return f'"{text}" .. n'

    def number(self, word):
        return f"tonumber({word})"


class Python:
    file = "m.py"
    comment = "#"
    helpers = textwrap.dedent("""\
        def count(key, n):
            mod.storage["counts"][key] = mod.storage["counts"].get(key, 0) + n
        def hold(n, handle):
            mod.storage["handles"].setdefault(n, []).append(handle)
        def stop(n):
            for handle in mod.storage["handles"].pop(n, []):
                handle.cancel()
        def enlist(key, n):
            mod.storage[key][n] = True
        def strike(key, n):
            mod.storage[key].pop(n, None)""")

    def program(self, helpers, start_up, is_nested):
        if is_nested:
            return lines("def awake(mod):", indented("hero = mod.game.hero", helpers, start_up))
        top = lines("global mod, hero", "mod, hero = this, this.game.hero")
        begin = self.function("begin", "this", top, start_up)
        return lines(helpers, begin, self.function("awake", "mod", "begin(mod)"))

    def call(self, method, *args, **options):
        keywords = [f"{key}={value}" for key, value in options.items()]
        return f"{method.replace(':', '.')}({', '.join([*map(str, args), *keywords])})"

    def table(self, **fields):
        return "{" + ", ".join(f'"{key}": {value}' for key, value in fields.items()) + "}"

    def local(self, name, value):
        return f"{name} = {value}"

    def declare(self, name):
        return ""

    def shared(self, name):
        return f"nonlocal {name}"

    def function(self, name, parameter, *body):
        return lines(f"def {name}({parameter}):", indented(*body))

    def passing(self, statement, name, *body, parameter=""):
        code = lines(*body)
        if "\n" in code or " = " in code:
            return lines(self.function(name, parameter, code), statement.replace(FN, name))
        return statement.replace(FN, self.answer(code, parameter))

    def answer(self, value, parameter=""):
        return f"lambda {parameter}".strip() + f": {value}"

    def when(self, condition, *body):
        return lines(f"if {condition}:", indented(*body))

    def each_stored(self, name, key, *body):
        return lines(f'for {name} in mod.storage["{key}"]:', indented(*body))

    def stored_table(self, key):
        return f'mod.storage.setdefault("{key}", {{}})'

    def numbered(self, text):
        return f'"{text}" + str(n)'

    def number(self, word):
        return f"int({word})"


LANGUAGES = {"lua": Lua(), "python": Python()}


@dataclass(frozen=True)
class Bare:
    """A registration from play that nothing keeps, and so every restart loses."""

    command: str
    mark: str  # Is in the call's line, and in the name of every part of the state that it affects.
    is_transient: bool

    def line_in(self, source):
        [number] = [n for n, line in enumerate(source.split("\n"), 1) if f'"{self.mark}' in line]
        return number


@dataclass(frozen=True)
class Mod:
    language: Lua | Python
    source: str
    commands: list[str]
    bare: list[Bare]


class Writer:
    """Each piece returns statements that may use `n`, and may add to the helpers and start-up."""

    def __init__(self, random, language):
        self.random, self.code = random, language
        self.helpers, self.start_up = [], []
        self.serials = itertools.count(1)
        self.free_rows = list(range(1, ROWS))

    def mod(self, with_bare):
        code = self.code
        commands = [self.name("do") for _ in range(self.random.randint(2, 4))]
        for name in commands:
            self.command(name, *self.some(self.in_command))
        self.command("stop", "stop(n)")
        for _ in range(self.random.randint(0, 2)):
            self.start_up.append(f"{self.helper(self.lasting())}(1)")
        bare = self.bare_calls() if with_bare else []

        self.random.shuffle(self.start_up)
        start_up = lines(code.stored_table("counts"), code.stored_table("handles"), *self.start_up)
        source = code.program(lines(code.helpers, *self.helpers), start_up, self.maybe())
        return Mod(code, source + "\n", commands + [call.command for call in bare], bare)

    # Small parts.

    def name(self, word):
        return f"{word}{next(self.serials)}"

    def maybe(self, chance=0.5):
        return self.random.random() < chance

    def some(self, piece, *args):
        return [piece(*args) for _ in range(self.random.randint(1, 3))]

    def one_of(self, pieces):
        return self.random.choice(pieces)()

    def delay(self):
        """Never a whole number, as a period is: nothing ends just as its own `every` is due."""
        return self.random.randint(0, 8) + 0.5

    def count(self, word, amount="n"):
        return f'count("{self.name(word)}", {amount})'

    def note(self):
        """A line for an edit to reword."""
        return self.code.call("mod:log", f'"{self.name("note")}"') if self.maybe() else ""

    def after(self, *body, delay=None):
        statement = self.code.call("mod:after", delay or self.delay(), FN)
        return self.code.passing(statement, self.name("fire"), *body)

    def helper(self, *body):
        name = self.name("helper")
        self.helpers.append(self.code.function(name, "n", *body))
        return name

    def command(self, name, *body):
        code = self.code
        statement = code.call("mod:command", f'"{name}"', FN)
        body = code.local("n", code.number("word")), *body
        self.start_up.append(code.passing(statement, f"on_{name}", *body, parameter="word"))

    def spawn(self):
        boss = self.name("boss")
        call = self.code.call("hero.map:spawn_enemy", '"bat"', "n", self.free_rows.pop())
        return boss, self.code.local(boss, call)

    # Registrations. `into` is the statement that takes the handle.

    def every(self, *body, into="{}"):
        statement = into.format(self.code.call("mod:every", self.random.randint(1, 3), FN))
        body = body or (self.note(), self.count("every"))
        return self.code.passing(statement, self.name("beat"), *body)

    def modifier(self, attribute="atk", amount="n", into="{}"):
        kind = self.random.choice(["flat", "percent"]) if attribute == "atk" else "flat"
        return into.format(self.code.call("hero:add_modifier", f'"{attribute}"', **{kind: amount}))

    def hook(self, effect=None):
        statement = self.code.call("hero.mover:add_hook", on_step_end=FN)
        return self.code.passing(statement, self.name("stepped"), effect or self.count("hook"))

    def listener(self, effect=None):
        statement = self.code.call("mod.events:on", '"enter"', FN)
        effect = effect or self.count("listener")
        return self.code.passing(statement, self.name("entered"), effect, parameter="event")

    def spell(self, name=None):
        name = self.code.numbered(f"{name or self.name('spell')}_")
        return self.code.call("mod:command", name, self.code.answer(name))

    def enemy_kinds(self, method, *args, **fields):
        registry = self.code.call("mod:registry", '"enemy_kind"')
        return self.code.call(f"{registry}:{method}", *args, **fields)

    def adding_patch(self, kind="slime", amount="n"):
        change = self.code.answer(self.code.table(hp=f'old["hp"] + {amount}'), "old")
        return self.enemy_kinds("patch", f'"{kind}"', change)

    def setting_patch(self):
        """The last one wins, so this shows the order in which they come back."""
        return self.enemy_kinds("patch", '"slime"', self.code.table(atk="n"))

    def definition(self):
        name = self.code.numbered(f"{self.name('kind')}_")
        return self.enemy_kinds("define", name, hp="n", atk=1, defence=0)

    def through_library(self):
        library = self.code.call("mod:api", '"lib"')
        if self.maybe():
            return f"{library}.boost(n)"
        return self.code.passing(f"{library}.watch({FN})", self.name("seen"), self.count("library"))

    def lasting(self):
        """What start-up can make again without any difference."""
        return self.one_of([self.every, self.modifier, self.hook, self.listener, self.adding_patch])

    # What play begins.

    def in_command(self):
        if self.free_rows and self.maybe(0.2):
            return self.tied_keep() if self.maybe(0.7) else self.haunting()
        return self.in_play()

    def in_play(self):
        if self.maybe(0.4):
            return self.keep(into=self.random.choice(["{}", "hold(n, {})"]))
        return self.one_of(
            [
                self.closure,
                self.shared_table,
                self.shared_variable,
                self.named_function,
                self.shared_helper,
                self.chain,
                self.put_off,
                self.stored_handle,
                self.potion,
                self.countdown,
                self.restarted_from_storage,
            ]
        )

    def closure(self):
        amount = self.name("own")
        timer = self.after(self.note(), self.count("closure", amount))
        return lines(self.code.local(amount, "n * 2"), timer)

    def shared_table(self):
        pot = self.name("pot")
        return lines(
            self.code.local(pot, self.code.table(total=1)),
            self.after(f'{pot}["total"] = {pot}["total"] + n', delay=(delay := self.delay())),
            self.after(self.note(), self.count("table", f'{pot}["total"]'), delay=delay + 3),
        )

    def shared_variable(self):
        total = self.name("total")
        return lines(
            self.code.local(total, 1),
            self.after(self.code.shared(total), f"{total} = {total} + n", delay=2.5),
            self.after(self.count("variable", total), delay=self.delay() + 3),
        )

    def named_function(self):
        name = self.name("ring")
        self.helpers.append(self.code.function(name, "", self.note(), self.count("named", 1)))
        return self.code.call("mod:after", self.delay(), name)

    def shared_helper(self):
        helper = self.helper(self.after(self.note(), self.count("shared")))
        self.start_up.append(f"{helper}(0)")  # Once fired it begins anew, so it counts nothing.
        return f"{helper}(n)"

    def chain(self):
        hop = self.name("hop")
        again = self.after(self.note(), self.count("chain"), f"{hop}(left - 1)", delay=1.5)
        return lines(
            self.code.function(hop, "left", self.code.when("left > 0", again)), f"{hop}(4)"
        )

    def put_off(self):
        return self.after(self.note(), self.in_play())

    def stored_handle(self):
        return self.random.choice([self.every, self.modifier])(into="hold(n, {})")

    def potion(self):
        handle = self.name("own")
        effect = self.random.choice([self.every, self.modifier])(into=self.code.local(handle, "{}"))
        return lines(effect, self.after(self.note(), self.code.call(f"{handle}:cancel")))

    def countdown(self):
        """An `every` whose handle only it holds."""
        code, timer, left = self.code, self.name("own"), self.name("left")
        body = (
            code.shared(left),
            f"{left} = {left} - 1",
            self.count("countdown"),
            code.when(f"{left} == 0", code.call(f"{timer}:cancel")),
        )
        every = self.every(*body, into=f"{timer} = {{}}")
        return lines(code.local(left, 3), code.declare(timer), every)

    def restarted_from_storage(self):
        key = self.name("fuses")
        boom = self.helper(self.note(), f'strike("{key}", n)', self.count("fuse"))
        if self.maybe():
            light = self.helper(self.after(f"{boom}(n)"))
            lit, relit = f"{light}(n)", f"{light}(fuse)"
        else:  # The same code in two places, with its capture called differently.
            statement = self.code.call("mod:after", self.delay(), FN)
            lit = self.code.passing(statement, "", f"{boom}(n)")
            relight = self.code.passing(statement, "", f"{boom}(fuse)")
            self.helpers.append(self.code.function(name := self.name("relight"), "fuse", relight))
            relit = f"{name}(fuse)"
        restart = self.code.each_stored("fuse", key, relit)
        self.start_up.append(lines(self.code.stored_table(key), restart))
        return lines(f'enlist("{key}", n)', lit)

    def haunting(self):
        """A timer that captures an enemy, which may be dead by then."""
        boss, spawn = self.spawn()
        return lines(spawn, self.after(self.count("haunting", f"{boss}.alive and n or -n")))

    def keep(self, into="{}", depth=0, **options):
        if self.maybe(0.4):
            options["seconds"] = self.delay() + 2
        statement = into.format(self.code.call("mod:keep", FN, **options))
        body = self.note(), *self.some(self.in_keep, depth)
        return self.code.passing(statement, self.name("kept"), *body)

    def tied_keep(self):
        boss, spawn = self.spawn()
        return lines(spawn, self.keep(self.random.choice(["{}", "hold(n, {})"]), tied_to=boss))

    def in_keep(self, depth):
        if depth < 2 and self.maybe(0.15):
            return self.keep(depth=depth + 1)
        return self.one_of(
            [
                self.lasting,
                self.lasting,
                self.lasting_shared_with_start_up,
                self.spell,
                self.setting_patch,
                self.definition,
                self.through_library,
                self.kept_after,
            ]
        )

    def lasting_shared_with_start_up(self):
        helper = self.helper(self.lasting())
        self.start_up.append(f"{helper}(1)")
        return f"{helper}(n)"

    def kept_after(self):
        # A quarter off, so that it is never due just as a `keep` around it ends.
        return self.after(self.note(), self.count("kept"), delay=self.delay() + 0.25)

    # What a restart loses.

    def bare_calls(self):
        # Each amount is 1, so that play's call looks just like start-up's from the same helper.
        calls = {
            "bare_hook": self.hook('count("bare_hook", 1)'),
            "bare_listener": self.listener('count("bare_listener", 1)'),
            "bare_every": self.every('count("bare_every", 1)'),
            "bare_spell": self.spell("bare_spell"),
            "ghost": self.adding_patch("ghost", 1),
            "shield": self.modifier("shield", 1),
        }
        marks = self.random.sample(list(calls), self.random.randint(1, 3))
        return [self.bare_call(mark, calls[mark]) for mark in marks]

    def bare_call(self, mark, statement):
        if self.maybe(0.4):
            helper = self.helper(statement)
            self.start_up.append(f"{helper}(0)")
            statement = f"{helper}(n)"
        bare = Bare(self.name("risk"), mark, is_transient=self.maybe(0.3))
        if bare.is_transient:
            transient = self.code.call("mod:transient", FN)
            statement = self.code.passing(transient, self.name("passing"), statement)
        self.command(bare.command, statement)
        return bare


def write_mod(random, language, *, with_bare=False):
    return Writer(random, LANGUAGES[language]).mod(with_bare)


def edited(source, language, random):
    """Move lines and spare functions about, and reword one note or rename one local.

    Only one: of two edited functions with the same label, neither need be recognised.
    """
    if words := sorted(set(re.findall(r"\b(?:note|own)\d+x*\b", source))):
        source = re.sub(rf"\b{random.choice(words)}\b", r"\g<0>x", source)

    spares = [line for line in source.splitlines() if "spare" in line]
    rest = [line for line in source.splitlines() if "spare" not in line]
    spare = language.function(f"spare{len(spares)}", "", f"return {len(spares)}")
    for line in [*spares, " ".join(spare.split())]:
        tops = [n for n, text in enumerate(rest) if re.match("def |(local )?function ", text)]
        rest.insert(random.choice(tops), line)
    for _ in range(random.randint(0, 3)):
        rest.insert(random.randrange(len(rest)), f"{language.comment} A remark.")
    return "\n".join(rest) + "\n"
