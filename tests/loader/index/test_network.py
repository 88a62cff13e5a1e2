"""Addresses, secrets, redirects, compression, retries, deadlines and proxies."""

import base64
import contextlib
import email.utils
import gzip
import http.server
import logging
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
import time
import tracemalloc

import anyio
import httpx
import pytest

from modhost import Host, Limits, ModError
from tests.loader.index.test_failures import answering
from tests.support import Arcade

FILES = ("index.json", "lib-2.0.zip")
serve_file = http.server.SimpleHTTPRequestHandler.do_GET


@pytest.fixture(autouse=True)
def _published(site):
    site.add("lib", "2.0")
    site.publish()


@pytest.fixture
def install(cli):
    return lambda address: cli("install", "lib", "--index", address)


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    if not shutil.which("openssl"):
        pytest.skip("it needs openssl")
    file = tmp_path_factory.mktemp("tls") / "server.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", file.with_suffix(".key"), "-out", file]
    subprocess.run(["openssl", "req", "-x509", *key, *names, *files], check=True)
    return file


@pytest.fixture
def secure(serve, certificate, monkeypatch):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, certificate.with_suffix(".key"))
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    return serve(tls)


def redirect(source, base, more=""):
    for name in FILES:
        source.routes[name] = lambda h: answering(302, Location=f"{base}{h.path}{more}")(h)


def in_turn(*answers):
    remaining = iter(answers)
    return lambda handler: next(remaining)(handler)


@contextlib.contextmanager
def listening(talk):
    """Yield the host and port of a server that gives each connection to `talk`."""

    def handle(connection, *_):
        with contextlib.suppress(OSError):
            talk(connection)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handle) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def socks_to(site):
    """Return a SOCKS 5 proxy that takes any password, and leads only to `site`."""

    def talk(client):
        client.sendall(b"\5" + (method := client.recv(99)[-1:]))
        if method == b"\2":
            client.recv(999)
            client.sendall(b"\1\0")
        client.recv(999)
        client.sendall(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(site.server.server_address) as server:
            while data := (ready := select.select([client, server], [], [])[0][0]).recv(65536):
                (server if ready is client else client).sendall(data)

    return talk


def silent(connection):
    while connection.recv(999):
        pass


@pytest.mark.parametrize("path", ["", "/", "/index.json"])
def test_a_password_and_a_query_go_with_each_file(path, site, install):
    assert install(f"http://me:a%2Fb@{site.host}{path}?t=a%20b+c&x#top").endswith("Done.\n")
    assert site.requests == [f"{name}?t=a%20b+c&x" for name in FILES]
    expected = f"Basic {base64.b64encode(b'me:a/b').decode()}"
    assert [each["Authorization"] for each in site.headers] == [expected] * 2


def test_escapes_in_an_address_and_a_file_name_are_kept(site, install):
    (site.folder / "lib-2.0.zip").rename(site.folder / "lib #2 %41.zip")
    site.publish()
    site.routes["a%2Fb@1/index.json"] = answering(body=(site.folder / FILES[0]).read_bytes())
    install(f"{site.url}/a%2Fb@1")
    assert site.requests[-1] == "a%2Fb@1/lib%20%232%20%2541.zip"


def test_another_host_gets_neither_the_password_nor_the_query(site, serve, install):
    redirect(site, (other := serve()).url, "&signed=a%2fb")
    assert install(f"http://me:pw@{site.host}?token=a%20b").endswith("Done.\n")
    assert other.requests == [f"{name}?signed=a%2fb" for name in FILES]
    assert [each["Authorization"] for each in other.headers] == [None, None]


def test_a_redirect_on_the_same_host_keeps_the_password_and_cookies(site, install):
    moved = answering(302, Location=f"{site.url}/index.json?t=1", Set_Cookie="seen=1")
    site.routes["index.json"] = in_turn(moved, serve_file)
    assert install(f"http://me:pw@{site.host}?t=1").endswith("Done.\n")
    first, second, _ = site.headers
    assert (second["Authorization"], second["Cookie"]) == (first["Authorization"], "seen=1")
    assert site.requests[1] == "index.json?t=1"


def test_secrets_are_in_no_reply_log_or_file(site, start, tmp_path, caplog, monkeypatch):
    def echo(handler):
        handler.wfile.write(handler.raw_requestline + b"\r\n")

    caplog.set_level(logging.DEBUG)
    moved = answering(302, Location="/index.json?t=SECRET")
    site.routes[FILES[0]] = in_turn(answering(401), echo, moved, *[serve_file] * 2)
    site.routes[FILES[1]] = in_turn(answering(body=b"PK"), serve_file)
    with listening(socks_to(site)) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://me:SECRET@{proxy}")
        host = start(index=f"http://me:SECRET@{site.host}?t=SECRET", record=tmp_path / "tape")
        replies = [host.command("install lib --yes") for _ in range(4)]
    for reply, cause in zip(replies, ["password", "dropped", "cut short", "done"], strict=True):
        assert cause in reply
    replies.append(host.command(f"install http://me:SECRET@{site.host}/lib-2.0.zip"))
    assert "not a mod" in replies[-1]
    host.command(f"lock {tmp_path / 'mods.lock'}")
    files = [(tmp_path / name).read_text("utf-8") for name in ("mods.lock", "tape")]
    assert all("lib" in each for each in files)
    assert "SECRET" not in "".join([*replies, caplog.text, *files])


@pytest.mark.parametrize("address", ["https://me:SECRET@127.0.0.1", '"https://127.0.0.1?t=SECRET'])
def test_a_mistyped_line_of_settings_is_quoted_without_its_secret(address, mods, cli):
    mods.write("settings.toml", f"indexes = [{address}]")
    assert "not valid TOML" in (reply := cli("search"))
    assert "SECRET" not in reply


def test_the_games_own_requests_are_still_logged(site, install, caplog):
    caplog.set_level(logging.INFO, logger="httpx")
    install(site.url)
    httpx.get(f"{site.url}/scores")
    assert ["/scores" in each for each in caplog.messages] == [True]


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("http://me:SECRET@127.0.0.1:99999?t=SECRET", "its port"),
        ("http://127.0.0.1:x?t=a@SECRET", "Invalid port"),
        ("http://me.too:SECRET/x@127.0.0.1", "%2F"),
        ("http://me:1/SECRET@127.0.0.1", "where its password ends"),
        ("http://me:SECRET@", "no host"),
        ("http://xn--/", "host name"),
        ("http://a..b/", "host name"),
        ("http://\N{SNOWMAN}\u200d/", "IDNA"),
        ("http://[::1/", "cannot be used"),
        ("http://127.0.0.1/\ud800", "characters"),
        ("htps://me:SECRET@127.0.0.1", "https://"),
        ("me:SECRET@127.0.0.1/mods", "https://"),
        ("127.0.0.1/mods?t=SECRET", "https://"),
    ],
)
def test_an_odd_address_is_refused_with_its_cause(address, cause, install):
    assert cause in (reply := install(address))
    assert "SECRET" not in reply


def test_an_odd_address_stops_only_what_needs_it(site, cli):
    reply = cli("install", "lib", "--index", site.url, "--index", "http://")
    assert reply.endswith("Done.\n")


@pytest.mark.parametrize(
    "location",
    ["http://127.0.0.1:99999/", "http://127.0.0.1:x/", "http://xn--/", "http://a..b/", "data:,x"],
)
def test_an_odd_redirect_is_refused(location, site, install):
    site.routes["index.json"] = answering(302, Location=location)
    assert "redirects to an address that cannot be used" in install(site.url)


@pytest.mark.parametrize("file", FILES)
def test_https_does_not_lead_to_http(file, site, secure, install, zips):
    secure.routes[file] = answering(302, Location=f"{site.url}/{file}")
    assert "from https to http" in install(secure.url)
    assert (site.requests, zips()) == ([], [])


def test_http_may_lead_to_https(site, secure, install):
    redirect(site, secure.url)
    assert install(site.url).endswith("Done.\n")


def test_certificates_matter_only_to_https(site, secure, install, monkeypatch, tmp_path):
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "name its authority" in install(secure.url)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    assert "unset SSL_CERT_FILE" in install(secure.url)
    assert install(site.url).endswith("Done.\n")


def test_gzipped_files_are_expanded_and_then_checked(site, install):
    def serve_gzipped(name, data):
        body = gzip.compress(data[:9]) + gzip.compress(data[9:])
        site.routes[name] = answering(body=body, Content_Encoding="gzip")

    index, archive = ((site.folder / name).read_bytes() for name in FILES)
    serve_gzipped(FILES[0], index + b" " * 300_000)
    serve_gzipped(FILES[1], archive[::-1])
    assert "SHA-256" in install(site.url)
    serve_gzipped(FILES[1], archive)
    assert install(site.url).endswith("Done.\n")


@pytest.mark.parametrize(
    ("encoding", "body", "cause"),
    [("gzip", b"plain", "damaged"), ("gzip", b"\x1f\x8b", "cut short"), ("br", b"x", "with br")],
)
def test_a_body_that_cannot_be_expanded(encoding, body, cause, site, install):
    site.routes["index.json"] = answering(body=body, Content_Encoding=encoding)
    assert cause in install(site.url)


@pytest.mark.parametrize(
    ("file", "cause", "megabytes"), [(FILES[0], "too large", 90), (FILES[1], "larger than", 15)]
)
def test_a_gzip_bomb_is_stopped_at_the_limit(file, cause, megabytes, site, install):
    site.routes[file] = answering(404)
    install(site.url)  # Imports are not measured.
    site.routes[file] = answering(body=gzip.compress(bytes(30 << 20)) * 30, Content_Encoding="gzip")
    tracemalloc.start()
    try:
        assert cause in install(site.url)
        assert tracemalloc.get_traced_memory()[1] < megabytes << 20
    finally:
        tracemalloc.stop()


def test_a_busy_server_is_asked_again_when_it_says(site, install):
    site.routes["index.json"] = in_turn(answering(429, Retry_After="1"), serve_file)
    began = time.monotonic()
    assert install(site.url).endswith("Done.\n")
    assert time.monotonic() - began >= 1


@pytest.mark.parametrize(
    ("status", "after", "requests", "cure"),
    [
        (503, "soon", 3, "Try again later"),
        (429, "600", 1, "in 600 seconds"),
        (503, email.utils.formatdate(2**33, usegmt=True), 1, "Try again in"),
        (404, "1", 1, "Check the index's address"),
    ],
)
def test_retries_are_brief(status, after, requests, cure, site, install):
    site.routes["index.json"] = answering(status, Retry_After=after)
    assert cure in install(site.url)
    assert len(site.requests) == requests


@pytest.mark.parametrize(
    ("beginning", "drip"),
    [
        (b"HTTP/1.1 200 OK\r\nSlow: ", b"x"),
        (b"HTTP/1.1 200 OK\r\n\r\n" + bytes(4 << 20), b"x"),
        (b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n", gzip.compress(b"") * 500),
    ],
    ids=["headers", "after a quick start", "gzip of nothing"],
)
def test_a_server_that_drips_is_given_up(beginning, drip, start):
    def talk(connection):
        connection.sendall(beginning)
        while True:
            connection.sendall(drip)
            time.sleep(0.02)

    with listening(talk) as address:
        host = start(index=f"http://{address}", limits=Limits(download_seconds=0.2))
        assert "has stalled" in host.command("search")


def test_a_steady_download_may_outlast_the_deadline(site, start):
    def steadily(handler):
        answering(body=(site.folder / "index.json").read_bytes())(handler)
        for _ in range(22):
            time.sleep(0.1)
            handler.wfile.write(b" " * 10_000)

    assert start(index=site.url).command("search") == "lib 2.0"  # Imports are not timed.
    site.routes["index.json"] = steadily
    assert start(index=site.url, limits=Limits(download_seconds=2)).command("search") == "lib 2.0"


@pytest.mark.parametrize("backend", ["asyncio", "trio"])
def test_a_failed_download_ends_one_that_waits(backend, site, mods):
    site.add("lava", "1.0", 'depends = ["lib"]')
    site.publish()
    is_waiting = threading.Event()
    site.routes["lib-2.0.zip"] = lambda h: (is_waiting.set(), h.rfile.read(1))
    site.routes["lava-1.0.zip"] = lambda h: (is_waiting.wait(), answering(404)(h))

    async def play():
        limits = Limits(download_seconds=float("inf"))
        async with Host(Arcade(), mods, index=site.url, limits=limits) as host:
            with pytest.raises(ModError, match="404"):
                await host.store.apply(await host.store.plan_install("lava"))

    anyio.run(play, backend=backend)


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_is_used(scheme, site, secure, install, monkeypatch):
    with listening(socks_to(secure)) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{proxy}")
        assert install(f"https://{site.host}").endswith("Done.\n")
    assert (site.requests, secure.requests) == ([], list(FILES))


def test_an_http_proxy_wins_over_all_proxy(site, serve, install, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", (proxy := serve()).host)
    monkeypatch.setenv("ALL_PROXY", "socks4://unused")
    assert "404 Not Found" in install(site.url)
    assert proxy.requests == [f"{site.url}/index.json"]


def test_a_proxy_that_misbehaves_is_named(site, start, monkeypatch):
    with listening(lambda each: (each.recv(99), each.sendall(b"what?"))) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://me:SECRET@{proxy}")
        assert f"the proxy socks5://{proxy}" in start(index=site.url).command("search")
    with listening(silent) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy}")
        host = start(index=site.url, limits=Limits(download_seconds=0.2))
        assert "any proxy" in host.command("search")


@pytest.mark.parametrize(
    "proxy", ["socks4://me:SECRET@127.0.0.1", "me:SECRET@127.0.0.1:99999", "http://", "http://[x]"]
)
def test_an_odd_proxy_is_named_unless_no_proxy_applies(proxy, site, install, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", proxy)
    assert "ALL_PROXY cannot be used" in (reply := install(site.url))
    assert "SECRET" not in reply
    monkeypatch.setenv("NO_PROXY", "[::1],fe80::/10,, *.a:b, 127.0.0.1")
    assert install(site.url).endswith("Done.\n")
