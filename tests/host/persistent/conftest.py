import json

import pytest

CONSOLES = {
    "lua": """
        mod:command("put", function(key, value) mod.persistent[key] = tonumber(value) end)
        mod:command("drop", function(key) mod.persistent[key] = nil end)
        """,
    "py": """
        def awake(mod):
            mod.command("put", lambda key, value: mod.persistent.update({key: int(value)}))
            mod.command("drop", lambda key: mod.persistent.__delitem__(key))
        """,
}


@pytest.fixture(params=["lua", "py"])
def language(request):
    return request.param


@pytest.fixture
def write(mods, language):
    """Writes the mod `m` in each language in turn."""
    return lambda **sources: mods.write(f"m.{language}", sources[language])


@pytest.fixture
def setter(write):
    """The mod `m` in each language, with the commands `put KEY NUMBER` and `drop KEY`."""
    write(**CONSOLES)


@pytest.fixture
def lua_setter(mods):
    mods.write("m.lua", CONSOLES["lua"])


@pytest.fixture
def files(user_folder):
    return lambda: sorted(user_folder.glob("persistent/*/*.json"))


@pytest.fixture
def stored(files):
    """Gives the data in the only file, or None if there is none."""

    def stored():
        [file] = files() or [None]
        return file and json.loads(file.read_text())["data"]

    return stored
