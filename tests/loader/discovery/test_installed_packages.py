"""Entry points among packages that are damaged or unusual."""

import pytest

from tests.support import ModFolder


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = ModFolder(tmp_path / "site")
    install(site, "lava", "[modhost.mods]\nlava = lava_files")
    site.write("lava_files/main.lua", "")
    monkeypatch.syspath_prepend(site.path)
    return site


def install(site, name, entry_points):
    site.write(f"{name}-1.0.dist-info/METADATA", f"Name: {name}\nVersion: 1.0\n")
    site.write(f"{name}-1.0.dist-info/entry_points.txt", entry_points)


@pytest.mark.parametrize("line", [b"no equals sign", b"caf\xe9 = moss", b"moss = a\0b"])
@pytest.mark.parametrize(("group", "blamed"), [(b"gui_scripts", []), (b"modhost.mods", ["moss"])])
def test_a_damaged_package_costs_only_its_own_mods(site, start, line, group, blamed):
    install(site, "moss", b"[%s]\n%s" % (group, line))
    host = start(entry_points=True)
    host.rescan()
    assert ([each.mod for each in host.faults], host.mods["lava"].state) == (blamed, "loaded")


def test_a_mod_is_found_inside_namespace_packages(site, start):
    install(site, "moss", "[modhost.mods]\nmoss = studio.mods.moss [extra]")
    site.write("studio/mods/moss/main.lua", "")
    assert start(entry_points=True).mods["moss"].state == "loaded"


def test_only_the_first_copy_of_a_package_counts(site, start, tmp_path, monkeypatch):
    install(first := ModFolder(tmp_path / "first"), "Lava", "[modhost.mods]\nmagma = magma_files")
    first.write("magma_files/main.lua", "")
    monkeypatch.syspath_prepend(first.path)
    assert list(start(entry_points=True).mods) == ["magma"]
