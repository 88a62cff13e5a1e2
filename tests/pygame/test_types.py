import enum
from typing import NamedTuple

import pytest
from pygame import Color, FRect, Rect, Vector2
from pygame.sprite import Group, LayeredUpdates, Sprite

import modhost.pygame  # noqa: F401
from modhost import expose
from modhost.cli.sdkgen.luals import definitions
from modhost.cli.sdkgen.reference import reference
from modhost.cli.sdkgen.walk import api_of
from modhost.core.exposure.expose import Field, exposed_members
from tests.support import Arcade


class Team(enum.Enum):
    RED = 1


class Span(NamedTuple):
    low: int
    high: int = 9


class Ball(Sprite):
    def __init__(self, *groups):
        super().__init__(*groups)
        self.rect = Rect(0, 0, 10, 10)


@expose
class Game(Arcade):
    ball: Ball
    balls: Group
    layers: LayeredUpdates
    area: FRect
    speed: Vector2
    tint: Color

    def __init__(self):
        super().__init__()
        self.balls, self.layers = Group(), LayeredUpdates()
        self.ball, *_ = [Ball(self.balls) for _ in range(4)]
        self.area, self.speed, self.tint = FRect(0, 0, 5, 5), Vector2(3, 4), Color(1, 2, 3)

    @expose
    def pick(self, team: Team, span: Span) -> tuple[Team, Span]: ...

    def state(self):
        return repr((self.ball.rect, self.area, self.speed, self.tint, self.balls, self.layers))


@pytest.fixture
def game():
    return Game()


@pytest.fixture
def run(mods, start):
    def run(source):
        mods.write("m.lua", f"local g = mod.game; local r, v = g.ball.rect, g.speed\n{source}")
        return start().faults

    return run


def test_writes_change_pygames_own_objects(run, game):
    rect = game.ball.rect
    source = """g.ball.rect.x = 5; r.size = {2, 4}; r:move_ip {x = 1, y = 1}
        g.area = {x = 0.1, y = 0, w = 1, h = 1}; g.speed = 2 * v - {1, 1}
        g.tint = {r = 9, g = 8, b = 7}; g.tint.a = 1; g.layers:add(g.ball)"""
    assert run(source) == []
    assert game.ball.rect is rect
    assert (rect, game.area, game.speed) == ((6, 1, 2, 4), FRect(0.1, 0, 1, 1), (5, 7))
    assert (game.tint, game.layers.sprites()) == (Color(9, 8, 7, 1), [game.ball])


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("v:length(), v:dot {x = 1, y = 1}, (-v / 2).y, ({1, 1} - v).x", (5, 7, -2, -2)),
        ("r:colliderect(g.area), r:contains {1, 1, 2, 2}, r:collidepoint(1.5, 1)", (True,) * 3),
        ("g.area:clip({0.5, 0, 9, 9}).x, r.center[1]", (0.5, 5)),
        ("r == r:copy(), r == v, v == g.tint, g.tint == {1, 2, 3}", (True, False, False, True)),
        ("#g.balls, g.balls:has(g.ball), g.balls[1] == g.ball", (4, True, True)),
        ("tostring(r)", "Rect(0, 0, 10, 10)"),
    ],
)
def test_members_give_pygames_results(run, game, expression, expected):
    assert run(f"g:note({expression})") == []
    assert game.notes == [expected]


@pytest.mark.parametrize("loop", ["ipairs", "pairs"])
def test_a_loop_may_kill_the_sprites_of_its_group(run, game, loop):
    assert run(f"for _, each in {loop}(g.balls) do each:kill() end") == []
    assert not game.balls


@pytest.mark.parametrize(
    "source",
    [
        *("r.x = 1.5", "r.x = 1 << 40", "r.x = '1'", "r.center = {1, 'a'}", "r.size = {1}"),
        *("r:move_ip(1 << 40, 0)", "r:update(1, 2, 3)", "g.ball.rect = nil", "g.ball.rect = v"),
        *("g.ball.rect = {x = 1}", "g.area.x = 0 / 0", "g.area.w = 1e300", "v.x = 1 / 0"),
        *("g.speed = {1}", "g.speed = {x = 1}", "g.speed = {true, 1}", "g.speed = v / 0"),
        *("g.speed = v * v", "g.speed = v + 1", "v:rotate_ip(0 / 0)", "g.tint.r = 256"),
        *("g.tint = {1}", "g.tint:update(1, 2, 300)", "g.tint:set_length(1)", "g.balls:copy()"),
        *("g.balls:add('text')", "g.layers:add('text')", "g.layers:add(g.ball, r)"),
    ],
)
def test_a_wrong_use_is_an_error_at_the_mods_line_and_changes_nothing(run, mods, game, source):
    before = game.state()
    [fault] = run(source)
    assert fault.where == mods.line("m.lua", 2)
    assert game.state() == before


@pytest.mark.parametrize("cls", [Rect, FRect, Vector2, Color])
def test_every_declared_signature_is_one_that_pygame_takes(run, game, cls):
    samples = {"integer": "1", "number": "1", "Vector2Like": "v", "ColorLike": "g.tint"}
    [described] = [each for each in api_of(type(game)).classes if each.name == cls.__name__]
    target = {Rect: "r", FRect: "g.area", Vector2: "v", Color: "g.tint"}[cls]
    lines = [
        f"{target}:{each.name}({', '.join(samples.get(p.type, 'r') for p in each.parameters)})"
        for each in described.methods
    ]
    fields = [name for name, each in exposed_members(cls).items() if isinstance(each, Field)]
    assert run("\n".join([*lines, *(f"{target}.{n} = {target}.{n}" for n in fields)])) == []


@pytest.mark.parametrize(
    "line",
    [
        "---@alias Vector2Like Vector2|[number, number]|{ x: number, y: number }",
        "---@operator add(Vector2Like): Vector2",
        "---@operator unm: Vector2",
        "---@field speed Vector2Like",
        "---@class Group: AbstractGroup, { [integer]: Sprite }",
        '---@param team "RED"|1',
        "---@param span SpanLike",
        "---@return [1, Span]",
        "---@field high integer",
        "---@field [2] integer",
        "---@alias SpanLike Span|[integer, integer|nil]|{ low: integer, high?: integer }",
    ],
)
def test_the_definitions_show_operators_and_table_forms(game, line):
    assert definitions(api_of(type(game))).splitlines().count(line) == 1


def test_the_reference_shows_operators_and_table_forms(game):
    page = reference(api_of(type(game)))
    assert "- `number * Vector2: Vector2`" in page
    assert "- `Vector2 == Vector2Like: boolean`" in page
    assert "- `:length(): number` Return its length." in page
    assert "A `Vector2Like` is a `Vector2`, or a table: `[number, number]` or" in page
