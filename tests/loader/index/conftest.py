import functools
import http.server
import os
import threading
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from modhost.cli import app


class Site:
    """An index in a folder, served on the loopback address. `routes` replace a file's answer."""

    def __init__(self, folder, tls=None):
        self.folder, self.routes, self.requests, self.headers = folder, {}, [], []
        folder.mkdir(exist_ok=True)
        site = self

        class Handler(http.server.SimpleHTTPRequestHandler):
            def do_GET(self):
                site.requests.append(target := self.path.lstrip("/"))
                site.headers.append(self.headers)
                name = target.partition("?")[0]
                try:
                    site.routes.get(name, http.server.SimpleHTTPRequestHandler.do_GET)(self)
                except OSError:
                    self.close_connection = True

            def log_message(self, *arguments):
                pass

        handler = functools.partial(Handler, directory=folder)
        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.host = f"127.0.0.1:{self.server.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def add(self, id, version, manifest="", source="", entry="main.lua"):
        with zipfile.ZipFile(path := self.folder / f"{id}-{version}.zip", "w") as archive:
            archive.writestr("mod.toml", f'id = "{id}"\nversion = "{version}"\n{manifest}')
            archive.writestr(entry, source)
        return path

    def publish(self):
        assert run("index", self.folder).startswith("Wrote")


def run(*words):
    """Run the `modhost` command, and return all that it printed."""
    result = CliRunner().invoke(app, list(map(os.fspath, words)), catch_exceptions=False)
    return result.output


def contents(folder):
    folder = Path(folder)
    return {
        p.relative_to(folder).as_posix(): p.is_file() and p.read_bytes() for p in folder.rglob("*")
    }


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Starts a `Site`. All of a test's sites serve the same folder."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    sites = []

    def serve(tls=None):
        sites.append(Site(tmp_path / "site", tls))
        return sites[-1]

    yield serve
    for site in sites:
        site.server.shutdown()
        site.server.server_close()


@pytest.fixture
def site(serve):
    return serve()


@pytest.fixture
def stocked(site, mods):
    site.add("lib", "1.0")
    site.add("lib", "1.5", 'description = "A [red]library\\u001b[2J"')
    site.add("lib", "2.0")
    site.add("lib", "3.0b1")
    site.add("lava", "1.0", 'depends = ["lib < 1.5"]')
    site.add("lava", "1.1", 'depends = ["lib < 2"]')
    site.add("ice", "1.0", 'conflicts = ["lava >= 1.1"]')
    site.add("new", "1.0", 'depends = ["lib >= 2"]')
    site.publish()
    mods.write("settings.toml", f'indexes = ["{site.url}"]  # Mine.\n')
    return site


@pytest.fixture
def cli(mods):
    return lambda *words: run(*words, "--mods", mods)


@pytest.fixture
def zips(mods):
    return lambda: sorted(path.stem for path in mods.path.glob("*.zip"))
