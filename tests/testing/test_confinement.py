"""A Lua test is as little trusted as its mod."""

import subprocess
import sys

from tests.loader.packing import zipped

LINES = [
    "trust snake",
    "host:trust snake",
    "install {tmp}/new.lua",
    "install {tmp}/new.lua --yes",
    "install anything --yes",
    "save {tmp}/out.json",
    "save ../out.json",
    "save ~/out.json",
    "save here.json",
    "lock {tmp}/out.lock",
    "lock here.lock",
    "sync {tmp}/new.lua",
    "yes",
    "disable other",
    "set other size 2",
    "language fr",
    "volume 5",
]


def test_its_console_lines_change_no_file_outside_its_own_folder(mods, tmp_path, user_folder):
    (tmp_path / "new.lua").write_text("")
    (tmp_path / "secret.json").write_text("{}")
    mods.write("snake.zip", zipped({"main.py": "open('ran', 'w').close()"}))
    mods.write("other/mod.toml", "[settings]\nsize = 1")
    mods.write("other/main.lua", "")
    mods.write("lava/mod.toml", 'optional_depends = ["snake"]')
    mods.write("lava/main.lua", "")
    typed = "\n".join(f"  pcall(t.command, t, [[{each.format(tmp=tmp_path)}]])" for each in LINES)
    mods.write(
        "lava/test_lava.lua",
        f"""
        function test_lines(t)
          t:given {{ mods = {{ "other" }} }}
          {typed}
        end
        function test_own_folder(t)
          t:contains(t:command("save slot.json"), "saved")
          t:contains(t:command([[restore {tmp_path}/secret.json]]), "a folder of its own")
          t:contains(t:command([[install {tmp_path}/new.lua]]), "cannot install")
        end
        """,
    )

    def files():
        found = (path for root in (tmp_path, user_folder) for path in root.rglob("*"))
        return {path: path.read_bytes() for path in found if path.is_file()}

    before = files()
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "mods/lava"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert " 2 passed" in done.stdout, done.stdout
    assert files() == before
