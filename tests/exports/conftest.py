import pytest

from tests.host.cast import LANGUAGES

_PYTHON = "def awake(mod):\n    game = mod.game\n{}"


@pytest.fixture
def write(mods):
    """Writes a mod in one of its two forms. All but `lib` depend on `lib`, and hold its API."""

    def write(id, language, lua="", py=""):
        text = {"lua": "local game = mod.game ", "py": ""}[language]
        if id != "lib":
            text += {"lua": "local lib = mod:api('lib') ", "py": "    lib = mod.api('lib')\n"}[
                language
            ]
            mods.write(f"{id}/mod.toml", "depends = ['lib']")
        if language == "lua":
            return mods.write(f"{id}/main.lua", text + lua.strip())
        lines = [line.removeprefix(" " * 8) for line in py.strip("\n").splitlines()]
        return mods.write(f"{id}/main.py", _PYTHON.format(text + "\n".join(lines)))

    return write


@pytest.fixture(params=LANGUAGES)
def lib(request, write):
    return lambda lua, py: write("lib", request.param, lua, py)


@pytest.fixture(params=LANGUAGES)
def user(request, write):
    return lambda lua, py: write("user", request.param, lua, py)
