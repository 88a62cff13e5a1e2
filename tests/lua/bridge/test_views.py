"""A write into a field's container lands, or the line that tried is an error."""

import copy
import gc
import weakref
from typing import Annotated, Any, Final, NamedTuple

import numpy
import pytest
from pydantic import AfterValidator, Field, field_validator
from typing_extensions import TypedDict

from modhost import Event, Exposed, Hookable, Limits, expose
from tests.support import Arcade, PaddleHooks


class Point(NamedTuple):
    x: int
    y: int


class Bag(TypedDict):
    coins: list[int]
    tags: set[str]
    pair: tuple[int, list[int]]


class Chest(Hookable[PaddleHooks]):
    loot: Exposed[list[str]]

    def __init__(self):
        self.loot = ["key"]


class Opened(Event, name="opened"):
    drops: list[str] = Field(default_factory=list)
    counts: dict[str, int] = Field(default_factory=dict)
    tags: set[str] = Field(default_factory=set)


class Judged(Event, name="judged"):
    drops: Annotated[list[str], Field(max_length=2)]

    @field_validator("drops")
    @classmethod
    def _no_bombs(cls, drops):
        if "bomb" in drops:
            raise ValueError("no bombs")
        return drops


class Game(Arcade):
    loot: Exposed[list[str]]
    resist: Exposed[dict[str, int]]
    cells: Exposed[dict[tuple[int, int], str]]
    tags: Exposed[set[str]]
    slots: Exposed[list[str | None]]
    rows: Exposed[list[list[Any]]]
    bags: Exposed[list[Bag]]
    hand: Exposed[Annotated[list[int], Field(max_length=2)]]
    loose: Exposed[Any]
    grid: Exposed[numpy.ndarray]
    heat: Exposed[numpy.ndarray]
    home: Exposed[Point]
    fixed: Final[Exposed[list[list[int]]]]
    frozen: Exposed[frozenset[int]]
    chest: Exposed[Chest]

    def __init__(self):
        super().__init__()
        self.loot, self.resist, self.tags = ["key", "axe"], {"ice": 1}, {"b", "a"}
        self.cells, self.slots = {(0, 1): "a", (2, 3): "b"}, ["a", None]
        self.rows, self.hand, self.loose = [[1], [2]], [1, 2], {}
        self.bags = [{"coins": [1], "tags": set(), "pair": (1, [])}]
        self.grid = numpy.array([[1, 2], [3, 4]], numpy.uint8)
        self.heat = numpy.zeros(2, numpy.float32)
        self.home, self.fixed, self.frozen = Point(3, 4), [[2], [1]], frozenset({1})
        self.chest, self._names = Chest(), ["m"]

    @property
    @expose
    def names(self) -> list[str]:
        return list(self._names)

    @names.setter
    def names(self, names):
        self._names = sorted(names)

    @property
    @expose
    def ranks(self) -> list[int]:
        return [3, 1, 2]

    @expose
    def all_loot(self) -> list[str]:
        return self.loot

    @expose
    def destroy_chest(self) -> None:
        self.chest.dispose()

    @expose
    def exchange_tag(self) -> None:
        self.tags ^= {"b", "z"}

    def contents(self):
        fields = {name: getattr(self, name) for name in [*Game.__annotations__, "names"]}
        return repr({**fields, "tags": sorted(self.tags)})


@pytest.fixture
def game():
    return Game()


@pytest.mark.parametrize(("code", "field", "expected"), [
    ("table.sort(game.loot)", "loot", ["axe", "key"]),
    ("table.move(game.loot, 2, 3, 1)", "loot", ["axe"]),
    ("game.resist.fire, game.resist.ice = 50, nil", "resist", {"fire": 50}),
    ("game.cells[{0, 1}] = nil", "cells", {(2, 3): "b"}),
    ("for k in pairs(game.cells) do game.cells[k] = nil end", "cells", {}),
    ("table.insert(game.tags, 'c') table.remove(game.tags, 1)", "tags", {"b", "c"}),
    ("local t = game.tags t[1], t[2] = t[2], t[1]", "tags", {"a", "b"}),
    ("local t = game.tags table.insert(t, '0') t[#t] = nil", "tags", {"a", "b"}),
    ("table.insert(game.slots, 'c') game.slots[1] = nil", "slots", [None, None, "c"]),
    ("local r = game.rows[1] r[2] = 2 for i = 1, 2 do r[i] = nil end", "rows", [[], [2]]),
    ("local row = {} game.rows[2] = row row[1] = 5", "rows", [[1], [5]]),
    ("game.tags.c, game.tags.a = game.tags.b, game.tags.x", "tags", {"b", "c"}),
    ("rawset(game.loot, rawlen(game.loot), rawget(game.loot, 1))", "loot", ["key", "key"]),
    ("table.insert(game.loose, 'a') table.insert(game.loose, 'b')", "loose", ["a", "b"]),
    ("local t = game.loose t[1], t.x = 1, 2", "loose", {1: 1, "x": 2}),
    ("local t = {} game.loose.t = t t[1] = {} t[1][1] = 5", "loose", {"t": [[5]]}),
    ("local t = {1} game.rows[1] = t game.rows = {} t[2] = 2 game.rows[1] = t", "rows", [[1, 2]]),
    ("table.insert(game.names, 'a')", "names", ["a", "m"]),
    ("local n = game.names n[2] = 'b' n[3] = 'a'", "names", ["a", "b", "m"]),
    ("table.insert(game:all_loot(), 'gem')", "loot", ["key", "axe"]),
    (
        "local b = game.bags[1] local t, l = b.tags, b.pair[2] "
        "for i = 1, 2 do t[i], l[i] = 'a' .. i, i end",
        "bags",
        [{"coins": [1], "tags": {"a1", "a2"}, "pair": (1, [1, 2])}],
    ),
])  # fmt: skip
def test_a_write_lands(notes, game, code, field, expected):
    notes(code)
    assert getattr(game, field) == expected


@pytest.mark.parametrize(("field", "change", "expected"), [
    ("loot", "table.insert(t, 'gem')", ["key", "axe", "gem"]),
    ("resist", "t.fire = 2", {"ice": 1, "fire": 2}),
    ("tags", "t[#t + 1] = 'c'", {"a", "b", "c"}),
    ("rows", "t[1], t[2] = t[2], t[1]", [[2], [1]]),
    ("names", "t[#t + 1] = 'a'", ["a", "m"]),
    ("loose", "table.insert(t, 'gem')", ["gem"]),
])  # fmt: skip
def test_reading_changing_and_assigning_back_works(notes, game, field, change, expected):
    notes(f"local t = game.{field} {change} game.{field} = t")
    assert getattr(game, field) == expected


@pytest.mark.parametrize(("code", "problem"), [
    ("table.insert(game.loot, 5)", "must be a string, not 5"),
    ("game.loot[9] = 'gem'", "has no place 9"),
    ("game.loot.name = 'gem'", "has no place 'name'"),
    ("game.loot[1] = nil", "cannot have a gap"),
    ("table.move({'a', 5}, 1, 2, 1, game.loot)", "must be a string"),
    ("table.sort(game.loot, function() error('no order') end)", "no order"),
    ("game.loot[1] = '\\xff'", "not valid UTF-8"),
    ("game.resist.fire = 0.5", "must be an integer"),
    ("game.resist.fire = 1e300", "must be an integer"),
    ("game.resist[1] = 5", "must be a string"),
    ("table.insert(game.tags, {})", "must be a string"),
    ("table.insert(game.hand, 3)", "at most 2 items"),
    ("game.bags[1].coins[1] = 'x'", "holds 'x'"),
    ("game.bags[1].conis = {}", "has no field 'conis'"),
    ("game.bags[1].coins = nil", "requires the field 'coins'"),
    ("game.home.x = 1", "read-only"),
    ("game.home[1] = 1", "read-only"),
    ("rawset(game.home, 1, 1)", "read-only"),
    ("game.tags.a = 'b'", "is a set"),
    ("game.fixed[1][1] = 1", "read-only"),
    ("table.remove(game.fixed)", "read-only"),
    ("table.insert(game.frozen, 2)", "read-only"),
    ("table.insert(game.ranks, 2)", "read-only"),
    ("game.grid[1][1] = 256", "holds uint8"),
    ("game.grid[1][1] = -1", "holds uint8"),
    ("game.grid[1][1] = 1.5", "holds uint8"),
    ("game.grid[1][1] = '1'", "holds uint8"),
    ("game.grid[1] = {true, 2}", "holds uint8"),
    ("game.grid[1] = {1, 2, 3}", "holds uint8"),
    ("game.grid[1] = {1, {2}}", "holds uint8"),
    ("game.heat[1] = 1e300", "holds float32"),
    ("table.insert(game.heat, 1)", "keeps its size"),
    ("local t = {} t[1] = t game.loose.t = t", "contains itself"),
    ("local t = {} for _ = 1, 62 do t = {t} end game.rows[1][1] = t", "too deeply"),
    ("game.loose.t = {[1] = 'a', [true] = 'b'}", "cannot tell apart"),
    ("local t = game.chest.loot game:destroy_chest() t[1] = 'x'", "disposed"),
    ("local t = game.chest.loot game:destroy_chest() print(#t)", "disposed"),
])  # fmt: skip
def test_a_refused_write_changes_nothing(refusal, game, code, problem):
    before = game.contents()
    assert problem in refusal(code)
    assert game.contents() == before


def test_a_view_of_a_replaced_container_refuses_writes(refusal, game):
    old = game.loot
    assert "replaced" in refusal("local t = game.loot game.loot = {'new'} t[1] = 'x'")
    assert (game.loot, old) == (["new"], ["key", "axe"])


def test_a_removed_row_is_still_checked(refusal, game):
    assert "holds 'x'" in refusal("local bag = table.remove(game.bags) bag.coins[1] = 'x'")


def test_a_list_that_a_property_makes_can_be_sorted(notes):
    assert notes("local r = game.ranks table.sort(r) game:note(r)") == [[1, 2, 3]]


def test_a_sets_view_follows_the_game(notes):
    code = "local t = game.tags game:note(t[2]) game:exchange_tag() game:note(table.concat(t))"
    assert notes(code) == ["b", "az"]


def test_walks_over_tuple_keys_can_nest(notes):
    code = "local t = game.cells for _, a in pairs(t) do "
    code += "for _, b in pairs(t) do game:note(a .. b) end end"
    assert notes(code) == ["aa", "ab", "ba", "bb"]


@pytest.mark.parametrize(("code", "expected"), [
    ("g[2][1] = 9.0", [[1, 2], [9, 4]]),
    ("g[1] = {7, 8}", [[7, 8], [3, 4]]),
    ("g[1], g[2] = g[2], g[1]", [[3, 4], [1, 2]]),
    ("table.sort(g, function(a, b) return a[1] > b[1] end)", [[3, 4], [1, 2]]),
    ("g[1][1] = #g + #g[1] game.grid = g", [[4, 2], [3, 4]]),
])  # fmt: skip
def test_an_array_changes_in_place(notes, game, code, expected):
    array = game.grid
    notes(f"local g = game.grid {code}")
    assert (game.grid is array, array.tolist()) == (True, expected)


def test_one_cell_of_an_array_too_large_to_copy_can_be_read(refusal, game):
    game.grid = numpy.broadcast_to(numpy.uint8(7), (10**6, 10**6))
    assert "too large" in refusal("game:note(game.grid[5][999999]) game:note(game.grid)")
    assert game.notes == [7]


def test_writes_into_an_event_land(play):
    host = play(
        """mod.events:on("opened", function(e)
          e.drops, e.counts, e.tags = {}, {}, {}
          table.insert(e.drops, "gem") table.insert(e.tags, "t") e.counts.gem = 1
        end)"""
    )
    event = host.events.emit(Opened(drops=["old"], counts={"old": 1}, tags={"old"}))
    assert (event.drops, event.counts, event.tags) == (["gem"], {"gem": 1}, {"t"})


@pytest.mark.parametrize("language", ["lua", "py"])
@pytest.mark.parametrize(("event", "item"), [
    (Opened(drops=["a"]), "5"),
    (Judged(drops=["a"]), "'bomb'"),
    (Judged(drops=["a", "b"]), "'c'"),
])  # fmt: skip
def test_an_events_type_refuses_a_change_in_place(mods, start, language, event, item):
    on = {
        "lua": "\nmod.events:on('{}', function(e) table.insert(e.drops, {}) end)",
        "py": "\ndef awake(mod): mod.events.on('{}', lambda e: e.drops.append({}))",
    }
    mods.write(f"a.{language}", on[language].format(event.event_name, item))
    host, sent = start(), copy.deepcopy(event)
    drops = sent.drops
    host.events.emit(sent)
    assert (sent.drops, drops) == (event.drops, event.drops)
    assert [fault.where for fault in host.faults] == [mods.line(f"a.{language}", 1)]


@pytest.mark.parametrize("store", [
    "mod.storage.kept = {loot = game.loot}",
    "mod.storage.kept = {} mod.storage.kept.loot = game.loot",
    "mod.storage = {kept = {loot = game.loot}}",
])  # fmt: skip
def test_a_stored_view_is_a_copy(play, game, store):
    host = play(f"{store} table.insert(mod.storage.kept.loot, 'mine') game.loot[1] = 'theirs'")
    game.loot.append("later")
    assert host.mods["a"].storage == {"kept": {"loot": ["key", "axe", "mine"]}}
    assert game.loot == ["theirs", "axe", "later"]


def test_a_view_is_passed_on_as_the_table_that_lua_sees(notes):
    assert notes("game:note(game.tags, game.bags[1].pair, game.grid)") == [
        (["a", "b"], [1, []], [[1, 2], [3, 4]])
    ]


SMALL = Limits(value_bytes=200_000, memory_bytes=2_000_000)


@pytest.mark.parametrize("code", [
    "while true do table.insert(game.loot, text) end",
    "for i = 1, 1e9 do game.loose[i] = text end",
    "local row = table.remove(game.rows) while true do table.insert(row, text) end",
    "while true do for _ = 1, 11 do table.insert(game.loot, text) end "
    "game.loose.a = text:rep(9) game.loose.a = nil end",
    "for i = 3, 1000 do game.rows[i] = game.rows[1] end game.rows[1][2] = text",
    "local t = game.loose for _ = 1, 30 do t.a = {} t.b = t.a t = t.a end",
])  # fmt: skip
def test_a_field_cannot_grow_past_the_limit(refusal, game, code):
    assert "value_bytes" in refusal(f"local text = ('x'):rep(1000) {code}", limits=SMALL)
    assert len(game.contents()) < 2 * SMALL.value_bytes


@pytest.mark.parametrize("keep", [
    "game.loot = {text .. i} kept[i] = game.loot",
    "game.rows[1] = {} kept[i] = game.rows[1] kept[i][1] = text",
    "game.names = {text .. i} kept[i] = game.names",
])  # fmt: skip
def test_what_only_views_keep_alive_counts_as_memory(play, keep):
    code = f"local text, kept = ('x'):rep(50000), {{}} for i = 1, 500 do {keep} end"
    [fault] = play(code, limits=SMALL).faults
    assert "memory_bytes" in fault.message


def test_views_that_were_dropped_do_not_count(notes):
    code = """local text = ('x'):rep(50000)
    for i = 1, 200 do game.loot = {text .. i} game:note(#game.loot) end"""
    assert len(notes(code, limits=SMALL)) == 200


@pytest.mark.parametrize("code", [
    "table.move(game.loot, 1, 1 << 62, 1, {})",
    "table.move({}, 1, 1 << 62, 3, game.loot)",
    "table.unpack(game.loot, 1, 1 << 62)",
    "table.concat(game.loot, '', 1, 1 << 62)",
    "while true do next(game.resist) end",
])  # fmt: skip
def test_endless_work_on_a_view_is_stopped(play, game, code):
    assert play(code, limits=Limits(lifecycle_seconds=0.5)).faults
    assert game.loot == ["key", "axe"]


def test_a_view_gives_lua_nothing_of_the_host(notes):
    code = """for _, t in ipairs { game.loot, game.resist, game.home, game.ranks } do
      local step, state = pairs(t)
      local _, problem = pcall(function() t[print] = t end)
      assert(not pcall(setmetatable, t, { __gc = print }))
      assert(not pcall(step, 5, print) or step ~= next)
      game:note(getmetatable(t), rawequal(state, t), type(problem), t.get, t.as_value, t.root)
    end"""
    assert notes(code) == [(False, True, "string", None, None, None)] * 4


def test_an_unloaded_mods_views_keep_nothing_alive(play, game):
    host = play("kept = {game.grid[1], game.chest.loot} kept[2][1] = 'x'")
    gone = [weakref.ref(game.grid), weakref.ref(game.chest)]
    game.grid = game.chest = None
    host.unload("a")
    gc.collect()
    assert [each() for each in gone] == [None, None]


@pytest.mark.parametrize(
    "walk",
    [
        "for i = 1, #game.tags do last = game.tags[i] end",
        "for i = #game.tags, 1, -1 do last = last or game.tags[i] end",
        "for _, tag in ipairs(game.tags) do last = tag end",
    ],
)
def test_reading_a_large_set_by_index_sorts_it_once(mods, game, start, walk):
    class Tag(str):
        comparisons = 0

        def __lt__(self, other):
            Tag.comparisons += 1
            return str.__lt__(self, other)

    game.tags = {Tag(f"{n:04}") for n in range(2000)}
    mods.write("m.lua", f"local game, last = mod.game\n{walk}\ngame:note(last)")
    assert (start().faults, game.notes) == ([], ["1999"])
    assert 0 < Tag.comparisons < 40 * len(game.tags)


def test_a_keys_validator_runs_once_for_a_write_as_for_a_read(mods, start):
    class Tower(Arcade):
        floors: Exposed[dict[Annotated[int, AfterValidator(lambda n: n - 1)], str]]

    game = Tower()
    game.floors = {}
    mods.write("a.lua", "mod.game.floors[5] = 'hall'; assert(mod.game.floors[5] == 'hall')")
    assert not start(game).faults
    assert game.floors == {4: "hall"}
