import contextlib
import os
import queue
import subprocess
import sys
import threading

import pytest

PATIENCE = 20


class Session:
    """A running `modhost run`, on pipes or on a pseudo-terminal."""

    def __init__(self, stack, folder, terminal):
        self.seen = self._unread = b""
        self._chunks = queue.Queue()
        ends = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        if terminal:
            ours, theirs = pytest.importorskip("pty").openpty()
            stack.callback(os.close, ours)
            ends = dict.fromkeys(ends, theirs)
        command = [sys.executable, "-m", "modhost.cli", "run", "--headless", "--mods", folder]
        env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", "PYTHONUTF8": "1"}
        self.process = stack.enter_context(subprocess.Popen(command, env=env, **ends))
        if terminal:
            os.close(theirs)
        self._input = ours if terminal else self.process.stdin.fileno()
        output = ours if terminal else self.process.stdout.fileno()
        self._reader = threading.Thread(target=self._read, args=[output])
        self._reader.start()
        stack.callback(self._reader.join)
        stack.callback(self.process.kill)

    def _read(self, output):
        with contextlib.suppress(OSError):
            while chunk := os.read(output, 65536):
                self.seen += chunk
                self._chunks.put(chunk)

    def type(self, keys):
        os.write(self._input, keys.encode())

    def expect(self, *texts):
        """Wait for all of the texts, in any order, and skip the output up to the last."""
        wanted = [text.encode() for text in texts]
        while missing := [text for text in wanted if text not in self._unread]:
            try:
                self._unread += self._chunks.get(timeout=PATIENCE)
            except queue.Empty:
                pytest.fail(f"no {missing!r} in {self._unread[-2000:]!r}")
        self._unread = self._unread[max(self._unread.index(t) + len(t) for t in wanted) :]

    def exit_status(self):
        status = self.process.wait(PATIENCE)
        self._reader.join()
        assert b"Traceback" not in self.seen
        return status


@pytest.fixture
def start(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda terminal, folder=tmp_path: Session(stack, folder, terminal)
