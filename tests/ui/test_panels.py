"""Panels as the console shows and uses them, with no window."""

import anyio
import pytest

from modhost import Replay, SyncHost
from tests.support import Arcade

FORM = {
    "main.lua": """
        local ui, s = mod.ui, mod.storage
        local function keep(key) return function(value) s[key] = value end end
        ui:panel("form", function()
          return ui.column {
            ui.text("<b>n</b> " .. (s.n or 0)), false,
            ui.row { ui.image("dot.png"), ui.bar { value = s.n or 0, max = 4 } },
            ui.button("Add one", function() mod:wait(0.1) s.n = (s.n or 0) + 1 return "added" end),
            ui.grid { columns = 2,
              ui.checkbox("Loud", s.loud or false, keep "loud"),
              ui.slider(s.size or 2, keep "size", { max = 10, step = 2, id = "size" }),
              ui:choice({ "a", "b c" }, s.kind or "a", keep "kind"),
            },
            ui.scroll { ui.input(s.name or "", keep "name", { id = "name" }) },
            ui.canvas({ ui.rect(0, 0, 2, 2, "#f00"), ui.line(0, 0, 5, 5, { 1, 2, 3 }) }),
          }
        end, { title = "Form", key = "i" })
    """,
    "main.py": """
        def awake(mod):
            ui, s = mod.ui, mod.storage
            keep = lambda key: lambda value: s.update({key: value})

            async def add():
                await mod.wait(0.1)
                s["n"] = s.get("n", 0) + 1
                return "added"

            ui.panel("form", lambda: ui.column([
                ui.text(f"<b>n</b> {s.get('n', 0)}"), None,
                ui.row([ui.image("dot.png"), ui.bar(value=s.get("n", 0), max=4)]),
                ui.button("Add one", add),
                ui.grid([
                    ui.checkbox("Loud", s.get("loud", False), keep("loud")),
                    ui.slider(s.get("size", 2), keep("size"), max=10, step=2, id="size"),
                    ui.choice(["a", "b c"], s.get("kind", "a"), keep("kind")),
                ], columns=2),
                ui.scroll([ui.input(s.get("name", ""), keep("name"), id="name")]),
                ui.canvas([ui.rect(0, 0, 2, 2, "#f00"), ui.line(0, 0, 5, 5, (1, 2, 3))]),
            ]), title="Form", key="i")
    """,
}
USED = """\
Form
<b>n</b> 1
(dot.png)  ##........ 1/4
[Add one] <add_one>
[x] Loud <loud>  8 (0 to 10) <size>
b c (a | b c) <choice>
" O'Neil" <name>
(a canvas, 100 x 100, 2 shapes)"""


@pytest.fixture(params=FORM)
def form(request, mods):
    mods.write(f"m/{request.param}", FORM[request.param])
    mods.write("m/dot.png", b"")


def test_every_widget_is_shown_used_and_replayed(form, mods, tmp_path):
    with SyncHost(Arcade(), mods, record=tmp_path / "tape") as host:
        assert host.command("ui form add_one") == "added"
        for line in ["loud", "size 7.5", "choice b c", 'name " O\'Neil"']:
            assert host.command(f"ui form {line}") == ""
        assert (host.command("ui form"), host.faults) == (USED, [])

    async def replay():
        async with Replay(tmp_path / "tape", Arcade(), mods) as replay:
            return await replay.play(), replay.host.mods["m"].storage["size"]

    assert anyio.run(replay) == (None, 8)


def test_wrong_input_is_answered_and_is_no_fault(form, start):
    host = start()
    for line, reply in {
        "ui from": "Did you mean 'form'",
        "ui form sise 1": "Did you mean 'size'",
        "ui form size nan": "takes a number from 0 to 10",
        "ui form choice z": "one of a, b c",
        "ui form name": "needs a value",
    }.items():
        assert reply in host.command(line)
    assert (host.faults, host.mods["m"].storage) == ([], {})


def test_a_window_stays_open_through_a_reload_and_leaves_with_its_mod(form, start):
    host = start()
    assert host.command("ui") == "form  closed, key i  [m]"
    host.command("press i")
    tree = host.ui.find("form").tree
    host.command("wait 1")
    assert host.ui.find("form").tree is tree is not None
    host.reload("m")
    assert host.command("ui") == "form  open, key i  [m]"
    host.unload("m")
    host.command("wait 0.1")
    assert (host.command("ui"), host.ui.bindings) == ("no mod has a panel", {})
    host.load("m")
    assert host.ui.windows == []


def test_only_a_panel_that_is_shown_is_asked(mods, start):
    count = "function() mod.storage.%s = true end"
    mods.write(
        "m.lua",
        f"mod.ui:panel('a', {count % 'a'}); mod.ui:panel('b', {count % 'b'}, {{anchor='top'}})",
    )
    host = start()
    host.command("wait 1")
    assert host.mods["m"].storage == {"b": True}


def test_a_tree_that_is_kept_and_changed_in_place_is_shown_anew(mods, start):
    source = """
        local label = mod.ui.text("a")
        mod.ui:panel("p", function() label[1] = mod.time > 1 and "b" or "a" return label end,
          { anchor = "left" })
    """
    mods.write("m.lua", source)
    host = start()
    host.command("wait 1.5")
    assert host.ui.find("p").tree.text == "b"


def test_a_saved_timer_may_capture_the_ui_and_the_sound(mods, start):
    source = """
        mod:command("go", function()
          local ui, sound = mod.ui, mod.sound
          mod:after(1, function() mod.storage.kept = ui.text ~= nil and sound.play ~= nil end)
        end)
    """
    mods.write("m.lua", source)
    host = start()
    host.command("go")
    host.restore(host.snapshot())
    host.command("wait 2")
    assert host.mods["m"].storage == {"kept": True}


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ('"words"', "must return one widget"),
        ('ui.column { "words" }', "holds widgets"),
        (
            'ui.column { ui.row { ui.bar("x") } }',
            "It is item 1 of the row that is item 1 of the column",
        ),
        ('ui.text("a", { color = "red" })', "Did you mean 'colour'"),
        ('ui.text("a", { colour = "rde" })', "no colour 'rde'"),
        ("ui.bar(0 / 0)", "NaN"),
        ("ui.canvas { ui.text(1) }", "holds rect, line and sprite"),
        (
            'ui.row { ui.button("a", nil, { id = "x" }), ui.button("b", nil, { id = "x" }) }',
            "2 widgets",
        ),
        ('ui.text(("x"):rep(9999))', "limit is 5,000"),
        ("ui.text(1, { width = 1e9 })", "limit is 4,096"),
        ("grown(20, 1)", "levels of widgets"),
        ("grown(4, 10)", "widgets and shapes"),
        ("grown(10, 100)", "widgets and shapes"),
        ("error('oops')", "oops"),
    ],
)
def test_a_wrong_tree_is_one_fault_and_costs_only_its_panel(tree, message, mods, start):
    source = f"""
        local ui = mod.ui
        local function grown(depth, count)
          local child, children = depth > 1 and grown(depth - 1, count) or ui.text(1), {{}}
          for n = 1, count do children[n] = child end
          return ui.column(children)
        end
        ui:panel("bad", function() return {tree} end, {{ anchor = "top" }})
        ui:panel("good", function() return ui.text "fine" end, {{ anchor = "top" }})
    """
    mods.write("m.lua", source)
    host = start()
    host.command("wait 0.2")
    [fault] = host.faults
    assert (fault.where, message in fault.message) == (mods.line("m.lua", 7), True)
    assert (host.ui.find("bad").is_broken, host.ui.find("good").tree.text) == (True, "fine")


def test_a_python_widgets_mistake_has_its_own_line_and_the_panel_recovers(mods, start):
    source = """
        def awake(mod):
            def show():
                return mod.ui.bar(
                    1, max=5) if mod.time > 1 else mod.ui.bar("full")
            mod.ui.panel("p", show, anchor="right")
    """
    mods.write("m.py", source)
    host = start()
    host.command("wait 2")
    assert [fault.where for fault in host.faults] == [mods.line("m.py", 4)]
    assert host.ui.find("p").tree.max == 5


def test_a_mod_may_have_a_command_of_the_same_name_and_cannot_take_the_overlays_keys(mods, start):
    mods.write("a.lua", "mod:command('ui', function() return 'mine' end)")
    mods.write("b.lua", "mod.ui:panel('p', print, { key = 'F1' })")
    host = start()
    assert (host.command("ui"), host.command("host:ui")) == ("mine", "no mod has a panel")
    assert ["not a valid key" in fault.message for fault in host.faults] == [True]


def test_an_input_with_a_hint_keeps_its_name_and_answers_to_its_number_too(mods, start):
    source = """
        local ui, s = mod.ui, mod.storage
        local function field(h) return ui.input("", function(v) s[h] = v end, { hint = h }) end
        ui:panel("p", function() return ui.column { s.Motto and field "Title", field "Motto" } end)
    """
    mods.write("m.lua", source)
    host = start()
    host.command("ui p --open")
    name = host.ui.find("p").tree.children[-1].name
    host.command("ui p input first")
    assert host.command("ui p") == '"" <input>\n"" <input-2>'
    assert host.ui.find("p").tree.children[-1].name == name
    host.command(f"ui p {name} second")
    host.command("ui p input Sir")
    assert host.mods["m"].storage == {"Motto": "second", "Title": "Sir"}
