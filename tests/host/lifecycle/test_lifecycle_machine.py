import contextlib
import gc
import itertools
import shutil
import sys
import tempfile
import weakref

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from modhost import ModError, SyncHost
from tests.host.cast import LANGUAGES, RAISE, heard, put
from tests.support import Arcade, ModFolder

IDS = "abcd"
ids = st.sampled_from(IDS)
some_ids = st.lists(ids, max_size=1)

BUSY = {
    "lua": "local function beat() mod:wait(0) mod.game:note('NAME') end; mod:every(0, beat); "
    "mod.game.paddle:add_hook { on_break = function() mod:wait(3) mod.game:note('NAME') end }",
    "py": "mod.every(0, lambda: mod.game.note('NAME')); mod.spawn(lambda: mod.wait(1000)); "
    "mod.game.paddle.add_hook(on_break=lambda: mod.wait(3))",
}


class Lifecycle(RuleBasedStateMachine):
    """Each edit has a name and a version of its own, so a note tells which code ran."""

    def __init__(self):
        super().__init__()
        self.cleanup = contextlib.ExitStack()
        self.mods = ModFolder(self.cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.game = Arcade()
        self.modules = set(sys.modules)
        self.host = self.cleanup.enter_context(SyncHost(self.game, self.mods))
        self.serials = itertools.count(1)
        self.on_disk = {}
        self.broken = set()
        self.held = set()
        self.runs = weakref.WeakSet()

    def running(self):
        mods = self.host.mods.values()
        return {mod.id: f"{mod.id}{mod.version}" for mod in mods if mod.state == "loaded"}

    @initialize()
    def fill_the_folder(self):
        for id, language, depends in zip(IDS, LANGUAGES * 2, ([], ["a"], ["b"]), strict=False):
            self.save(id, language, depends, [], None)

    @rule(
        id=ids,
        language=st.sampled_from(LANGUAGES),
        depends=some_ids,
        optional=some_ids,
        flaw=st.sampled_from([None, None, "syntax", "awake"]),
    )
    def save(self, id, language, depends, optional, flaw):
        before, version = self.running(), str(next(self.serials))
        name = id + version
        depends = [each for each in depends if each != id]
        optional = [each for each in optional if each not in (id, *depends)]
        ending = {None: "", "syntax": "; = =", "awake": f"; {RAISE[language]}"}[flaw]
        awake = BUSY[language].replace("NAME", name) + ending
        shutil.rmtree(self.mods / id, ignore_errors=True)
        manifest = {"version": version, "depends": depends, "optional_depends": optional}
        put(self.mods, id, language, name=name, awake=awake, **manifest)
        self.on_disk[id] = name, depends
        self.broken |= {name} if flaw else set()
        self.host.rescan()
        assert before.keys() <= self.running().keys(), "an edit cost a running mod"

    @rule(id=ids)
    def delete(self, id):
        shutil.rmtree(self.mods / id, ignore_errors=True)
        self.on_disk.pop(id, None)
        self.host.rescan()

    @rule(id=ids)
    def unload(self, id):
        if id in self.on_disk:
            self.host.unload(id)
            self.held.add(id)

    @rule(id=ids, verb=st.sampled_from(["load", "reload"]))
    def load(self, id, verb):
        self.held -= {id} & self.on_disk.keys()
        with contextlib.suppress(ModError):
            getattr(self.host, verb)(id)
            assert id in self.running()

    @rule()
    def start_a_batch(self):
        self.host.start(self.game.paddle.smash)

    @invariant()
    def just_the_loaded_mods_code_runs(self):
        names = list(self.running().values())
        assert heard(self.game) == names
        self.host.tick(0.5)
        self.host.tick(0.5)
        assert set(self.game.take_notes()) == set(names)
        assert self.broken.isdisjoint(names)

    @invariant()
    def what_can_run_does_and_nothing_else(self):
        running = self.running()
        assert self.host.mods.keys() == self.on_disk.keys()
        assert self.held.isdisjoint(running)
        for id, (name, depends) in self.on_disk.items():
            mod = self.host.mods[id]
            if id in running:
                self.runs |= {mod.instance, mod.instance.runtime}
                assert {each.id for each in mod.manifest.depends} <= running.keys()
            if id not in self.held and name not in self.broken and set(depends) <= running.keys():
                assert running.get(id) == name or "cycle" in mod.problem

    def teardown(self):
        self.cleanup.close()
        gc.collect()
        assert (heard(self.game), list(self.runs), self.host.clock.tasks) == ([], [], {})
        assert self.host.plugin_manager.get_plugins() == set()
        assert [name for name in sys.modules.keys() - self.modules if "_modhost_" in name] == []


TestLifecycle = Lifecycle.TestCase
TestLifecycle.settings = settings(
    derandomize=True, database=None, deadline=None, max_examples=10, stateful_step_count=30
)
