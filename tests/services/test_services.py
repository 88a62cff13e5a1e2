import gc
import weakref

import pytest

from modhost import ModError, Service
from modhost.services import menu, say


class Counter(Service):
    def __init__(self, data):
        self.data = data
        self.given = []

    def serialize(self):
        if isinstance(self.data, Exception):
            raise self.data
        return self.data

    def deserialize(self, data):
        self.given.append(data)


def stored(host):
    """The till's items, as its menu counts them."""
    run = host.scripts.play("shop:own")
    run.advance()
    return int(run.line.text.split()[0]) - 2


def test_chained_triggers_run_in_order_and_only_when_played(host, play, game):
    chain = host.services.get("till").add("a").add("b").trigger("add", "c")
    assert game.notes == []
    assert play(chain).state == "ended"
    assert game.notes == ["a", "b", "c"]


@pytest.mark.parametrize("args", [(3,), (), ("a", "b")])
@pytest.mark.parametrize("language", ["py"])
def test_a_trigger_with_wrong_arguments_is_refused(do, args):
    with pytest.raises(ModError, match=r"add\(item\)"):
        do("add", *args)


def test_lua_triggers_a_service_of_either_language(mods, host, game):
    mods.write("z.lua", 'mod:script("s", mod.services:get("till"):add("x"):add("y")):play()')
    host.rescan()
    assert game.notes == ["x", "y"]


def test_an_unknown_or_taken_name_raises(host):
    with pytest.raises(ModError, match=r"no service 'til'.*till"):
        host.services.get("til")
    host.services.register("till", Service())
    with pytest.raises(ModError, match="game has a service 'till' already"):
        host.services.register("till", Service())


def test_a_handler_is_found_by_name_after_a_reload(host, play, do, write_till, game):
    run = play(say("1"), do("add", "a"))
    write_till("note(item)", 'note("new")')
    host.reload("shop")
    run.advance()
    assert game.notes == ["new"]


def test_a_missing_handler_warns_and_does_nothing(play, do, log):
    assert play(do("nothing"), say("next")).line.text == "next"
    assert "skips 'nothing', which till lacks" in log()[-1]


def test_a_script_keeps_no_unloaded_service_alive(host, play, do):
    run = play(menu("?", ("buy", do("add", "a"))))
    service = weakref.ref(host.services.get("till"))
    host.unload("shop")
    gc.collect()
    assert service() is None
    run.choose(1)
    assert run.state == "ended"


def test_data_survives_reload_and_unload(host, play, do):
    play(do("add", "a"))
    host.reload("shop")
    host.unload("shop")
    host.load("shop")
    assert stored(host) == 1


def test_a_reload_whose_deserialize_raises_rolls_back_with_the_data(host, play, do, write_till):
    play(do("add", "a"))
    write_till("self.items = data", "self.items = data.no.such")
    with pytest.raises(ModError):
        host.reload("shop")
    host.faults.clear()
    assert stored(host) == 1


def test_a_serialize_that_raises_is_one_fault_and_keeps_the_data(host, play, do, write_till):
    play(do("add", "a"))
    write_till("return self.items", "return self.items.no.such")
    host.reload("shop")
    play(do("add", "b"), say("1"), say("2")).advance()
    write_till()
    host.reload("shop")
    assert host.faults.pop().mod == "shop"
    assert stored(host) == 1


def test_a_returned_reference_cannot_change_the_past(host, play):
    counter = host.services.register("counter", Counter({"seen": [1]}))
    run = play(say("1"), say("2"))
    for _ in range(2):
        counter.data["seen"].append(2)
        run.advance()
        run.undo()
        assert counter.given[-1] == {"seen": [1]}
        counter.given[-1]["seen"].append(3)


def test_no_data_means_no_deserialize(host, play):
    counter = host.services.register("counter", Counter(None))
    run = play(say("1"), say("2"))
    counter.data = 5
    run.advance()
    assert run.undo()
    assert counter.given == []


def test_on_chains_and_any_awaitable_is_waited_for(host, play):
    class Pause:
        def __await__(self):
            return host.clock.wait(1).__await__()

    service = Service()
    assert service.on("pause", lambda ctx: Pause()) is service
    run = play(service.trigger("pause"))
    assert run.state == "waiting"
    host.tick(1)
    assert run.state == "ended"


@pytest.mark.parametrize("action", ["broken", "breaks_late"])
def test_a_failing_handler_stops_the_script_with_its_mods_fault(host, play, do, game, action):
    run = play(do(action), do("add", "never"))
    host.tick(1)
    fault = host.faults.pop()
    assert (run.state, game.notes, fault.mod) == ("failed", [], "shop")
    assert "jammed" in fault.message


def test_a_service_can_keep_a_grid_of_two_million_numbers(mods, start):
    mods.write(
        "fog.py",
        """
        from modhost import Service

        class Fog(Service):
            def serialize(self):
                return [0] * 2_000_000

        def awake(mod):
            mod.services.register("fog", Fog())
        """,
    )
    assert start().faults == []
