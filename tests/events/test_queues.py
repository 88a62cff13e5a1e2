import pytest

from modhost import Limits
from tests.events.helpers import faults, only_fault, put
from tests.host.cast import both_languages

DAMAGE = "class Damage(Event):\n    amount: int\n"


def notes_by_tick(host, ticks):
    return [(host.tick(), host.game.take_notes())[1] for _ in range(ticks)]


def test_what_is_sent_is_seen_by_every_reader_in_the_next_tick_only(mods, start):
    body = """
        local reader = events:queue("q").reader
        mod:system(function()
          for _, e in ipairs(reader) do note(e.n) e.n = 0 end
          note(reader:is_empty(), #reader:to_list())
        end)
        """
    put(mods, "a.lua", body)
    body = """
        reader = events.queue("q").reader
        def read():
            for e in reader:
                note((e.n, len(e.tags)))
                e.tags.append(1)
        mod.system(read)
        mod.system(read)
        """
    put(mods, "b.py", body)
    host = start()
    queue, data = host.events.queue("q"), {"n": 1, "tags": []}
    queue.writer.send(data)
    data["n"] = 2
    queue.writer.send(data)
    data["tags"].append("too late")
    assert queue.reader.is_empty()
    assert notes_by_tick(host, 2) == [[1, 2, (False, 2), *[(1, 0), (2, 0)] * 2], [(True, 0)]]


@pytest.mark.parametrize("base", ["Event", "BaseModel"])
def test_queued_events_go_from_lua_to_python_and_back(mods, start, base):
    top = f"""
        class Damage({base}):
            amount: int
        class Died({base}):
            by: int = 0
        def fight(hits: EventReader[Damage], deaths: EventWriter[Died],
                  again: EventWriter[Damage], raw: EventReader[Literal["raw"]]):
            for hit in hits:
                assert isinstance(hit, Damage)
                deaths.send(Died(by=hit.amount))
                if hit.amount > 1:
                    again.send(Damage(amount=hit.amount - 1))
        """
    put(mods, "a.py", "mod.system(fight)", top)
    body = """
        local deaths = events:queue("a:Died")
        events:queue("a:Damage").writer:send { amount = 2 }
        deaths.writer:send {}
        mod:system(function() for _, e in pairs(deaths.reader) do note(e.by) end end)
        """
    put(mods, "b.lua", body)
    host = start()
    assert (notes_by_tick(host, 4), faults(host)) == ([[0], [2], [1], []], [])


@pytest.mark.parametrize("sent", ["{ amount = 'x' }", "5", "events:emit('other')"])
def test_a_typed_queue_refuses_other_data_at_the_sender(mods, start, sent):
    put(mods, "a.py", "events.queue(Damage)", DAMAGE)
    put(mods, "b.lua", f"events:queue('a:Damage').writer:send({sent})")
    assert "a:Damage" in only_fault(start(), "b")


def test_a_queue_outlives_a_reload_of_its_types_mod_with_what_is_in_flight(mods, start):
    body = """
        def read(hits: EventReader[Damage]):
            for hit in hits: note(("own", hit.amount, type(hit) is Damage))
        mod.system(read)
        mod.command("hit", lambda: events.queue(Damage).writer.send(Damage(amount=7)))
        """
    put(mods, "a.py", body, DAMAGE)
    put(
        mods,
        "b.py",
        body.replace("own", "b").replace('"hit"', '"b"'),
        DAMAGE.replace("t)", "t, name='a:Damage')"),
    )
    body = "local q = events:queue('a:Damage') mod:system(function() note(#q.reader) end)"
    put(mods, "c.lua", body)
    host = start()
    host.command("hit")
    host.reload("a")
    assert notes_by_tick(host, 2) == [[("own", 7, True), ("b", 7, True), 1], [0]]


def test_a_tick_runs_in_one_order(mods, game, start):
    top = "def on_tick(mod): mod.game.note('on_tick')"
    body = """
        class Later(Subsystem):
            @scheduled("x")
            def later(self): note("scheduled")
        mod.system(lambda: note("system"))
        mod.add(Later())
        queue = events.queue("q")
        queue.writer.send(1)
        mod.after(0.001, lambda: note("timer", queue.reader.to_list()))
        """
    put(mods, "a.py", body, top)
    host = start()
    host.events.emit("x")
    host.tick()
    assert game.notes == [("timer", [1]), "scheduled", "system", "on_tick"]


@both_languages
def test_a_failing_system_silences_no_other_and_unload_removes_one(mods, start, language):
    broken = {"lua": "mod:system(function() error('no') end)", "py": "mod.system(lambda: 1 / 0)"}
    put(mods, f"a.{language}", broken[language])
    put(mods, "b.lua", "mod:system(function() note('b') end)")
    host = start()
    assert notes_by_tick(host, 1) == [["b"]]
    host.unload("a")
    host.unload("b")
    assert notes_by_tick(host, 1) == [[]]
    assert only_fault(host, "a")


def test_a_system_with_a_parameter_that_cannot_be_filled_is_refused(mods, start):
    put(mods, "a.py", "mod.system(lambda hits: None)")
    assert "parameter 'hits'" in only_fault(start(), "a")


@pytest.mark.parametrize(
    ("limits", "kept"), [({"queued_events": 10}, 10), ({"queued_bytes": 35_000}, 3)]
)
def test_a_flood_is_the_senders_fault_and_others_still_send(mods, start, limits, kept):
    flood = "while true do events:queue('q').writer:send(('x'):rep(10000)) end"
    put(mods, "a.lua", f"mod:system(function() {flood} end)")
    put(mods, "b.py", "mod.system(lambda: events.queue('q').writer.send('b'))")
    host = start(limits=Limits(**limits))
    host.tick()
    message = only_fault(host, "a")
    assert "the queue 'q' is flooded" in message
    assert f"Limits.{next(iter(limits))}" in message
    host.tick()
    assert [each[0] for each in host.events.queue("q").reader] == ["x"] * kept + ["b"]
