"""Small mods in either language, which note when they wake, hear a hit and are destroyed."""

import json

import pytest

LANGUAGES = ("lua", "py")
both_languages = pytest.mark.parametrize("language", LANGUAGES)

_SOURCES = {
    "lua": """
        function awake(mod)
          mod.game.paddle:add_hook {{ on_hit = function() mod.game:note("{name}") end }}
          {awake}
          mod.game:note("+{name}")
        end
        function destroy(mod)
          mod.game:note("-{name}")
          {destroy}
        end
        """,
    "py": """
        def awake(mod):
            mod.game.paddle.add_hook(on_hit=lambda: mod.game.note("{name}"))
            {awake}
            mod.game.note("+{name}")
        def destroy(mod):
            mod.game.note("-{name}")
            {destroy}
        """,
}
RAISE = {"lua": "error('boom')", "py": "raise ValueError('boom')"}


def put(mods, id, language="lua", *, name=None, awake="", destroy="", **manifest):
    """Writes the folder mod `id`. The keywords that are left make its manifest."""
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in manifest.items())
    mods.write(f"{id}/mod.toml", "".join(lines))
    source = _SOURCES[language].format(name=name or id, awake=awake, destroy=destroy)
    return mods.write(f"{id}/main.{language}", source)


def heard(game):
    game.take_notes()
    game.paddle.hit()
    return game.take_notes()


def states(host):
    return {id: mod.state for id, mod in host.mods.items()}
