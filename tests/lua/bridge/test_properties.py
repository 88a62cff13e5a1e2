"""Any annotated value survives the way through Lua, and a view acts like a table."""

import dataclasses
import enum
import itertools
import os
from typing import Any, NamedTuple, TypedDict

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import create_model
from typing_extensions import TypeAliasType
from typing_extensions import TypedDict as PortableTypedDict

from modhost import Event, Exposed, expose

seeded = settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("MODHOST_EXAMPLES", "80")),
    suppress_health_check=list(HealthCheck),
)


class Colour(enum.Enum):
    RED = "red"
    GREEN = "RED"  # A value goes before a name.


class Rank(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Typed(NamedTuple):
    """An annotation and its values. Lua cannot tell two of the same `look` apart in a union."""

    annotation: Any
    values: st.SearchStrategy
    look: str


INTEGER = Typed(int, st.integers(-(2**63), 2**63 - 1) | st.integers(0, 3), "number")
TEXT = Typed(str, st.text(max_size=4), "string")
ENUMS = [
    Typed(Colour, st.sampled_from(Colour), "string"),
    Typed(Rank, st.sampled_from(Rank), "number"),
]
CELL = Typed(tuple[int, str], st.tuples(INTEGER.values, TEXT.values), "list")
KEYS = st.sampled_from([INTEGER, TEXT, *ENUMS, CELL])
SCALARS = st.sampled_from([
    INTEGER, TEXT, *ENUMS,
    Typed(float, st.floats(allow_nan=False), "number"),
    Typed(bool, st.booleans(), "boolean"),
    Typed(bytes, st.binary(max_size=4), "string"),
])  # fmt: skip
names = (f"Made{number}" for number in itertools.count())


def containers(key, a, b):
    items, members = st.lists(a.values, max_size=3), st.sets(key.values, max_size=3)
    fields = [("a", a.annotation), ("b", b.annotation)]
    named = NamedTuple(next(names), fields)
    data = expose(dataclasses.make_dataclass(next(names), fields))
    frozen = expose(dataclasses.make_dataclass(next(names), fields, frozen=True))
    both = st.fixed_dictionaries({"a": a.values, "b": b.values})
    made = [
        Typed(list[a.annotation], items, "list"),
        Typed(tuple[a.annotation, ...], items.map(tuple), "list"),
        Typed(tuple[a.annotation, b.annotation], st.tuples(a.values, b.values), "list"),
        Typed(set[key.annotation], members, "list"),
        Typed(frozenset[key.annotation], members.map(frozenset), "list"),
        Typed(
            dict[key.annotation, a.annotation],
            st.dictionaries(key.values, a.values, max_size=3),
            "table",
        ),
        Typed(named, st.builds(named, a.values, b.values), "list"),
        Typed(data, st.builds(data, a.values, b.values), "table"),
        Typed(frozen, st.builds(frozen, a.values, b.values), "table"),
        Typed(PortableTypedDict(next(names), dict(fields)), both, "table"),
        Typed(TypeAliasType(next(names), a.annotation), a.values, a.look),
        Typed(a.annotation | None, st.none() | a.values, a.look),
    ]
    if set(a.look.split()).isdisjoint(b.look.split()):
        made += [Typed(a.annotation | b.annotation, a.values | b.values, f"{a.look} {b.look}")] * 4
    return st.sampled_from(made)


TYPES = st.recursive(
    SCALARS,
    lambda inner: st.tuples(KEYS, inner, inner).flatmap(lambda parts: containers(*parts)),
    max_leaves=8,
)

CARRIER = """
mod:export("echo", function(value) return value end)
mod:export("carry", function(box, value)
  box:take("argument", value)
  box:take("result", box:give())
  box:take("field", box.field)
  box.other = box.field
  box:take("export", (mod:api("carrier").echo(box:give())))
end)
mod.events:on("carried", function(event) event.other = event.field end)
"""


@pytest.fixture
def load(mods, game, start):
    """Loads Lua as a mod. Gives the host and the mod's exports."""

    def run(source):
        mods.write("carrier.lua", source)
        mods.write("user.py", "def awake(mod): mod.game.note(mod.api('carrier'))")
        return start(), game.notes[0]

    return run


def test_a_value_of_any_annotation_comes_back_equal(load):
    host, carrier = load(CARRIER)

    @seeded
    @given(TYPES.flatmap(lambda typed: st.tuples(st.just(typed.annotation), *[typed.values] * 2)))
    def check(case):
        annotation, value, different = case
        got = {}

        class Box:
            field: Exposed[annotation] = value
            other: Exposed[annotation] = different

            @expose
            def give(self) -> annotation:
                return value

            @expose
            def take(self, way: str, taken: annotation) -> None:
                got[way] = taken

        carrier.carry(box := Box(), value)
        fields = dict.fromkeys(("field", "other"), (annotation, ...))
        kind = create_model("Carried", __base__=Event, __cls_kwargs__={"name": "carried"}, **fields)
        event = host.events.emit(kind.model_construct(field=value, other=different))
        assert not host.faults
        got.update(assigned=box.other, event=event.other)
        ways = ("argument", "result", "field", "export", "assigned", "event")
        assert got == dict.fromkeys(ways, value)
        assert {type(each) for each in got.values()} <= {type(value), int}

    check()


class Row(TypedDict):
    cells: list[int]


class Tables:
    flat: Exposed[list[int]]
    loose: Exposed[Any]
    rows: Exposed[list[list[int]]]
    records: Exposed[list[Row]]
    named: Exposed[dict[str, list[int]]]

    def __init__(self):
        self.flat, self.loose, self.rows = [3, 1, 2], [3, 1, 2], [[2], [1, 5], []]
        self.records, self.named = [{"cells": [2]}, {"cells": []}], {"k1": [1], "k2": []}


OPERATIONS = """
local function at(t, n, extra) return n % math.max(#t + (extra or 0), 1) + 1 end

local function show(value)
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for key, item in pairs(value) do parts[#parts + 1] = key .. "=" .. show(item) end
  return "{" .. table.concat(parts, ",") .. "}"
end

local on_list, on_dict = {}, {}
function on_list.index(t, a) return t[a - 1], t.name, t[1.0], t[1.5] end
function on_list.assign(t, a, _, new) t[at(t, a, 1)] = new end
function on_list.append(t, _, _, new) table.insert(t, new) end
function on_list.insert(t, a, _, new) table.insert(t, at(t, a, 1), new) end
function on_list.pop(t) return table.remove(t) end
function on_list.shorten(t) t[#t] = nil end
function on_list.remove(t, a) return table.remove(t, at(t, a, 1)) end
function on_list.out_of_range(t, a, _, new) return (pcall(table.insert, t, #t + 2 + a, new)) end
function on_list.sort(t, a)
  local function by_text(x, y) return show(x) > show(y) end
  table.sort(t, (a > 3 or type(t[1]) == "table") and by_text or nil)
end
function on_list.move(t, a, b) table.move(t, at(t, a), #t, at(t, b, 1)) end
function on_list.shift(t) table.move(t, 2, #t + 1, 1) end
function on_list.move_out(t, a) return table.move(t, at(t, a), #t, 1, {}) end
function on_list.concat(t, a) return type(t[1]) == "number" and table.concat(t, "-", at(t, a)) end
function on_list.unpack(t, a, b) return { table.unpack(t) }, table.unpack(t, a, b) end
function on_list.length(t) return #t end
function on_list.ipairs(t)
  local seen = {}
  for index, item in ipairs(t) do seen[index] = item end
  return seen
end
function on_list.next(t, a) return next(t, #t > 0 and at(t, a) or nil) end
function on_list.swap(t, a, b)
  a, b = at(t, a), at(t, b)
  t[a], t[b] = t[b], t[a]
end
function on_list.repeat_item(t, a) t[#t + 1] = t[at(t, a)] end
function on_list.rotate(t, a) table.insert(t, (table.remove(t, at(t, a)))) end
function on_list.same(t, a, b) return t[at(t, a)] == t[at(t, b)] end

function on_dict.assign(t, a, _, new) t["k" .. a] = new end
function on_dict.remove(t, a) t["k" .. a] = nil end
function on_dict.index(t, a) return t["k" .. a], t[a], #t end
function on_dict.swap(t, a, b) t["k" .. a], t["k" .. b] = t["k" .. b], t["k" .. a] end
function on_dict.next(t)
  local count = 0
  for _ in next, t do for _ in next, t do count = count + 1 end end
  return count
end
function on_dict.clear(t, a)
  for key in pairs(t) do
    if key > "k" .. a then t[key] = nil end
    next(t)
  end
end

local function nth(operations, n)
  local all = {}
  for _, operation in pairs(operations) do all[#all + 1] = operation end
  return all[n % #all + 1]
end

local function apply(t, field, held, step)
  local number, is_inner, a, b, c = table.unpack(step)
  local is_nested, new = field ~= "flat" and field ~= "loose", c
  if is_nested and is_inner then
    local row = c % 2 == 0 and held.row or t[field == "named" and "k" .. c or at(t, c)]
    if not row then return end
    held.row, t = row, row.cells or row
  elseif is_nested then
    new = field == "records" and { cells = { c } } or { c }
    if c == 0 then held.row = new end
    if field == "named" then return nth(on_dict, number)(t, a, b, new) end
  end
  return nth(on_list, number)(t, a, b, new)
end

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for key, item in pairs(value) do result[key] = copy(item) end
  return result
end

mod:export("compare", function(tables, field, steps)
  local plain, held, held_view = copy(tables[field]), {}, {}
  for _, step in ipairs(steps) do
    local expected = show { apply(plain, field, held, step) } .. show(plain)
    local got = show { apply(tables[field], field, held_view, step) } .. show(tables[field])
    assert(got == expected, got .. " is not " .. expected)
  end
  tables[field] = plain
end)
"""
SMALL = st.integers(0, 5)
STEPS = st.lists(st.tuples(st.integers(0, 41), st.booleans(), SMALL, SMALL, SMALL), max_size=12)


@pytest.mark.parametrize("field", Tables.__annotations__)
def test_a_view_acts_like_a_plain_table(load, field):
    _, operations = load(OPERATIONS)

    @seeded
    @given(STEPS)
    def check(steps):
        changed = getattr(tables := Tables(), field)
        operations.compare(tables, field, steps)
        assert changed == (getattr(tables, field) or type(changed)())

    check()
