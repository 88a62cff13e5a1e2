import pytest
from pydantic import BaseModel, Field, model_validator

from modhost import Event, ModError, PlainEvent
from tests.events.helpers import faults, only_fault, put
from tests.host.cast import both_languages


class Hurt(Event, name="hurt"):
    damage: int = Field(ge=0)
    cap: int = 100
    tags: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def within_cap(self):
        if self.damage > self.cap:
            raise ValueError("over the cap")
        return self


class Healed(BaseModel):
    amount: int


def listen(mods, id, language, lua, py, options=("", "")):
    sources = {
        "lua": f"events:on('hurt', function(e) {lua} end{options[0]})",
        "py": f"events.on('hurt', lambda e: {py}{options[1]})",
    }
    put(mods, f"{id}.{language}", sources[language])


def notes_itself(mods, id, language, options=("", "")):
    listen(mods, id, language, f"note('{id}')", f"note('{id}')", options)


@both_languages
def test_capture_runs_oldest_first_then_the_rest_newest_first_even_after_a_reload(
    mods, game, start, language
):
    for id in "abcd":
        notes_itself(mods, id, language, (", true", ", True") if id in "bd" else ("", ""))
    host = start()
    for id in "ab":
        host.events.emit("hurt")
        assert game.take_notes() == list("bdca")
        host.reload(id)
    host.events.emit("hurt", {})
    assert game.notes == list("bdca")


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, [3, 1]), ({"use_capture": True}, [1, 3]), ({"guarded": True}, [3])],
)
def test_a_chain_on_its_own_follows_its_options(mods, game, start, options, expected):
    body = f"""
        chain = EventChain("x", **{options})
        for fn in (lambda e: note(1), lambda e: 1 / 0, lambda e: note(3)):
            chain.on(fn)
        note(chain)
        """
    put(mods, "a.py", body)
    host, chain = start(), game.notes.pop()
    assert chain.emit({"n": 1}).n == 1
    assert game.notes == expected
    assert "division" in only_fault(host, "a")
    with pytest.raises(ModError, match="named fields"):
        chain.emit(5)


@both_languages
@pytest.mark.parametrize("typed", [True, False])
@pytest.mark.parametrize("method", ["stop", "prevent"])
def test_stop_ends_the_dispatch_and_prevent_does_not(mods, game, start, language, typed, method):
    notes_itself(mods, "a", language)
    listen(mods, "b", language, f"e:{method}()", f"e.{method}()")
    events = start().events
    event = events.emit(Hurt(damage=1)) if typed else events.emit("hurt", {"damage": 1})
    assert (event.prevented, game.notes) == ((True, ["a"]) if method == "prevent" else (False, []))


@pytest.mark.parametrize("event", [Hurt(damage=1), PlainEvent("hurt")])
def test_stop_still_works_after_the_event_was_passed_on(mods, game, start, event):
    notes_itself(mods, "a", "lua")
    put(mods, "b.lua", "events:on('hurt', function(e) events:emit(e) e:stop() end)")
    notes_itself(mods, "c", "lua", (", { custom = true }", ""))
    start().events.emit(event)
    assert game.notes == ["c"]


@pytest.mark.parametrize("event", [Hurt(damage=1), PlainEvent("hurt", {"damage": 1, "tags": []})])
def test_lua_reads_changes_and_copies_an_event(mods, game, start, event):
    body = """
        e.damage = e.damage + 1
        e:set("damage", e["damage"] * 2)
        e:update { tags = { "fire" } }
        local copy = e:clone()
        copy.damage = 0
        note(e:to_dict().damage, copy.damage, copy.tags, e.prevented)
        """
    listen(mods, "a", "lua", body, "")
    host = start()
    assert host.events.emit(event) is event
    assert (faults(host), game.notes) == ([], [(4, 0, ["fire"], False)])
    event.clone().tags.append("x")
    event.to_dict()["tags"].append("x")
    assert (event.damage, event["tags"]) == (4, ["fire"])


def test_a_clone_keeps_game_objects(game):
    assert PlainEvent("x", {"who": [game.paddle]}).clone().who[0] is game.paddle


@pytest.mark.parametrize(
    ("lua", "py", "message"),
    [
        ("e.damage = -1", "setattr(e, 'damage', -1)", "cannot have -1 as 'damage'"),
        ("e:set('damage', 'lots')", "e.set('damage', 'lots')", "cannot have 'lots'"),
        ("e:update { damage = 9, cap = 8 }", "e.update(dict(damage=9, cap=8))", "over the cap"),
        ("e.damge = 2", "e.set('damge', 2)", "Did you mean 'damage'"),
    ],
)
@both_languages
def test_a_refused_change_leaves_the_event_and_silences_no_other(
    mods, game, start, language, lua, py, message
):
    notes_itself(mods, "a", language)
    listen(mods, "b", language, lua, py)
    host = start()
    assert host.events.emit(Hurt(damage=5)) == Hurt(damage=5)
    assert message in only_fault(host, "b")
    assert game.notes == ["a"]


def test_a_plain_pydantic_model_is_an_event(mods, start):
    put(
        mods, "a.lua", "events:on('Healed', function(e) e.amount = 2 e:prevent() e.amount = {} end)"
    )
    host = start()
    event = host.events.emit(Healed(amount=1))
    assert (isinstance(event, Healed), event.amount, event.prevented) == (True, 2, True)
    assert "cannot have" in only_fault(host, "a")


@pytest.mark.parametrize("base", ["Event", "BaseModel"])
def test_a_mods_typed_event_goes_from_lua_to_python_and_back(mods, game, start, base):
    put(
        mods,
        "a.py",
        "events.on(Burn, lambda e: (note(isinstance(e, Burn)), e.set('heat', e.heat + 1)))\n"
        "mod.command('burn', lambda: events.emit(Burn(heat=1)).heat)",
        f"class Burn({base}):\n    heat: int",
    )
    body = """
        note(events:emit("a:Burn", { heat = 5 }).heat)
        note(select(2, pcall(events.emit, events, "a:Burn", {})))
        events:on("a:Burn", function(e) e.heat = e.heat * 10 end, { custom = true })
        """
    put(mods, "b.lua", body)
    host = start()
    assert game.notes[:2] == [True, 6]
    assert "requires the field 'heat'" in game.notes[2]
    assert (host.command("burn"), faults(host)) == ("11", [])


def test_an_untyped_event_goes_from_lua_to_python_and_back(mods, game, start):
    put(mods, "a.py", "events.on('x', lambda e: e.set('to', e.who), custom=True)")
    body = "note(events:emit('x', { who = mod.game.paddle }).to == mod.game.paddle)"
    put(mods, "b.lua", f"{body} note(events:new_chain():emit({{}}).prevented)")
    assert (faults(start()), game.notes) == ([], [True, False])


@both_languages
def test_off_and_has_take_the_channel_and_unload_removes_listeners(mods, game, start, language):
    steps = {
        "lua": """local f, c = function() end, { custom = true }
            events:on("x", f) events:on("x", f, c)
            note(events:off("x", f), events:off("x", f), events:has("x"), events:has("x", c))""",
        "py": """
            f = lambda e: None
            events.on("x", f); events.on("x", f, custom=True)
            note(events.off("x", f), events.off("x", f), events.has("x"),
                 events.has("x", custom=True))""",
    }
    put(mods, f"a.{language}", steps[language])
    host = start()
    assert game.notes == [(True, False, False, True)]
    host.unload("a")
    assert not host.events.has("x", custom=True)


@pytest.mark.parametrize(
    ("language", "forgery", "refused"),
    [
        ("lua", "events:emit('hurt', { damage = 1 })", False),
        ("lua", "events:chain('hurt', { custom = true }):emit { damage = 1 }", False),
        ("lua", "events:chain('hurt'):emit { damage = 1 }", True),
        ("lua", "mod.client_events:emit('hurt', { damage = 1 })", False),
        ("lua", "mod.client_events:chain('hurt'):emit()", True),
        ("lua", "events:queue('hurt').writer:send { damage = 1 }", False),
        ("lua", "mod.initialized:emit()", True),
        ("py", "events.emit(mod.game.Hurt(damage=1))", False),
        ("py", "events.emit(mod.game.Hurt, {'damage': 1})", False),
        ("py", "events.chain(mod.game.Hurt).emit({'damage': 1})", True),
        ("py", "class Fake(Event, name='hurt'): pass\nevents.chain(Fake).emit(Fake())", False),
    ],
)
def test_a_mod_cannot_forge_the_games_event(mods, game, start, language, forgery, refused):
    game.Hurt = Hurt
    body = """
        class Later(Subsystem):
            @scheduled("hurt")
            def later(self, reader): note("later")
        mod.add(Later())
        mod.initialized.on(lambda: note("initialized"))
        events.on("hurt", note)
        mod.client_events.on("hurt", note)
        """
    put(mods, "a.py", body)
    put(mods, f"forger.{language}", forgery)
    host = start()
    host.tick()
    assert game.notes == ["initialized"]
    assert ["only the game" in message for _, message in faults(host)] == [True] * refused


def test_the_rules_side_and_the_views_are_separate(mods, game, start):
    put(mods, "a.lua", "mod.client_events:on('key', function(e) note(e.key) end)")
    host = start()
    host.events.emit("key", {"key": "rules"})
    host.client_events.emit("key", {"key": "view"})
    assert game.notes == ["view"]


@both_languages
def test_listening_on_the_wrong_channel_gets_one_hint(mods, game, start, log, language):
    notes_itself(mods, "deaf", language)
    notes_itself(mods, "right", language, (", { custom = true }", ", custom=True"))
    put(mods, "both.lua", "events:on('hurt', type) events:on('hurt', type, { custom = true })")
    put(mods, "sender.lua", "for i = 1, 3 do events:emit('hurt', { n = i }) end")
    start()
    (hint,) = [line for line in log() if "custom=True" in line]
    assert hint.startswith(f"deaf: {mods / f'deaf.{language}'}:")
    assert game.notes == ["right"] * 3


def test_events_that_trigger_each_other_end_in_a_fault_that_names_both(mods, game, start):
    twice = "events:emit('pong') events:emit('pong')"
    put(mods, "a.lua", f"events:on('ping', function() {twice} end, {{ custom = true }})")
    body = """
        events.on("pong", lambda e: events.emit("ping"), custom=True)
        events.on("go", lambda e: note(events.emit("ping", {"n": 1}).n))
        """
    put(mods, "b.py", body)
    host = start()
    host.events.emit("go")
    (fault,) = host.faults
    assert all(part in fault.message for part in ("keep triggering", "a's ping", "b's pong"))
    assert game.notes == [1]


def test_a_listener_for_a_misspelt_typed_event_gets_a_hint(mods, start):
    from modhost.tower import Tower

    mods.write("a.lua", "mod.events:on('entity_ded', print)\nmod.events:on('my_own', print)")
    [fault] = start(Tower()).faults
    assert (fault.where, "Did you mean 'entity_dead'?" in fault.message) == (
        mods.line("a.lua", 1),
        True,
    )


def test_a_name_that_the_game_has_sent_is_no_misspelling(mods, start):
    from modhost.tower import Tower

    host = start(Tower())
    host.events.emit("entity_ded", {})
    mods.write("a.lua", "mod.events:on('entity_ded', print)")
    host.rescan()
    assert (host.mods["a"].state, host.faults) == ("loaded", [])
