"""Saving and restoring a game of any kind."""

import json
import shutil

import pytest

from modhost import Host, Limits, ModError
from tests.support import Arcade

both_languages = pytest.mark.parametrize("language", ["lua", "py"])

COUNTER = {
    "lua": """
        local Till = { gold = 0 }
        function Till:serialize() return { gold = self.gold } end
        function Till:deserialize(data)
          if data.gold == 13 then error("unlucky") end
          self.gold = data.gold
        end
        function awake(mod)
          mod.services:register("till", Till)
          mod:once("gift", function() mod.game:note("gift") end)
          mod:command("earn", function(n) Till.gold = tonumber(n); mod.storage.last = n end)
          mod:command("gold", function() return Till.gold end)
          mod:command("roll", function() return math.random(1000000) end)
          mod:command("later", function()
            mod:after(1, function() mod.game:note("timer") end)
            mod:spawn(function() mod:wait(1); mod.game:note("task") end)
          end)
        end
        function on_save(mod) mod.storage.saves = (mod.storage.saves or 0) + 1 end
        """,
    "py": """
        from modhost import Service

        class Till(Service):
            gold = 0
            def serialize(self): return {"gold": self.gold}
            def deserialize(self, data):
                if data["gold"] == 13: raise ValueError("unlucky")
                self.gold = data["gold"]

        def awake(mod):
            def earn(n): till.gold, mod.storage["last"] = int(n), n
            async def task():
                await mod.wait(1)
                mod.game.note("task")
            def later():
                mod.after(1, lambda: mod.game.note("timer"))
                mod.spawn(task)

            till = mod.services.register("till", Till())
            mod.once("gift", lambda: mod.game.note("gift"))
            mod.command("earn", earn)
            mod.command("gold", lambda: till.gold)
            mod.command("roll", lambda: mod.random.randint(1, 1000000))
            mod.command("later", later)

        def on_save(mod): mod.storage["saves"] = mod.storage.get("saves", 0) + 1
        """,
}

TALK = {
    "lua": """
        local A, Slow = mod.actions, {}
        function Slow:work(ctx)
          ctx.signal:on_abort(function() mod.game:note("aborted") end)
          mod:wait(1)
          mod.game:note("worked")
        end
        local slow = mod.services:register("slow", Slow)
        mod:script("talk", { A.say("one"), A.label("mid"), A.say("two"), A.say("three") })
        mod:script("work", { slow:work() })
        """,
    "py": """
        from modhost.services import Service, label, say

        def awake(mod):
            async def work(ctx):
                ctx.signal.on_abort(lambda: mod.game.note("aborted"))
                await mod.wait(1)
                mod.game.note("worked")

            slow = mod.services.register("slow", Service().on("work", work))
            mod.script("talk", [say("one"), label("mid"), say("two"), say("three")])
            mod.script("work", [slow.trigger("work")])
        """,
}


class Pong(Arcade):
    score = 0

    def serialize(self):
        return {"score": self.score}

    def deserialize(self, data):
        self.score = data["score"]
        if self.score == -1:
            raise ValueError("a score below zero")


@pytest.fixture
def game():
    return Pong()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "slot 1.json"


@pytest.fixture
def host(language, mods, start):
    mods.write(f"counter.{language}", COUNTER[language])
    return start()


def state_in(file):
    return json.loads(file.read_text())["state"]


@both_languages
def test_restore_brings_back_game_time_storage_services_and_randomness(host, game, file):
    game.score = 3
    host.command("earn 5")
    host.tick(2)
    host.save(file)
    time, roll = host.clock.now, host.command("roll")
    game.score = 9
    host.command("earn 8")
    host.tick(2)
    host.restore(file)
    assert (game.score, host.clock.now, host.command("gold")) == (3, time, "5")
    assert host.command("roll") == roll
    assert host.mods["counter"].storage == {"last": "5", "saves": 1}
    assert (game.notes, host.faults) == (["gift"], [])


@both_languages
def test_a_game_with_no_serialize_still_saves_its_mods(language, mods, start, file):
    mods.write(f"counter.{language}", COUNTER[language])
    first, second = start(Arcade()), start(Arcade(), seed=7)
    first.command("earn 5")
    first.save(file)
    second.restore(file)
    assert (second.command("gold"), second.command("roll")) == ("5", first.command("roll"))


@both_languages
def test_a_mod_that_is_newer_than_the_save_starts_afresh(language, mods, start, game, file):
    host = start()
    host.save(file)
    mods.write(f"counter.{language}", COUNTER[language])
    host.rescan()
    host.command("earn 5")
    host.restore(file)
    assert (host.command("gold"), host.mods["counter"].storage) == ("0", {})
    assert game.notes == ["gift", "gift"]


@both_languages
def test_a_timer_survives_a_restore_and_a_task_does_not(host, game, file):
    host.command("later")
    host.save(file)
    host.restore(file)
    host.tick(5)
    assert game.notes == ["gift", "timer"]


@both_languages
def test_an_absent_mods_data_passes_twice_through_a_game_without_it(host, start, file):
    host.command("earn 5")
    host.save(file)
    roll = host.command("roll")
    for _ in range(2):
        without = start(Pong(), only=[])
        without.restore(file)
        without.save(file)
    back = start(Pong())
    back.restore(file)
    assert (back.command("gold"), back.command("roll")) == ("5", roll)
    assert back.mods["counter"].storage == {"last": "5", "saves": 1}


@both_languages
def test_a_service_that_refuses_its_data_leaves_it_for_the_next_save(host, file):
    host.command("earn 13")
    host.save(file)
    before = state_in(file)["mods"]
    host.restore(file)
    host.save(file)
    assert [(each.mod, "unlucky" in each.message) for each in host.faults] == [("counter", True)]
    assert state_in(file)["mods"] == {"counter": {**before["counter"], "absent": True}}


@both_languages
def test_a_mod_that_failed_on_one_save_runs_on_the_next(host, file, tmp_path):
    host.save(good := tmp_path / "good")
    host.command("earn 13")
    host.save(file)
    host.restore(file)
    assert host.mods["counter"].state == "failed"
    host.restore(good)
    assert host.mods["counter"].state == "loaded"


@pytest.mark.parametrize(
    ("language", "value"),
    [("lua", each) for each in ("print", "coroutine.create(print)", "mod.events:new_signal()")]
    + [("py", each) for each in ("print", "iter(())", "1 << 20_000", "mod.random")],
)
def test_a_value_that_cannot_be_stored_is_named_and_the_rest_is_saved(
    language, value, mods, start, file
):
    body = f"mod.storage['good'] = 1; mod.storage['bad'] = {value}"
    code = f"function awake(mod) {body} end" if language == "lua" else f"def awake(mod): {body}"
    mods.write(f"hoard.{language}", code)
    host = start()
    host.save(file)
    [fault] = host.faults
    assert (fault.mod, "mod.storage['bad']" in fault.message) == ("hoard", True)
    host.unload("hoard")
    host.restore(file)
    assert host.mods["hoard"].storage == {"good": 1}


@pytest.mark.parametrize(
    ("name", "code"),
    [("a.lua", "function on_save() error('no') end"), ("a.py", "def on_save(mod): 1 / 0")],
)
def test_an_on_save_that_raises_does_not_stop_the_save(name, code, mods, start, file):
    mods.write(name, code)
    host = start()
    host.save(file)
    assert ([each.mod for each in host.faults], state_in(file)["game"]) == (["a"], {"score": 0})


@both_languages
@pytest.mark.parametrize(("changed", "resumed"), [(False, "three"), (True, "zwei")])
def test_a_script_resumes_where_it_was_or_if_that_is_gone_at_its_label(
    language, changed, resumed, mods, start, file
):
    mods.write(f"story.{language}", TALK[language])
    host = start()
    run = host.scripts.play("story:talk")
    run.advance()
    run.advance()
    host.save(file)
    without = start(Pong(), only=[])
    without.restore(file)
    without.save(file)
    if changed:
        lines = 'A.say("two"), A.say("three")' if language == "lua" else 'say("two"), say("three")'
        only = 'A.say("zwei")' if language == "lua" else 'say("zwei")'
        mods.write(f"story.{language}", TALK[language].replace(lines, only))
    later = start(Pong())
    later.restore(file)
    assert (later.scripts.current.line.text, later.faults) == (resumed, [])


@both_languages
def test_a_restore_cancels_a_waiting_handler(language, mods, start, game, file):
    mods.write(f"story.{language}", TALK[language])
    host = start()
    host.save(file)
    run = host.scripts.play("story:work")
    host.tick(0.1)
    host.restore(file)
    host.tick(5)
    assert (run.state, game.notes, host.faults) == ("cancelled", ["aborted"], [])


def unsigned(change):
    def edit(data):
        save = json.loads(data)
        del save["checksum"]
        change(save["state"])
        return json.dumps(save, indent=2).encode()

    return edit


DAMAGE = {
    "empty": (lambda data: b"", "empty"),
    "truncated": (lambda data: data[:-20], "cut short"),
    "edited": (lambda data: data.replace(b'"score":0', b'"score":7'), "edited"),
    "newer": (lambda data: data.replace(b'"format":3', b'"format":4'), "newer format 4"),
    "other game": (lambda data: data.replace(b"Pong", b"Chess"), "another game, Chess"),
    "other JSON": (lambda data: b"[1, 2]", "not a modhost save"),
    "binary": (lambda data: b"\x89PNG\r\n", "not UTF-8"),
    "deep": (lambda data: b'{"modhost":' + b"[" * 100_000, "damaged"),
    "no time": (unsigned(lambda state: state.pop("time")), "damaged at time"),
    "version": (unsigned(lambda state: state["mods"]["counter"].update(version="x")), "version"),
    "dead dice": (unsigned(lambda state: state["host"].update(random="0" * 64)), "host.random"),
}


@pytest.mark.parametrize("language", ["lua"])
@pytest.mark.parametrize(("damage", "cause"), DAMAGE.values(), ids=DAMAGE)
def test_a_bad_file_is_named_and_changes_nothing_not_even_a_timer(damage, cause, host, game, file):
    host.save(file)
    file.write_bytes(damage(file.read_bytes()))
    game.score = 4
    host.command("earn 5")
    host.command("later")
    with pytest.raises(ModError) as refusal:
        host.restore(file)
    assert (cause in refusal.value.message, str(file) in str(refusal.value)) == (True, True)
    host.tick(2)
    assert (game.score, host.command("gold")) == (4, "5")
    assert sorted(game.notes) == ["gift", "task", "timer"]


def test_a_save_cut_at_any_byte_is_refused(start, file):
    host = start()
    host.save(file)
    whole = file.read_bytes().rstrip()
    for length in range(len(whole)):
        file.write_bytes(whole[:length])
        with pytest.raises(ModError, match="slot 1"):
            host.restore(file)


def test_a_save_that_an_editor_laid_out_anew_opens(start, game, file):
    host = start()
    host.save(file)
    text = json.dumps(json.loads(file.read_text()), indent=4)
    file.write_text(text, "utf-8-sig", newline="\r\n")
    game.score = 4
    host.restore(file)
    assert game.score == 0


@both_languages
def test_data_that_the_game_refuses_half_way_leaves_the_state_as_it_was(host, game, file):
    game.score = -1
    host.save(file)
    game.score = 4
    host.command("earn 5")
    host.tick(3)
    time = host.clock.now
    with pytest.raises(ModError, match=r"slot 1.*below zero"):
        host.restore(file)
    assert (game.score, host.clock.now, host.command("gold")) == (4, time, "5")


def test_a_game_that_cannot_be_saved_keeps_its_old_save_and_can_restore_it(start, game, file):
    host = start()
    host.save(file)
    game.score = object()
    with pytest.raises(ModError, match="serialize must return JSON"):
        host.save(file)
    host.restore(file)
    assert game.score == 0


def test_a_game_past_the_size_limit_is_neither_saved_nor_read(start, file):
    start().save(file)
    small = start(Pong(), limits=Limits(save_bytes=100))
    for operation in (small.save, small.restore):
        with pytest.raises(ModError, match="save_bytes"):
            operation(file)


def test_the_console_saves_and_restores_and_overwrites_only_saves(start, game, file, tmp_path):
    host = start()
    for _ in range(2):
        assert host.command(f"save {file}") == f"saved to {file}"
    game.score = 4
    assert host.has_unsaved_progress
    assert host.command(f"restore {file}") == f"restored {file}"
    assert (game.score, host.has_unsaved_progress) == (0, False)
    shutil.copy(__file__, other := tmp_path / "notes.txt")
    assert "is not a save" in host.command(f"save {other}")
    assert "not a file" in host.command(f"save {tmp_path}")
    assert "there is no file" in host.command(f"restore {tmp_path / 'none'}")


@pytest.mark.anyio
async def test_an_async_host_saves_and_restores(mods, game, file):
    mods.write("counter.lua", COUNTER["lua"])
    async with Host(game, mods) as host:
        await host.command("earn 5")
        await host.save(file)
        await host.command("earn 6")
        await host.restore(file)
        assert await host.command("gold") == "5"
