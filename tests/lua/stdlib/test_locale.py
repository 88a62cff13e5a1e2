"""A mod's results under real 8-bit locales, against stock Lua's in the C locale."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROBE = r"""
local lines, all = {}, ""
local function put(...)
  for _, value in ipairs { ... } do lines[#lines + 1] = tostring(value) end
end
for code = 0, 255 do all = all .. string.char(code) end
put(all:lower(), all:upper(), ("Épée"):lower(), ("%q"):format(all .. "\0001\r\n"))
for class in ("acdglpsuwxACDGLPSUWX"):gmatch(".") do
  for _, form in ipairs { "%?", "[%?]", "[^%?_]", "[]%?-]", "[%?-z]", "%f[%?]", "%%?", "%b%?" } do
    local pattern = form:gsub("?", class)
    put(all:gsub(pattern, "<%0>"))
    put(all:find(pattern, 120), all:match(pattern, 120), all:gmatch(pattern, 120)())
  end
  -- With this many repetitions, the matcher that is written in Lua runs.
  put(all:find("%" .. class .. "+" .. ("\1*"):rep(9) .. "()%f[^%" .. class .. "]", 128))
end
put(("a%a"):find("%a", 1, true))
put(1.5, 2.0, ("%5.2f, %g %% %s %q %e %a"):format(1.5, 0.25, 2.5, 0.1, 1.5, 1.5))
put(tonumber("1.5"), tonumber("1,5") or "no", tonumber("i", 36), tonumber("\xe9", 36) or "no")
for _, mistake in ipairs {
  function() local _ = ("%d"):format("x") end,
  function() local _ = string.format("%y", 1) end,
  function() local _ = string.lower({}) end,
  function() local _ = tonumber("1", 99) end,
  function() local _ = tostring() end,
} do
  put((select(2, pcall(mistake)):match(":[0-9]+: .*")))
end
return (table.concat(lines, "\n"):gsub("[\0-\9\11-\31\127-\255]", function(c)
  return "\\" .. c:byte()
end))
"""
GAME = """
import locale, sys
from modhost import SyncHost
from tests.support import Arcade

locale.setlocale(getattr(locale, sys.argv[2]), "")
before, game = locale.setlocale(locale.LC_ALL), Arcade()
with SyncHost(game, sys.argv[1]) as host:
    assert not host.faults, host.faults
    assert locale.setlocale(locale.LC_ALL) == before
print(*game.notes, end="")
"""
STOCK = """
import locale, sys
from lupa import lua54

locale.setlocale(locale.LC_ALL, "C")
print(lua54.LuaRuntime().execute(sys.stdin.buffer.read()), end="")
"""


def python(*arguments, text="", **variables):
    done = subprocess.run(
        [sys.executable, "-c", *arguments],
        input=text.encode(),
        capture_output=True,
        cwd=Path(__file__).parents[3],
        env={**os.environ, **variables},
        timeout=60,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.mark.parametrize(
    ("language", "charset", "category"),
    [("fr_FR", "CP1252", "LC_CTYPE"), ("tr_TR", "ISO-8859-9", "LC_ALL")],
)
def test_text_and_numbers_are_as_in_the_c_locale(mods, tmp_path, language, charset, category):
    if not shutil.which("localedef") or not Path("/usr/share/i18n/locales", language).exists():
        pytest.skip("needs localedef and the sources of the locales")
    name = f"{language}.{charset}"
    subprocess.run(["localedef", "-i", language, "-f", charset, tmp_path / name], check=True)
    mods.write("probe.lua", f"mod.game:note((function() {PROBE} end)())")
    ours = python(GAME, mods, category, LOCPATH=str(tmp_path), LC_ALL=name)
    assert ours == python(STOCK, text=PROBE)
