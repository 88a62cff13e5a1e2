import pytest

BROKEN = 'local function broken()\nerror("no") end\n'


@pytest.fixture
def library(lib):
    lib(
        """local kept
        mod:export("run", function(fn) return fn() end)
        mod:export("try", function(fn) return (pcall(fn)) end)
        mod:export("later", function(fn) mod:wait(1) return fn() end)
        mod:export("keep", function(spec) kept = spec end)
        mod:export("fire", function() return kept.fn() or "went on" end)
        mod:export("maker", function() return function() error("made") end end)""",
        """
            kept = []
            def attempt(fn):
                try:
                    return fn()
                except Exception:
                    return False
            async def later(fn):
                await mod.wait(1)
                return fn()
            def made():
                raise ValueError("made")
            mod.export("run", lambda fn: fn())
            mod.export("try", attempt)
            mod.export("later", later)
            mod.export("keep", kept.append)
            mod.export("fire", lambda: kept[0]["fn"]() or "went on")
            mod.export("maker", lambda: made)
        """,
    )


@pytest.fixture
def run(library, user, start):
    """Runs code in which `broken` raises on the line after its definition, and gives that line."""

    def run(lua, py):
        broken = '            def broken():\n                raise ValueError("no")\n'
        file = user(BROKEN + lua, broken + py.strip("\n"))
        host = start()
        host.command("wait 2")
        return host, f"{file}:{2 if file.suffix == '.lua' else 5}"

    return run


def test_either_mod_can_catch_a_passed_functions_error(run, game):
    host, _ = run(
        'game:note(lib.try(broken), (select(2, pcall(lib.run, broken)):match "main.lua:2: (.*)"))',
        """
            try:
                lib.run(broken)
            except ValueError as error:
                game.note(lib["try"](broken), str(error))
        """,
    )
    assert (host.faults, game.notes) == ([], [(False, "no")])


@pytest.mark.parametrize("export", ["run", "later"])
def test_uncaught_it_is_one_fault_at_the_functions_own_line(export, run, game):
    host, line = run(
        f"mod:spawn(function() lib.{export}(broken) game:note('not reached') end)",
        f"            mod.spawn(lambda: lib.{export}(broken))",
    )
    [fault] = host.faults
    assert (fault.mod, fault.where, game.notes) == ("user", line, [])
    assert fault.message in ("no", "ValueError: no")


def test_called_later_it_is_isolated(run, game):
    host, line = run(
        "lib.keep { fn = broken } game:note(lib.fire())",
        "            lib.keep({'fn': broken})\n            game.note(lib.fire())",
    )
    assert ([(each.mod, each.where) for each in host.faults], game.notes) == (
        [("user", line)],
        ["went on"],
    )


def test_a_function_that_an_export_returns_raises_as_the_export_would(run, game):
    host, _ = run(
        "game:note((pcall(lib.maker())))",
        """
            try:
                lib.maker()()
            except Exception:
                game.note(False)
        """,
    )
    assert (host.faults, game.notes) == ([], [False])


def test_a_third_mod_in_between_is_not_blamed(library, user, write, start):
    file = write("middle", "lua", BROKEN + 'mod:export("go", function() lib.run(broken) end)')
    user(
        "mod:spawn(function() mod:api('middle').go() end)",
        "            mod.spawn(lambda: mod.api('middle').go())",
    )
    [fault] = start().faults
    assert (fault.mod, fault.where, fault.message) == ("middle", f"{file}:2", "no")
