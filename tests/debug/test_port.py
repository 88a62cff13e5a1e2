import contextlib
import socket
import subprocess
import sys

import pytest

from modhost import ModError, SyncHost
from tests.debug.editor import PATIENCE, Editor, RefusedError


def port_of(log):
    return int(log()[0].rstrip(".").rpartition(" ")[2])


def test_a_port_that_is_taken_is_named_and_the_game_goes_on(mods, start, log):
    mods.write("m.lua", "print('running')")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        start(debug=(port := taken.getsockname()[1]))
    assert f"no debugger, since port {port} cannot be used" in log()[0]
    assert "[m] running" in log()


@pytest.mark.parametrize("port", [True, "4711", -1, 70000])
def test_debug_must_be_a_port(port):
    with pytest.raises(ModError, match="number of a port"), SyncHost(object(), None, debug=port):
        pass


def test_a_web_pages_request_is_dropped(start, log):
    start(debug=0)
    body = b'{"seq": 1, "command": "initialize"}'
    with socket.create_connection(("127.0.0.1", port_of(log)), PATIENCE) as page:
        page.sendall(b"POST / HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        assert page.recv(100) == b""


def test_malformed_requests_get_a_message_each(start, log):
    host = start(debug=0)
    with contextlib.closing(Editor(port_of(log))) as editor:
        with pytest.raises(RefusedError, match="first request must be 'initialize'"):
            editor.ask("threads")
        editor.ask("initialize")
        for command, arguments, message in [
            ("fly", {}, "no request 'fly'"),
            ("stackTrace", {}, "the game is running"),
            ("setBreakpoints", {}, "needs a 'path'"),
            ("setBreakpoints", {"breakpoints": [{"line": "x"}]}, "'breakpoints.0.line' is not"),
            ("source", {"sourceReference": 9}, "no source 9"),
        ]:
            with pytest.raises(RefusedError, match=message):
                editor.ask(command, **arguments)
        for junk in b"{", b"[]", b"\xff", b"[" * 100_000, b'{"seq": 1e999, "command": 1}':
            editor.send(junk)
            assert "must be a JSON object" in editor.event("output")["output"]
        second = Editor(port_of(log))
        with contextlib.closing(second), pytest.raises(RefusedError, match="another editor is"):
            second.ask("initialize")
        editor.socket.sendall(b"Content-Length: 999999999999\r\n\r\n")
        assert "Disconnected" in editor.event("output")["output"]
    host.tick()
    assert host.faults == []


def test_nothing_of_it_is_imported_unless_it_is_asked_for(mods):
    mods.write("m.lua", "")
    code = f"""if 1:
        import sys, modhost
        with modhost.SyncHost(object(), {str(mods)!r}):
            print([e for e in sys.modules if e.startswith("modhost") and "debug" in e])"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
