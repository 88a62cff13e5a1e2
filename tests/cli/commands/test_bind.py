from typer.testing import CliRunner

from modhost.cli import app


def test_a_conflict_that_check_names_is_cured_from_the_shell(mods):
    def modhost(*words, status=0):
        arguments = [*words, "--mods", str(mods.path)]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    for id in "ab":
        mods.write(f"{id}.lua", "mod.ui:bind_key('g', print)")
    assert "conflict: a:g and b:g are on the key g" in modhost("check", "--seconds", "0")
    assert "no key binding 'h'" in modhost("bind", "a:h", "x", status=1)
    assert "not a valid key" in modhost("bind", "a:g", "tab", status=1)
    assert not (mods / "settings.toml").exists()
    assert modhost("bind", "a:g", "-") == "a:g  - (default g)\n"
    assert modhost("bind") == "a:g  - (default g)\nb:g  g\n"
    assert "conflict" not in modhost("check", "--seconds", "0")
