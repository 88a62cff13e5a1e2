"""The protocol's framing, and a port on this machine that accepts it."""

import contextlib
import itertools
import json
import re
import socket
import threading
from collections.abc import Callable
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.limits import MEGABYTE, FixedLimit

MESSAGE_BYTES: Final = FixedLimit(4 * MEGABYTE, "bytes in a debugger's request", "Send less.")
_OPENING: Final = b"Content-Length:"
_HEADER: Final = re.compile(rb"Content-Length: *(\d{1,20})\r\n(?:[^\r\n]+\r\n)*\r\n")
_LONGEST_HEADER: Final = 1024
_PATIENCE: Final = 10
"""The seconds that the other end has to begin, and to take a message."""


class Connection:
    """One editor's socket. One thread reads, and any may send."""

    def __init__(self, peer: socket.socket) -> None:
        peer.settimeout(_PATIENCE)
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._peer, self._buffer = peer, bytearray()
        self._lock, self._numbers = threading.Lock(), itertools.count(1)
        self._has_begun = False

    def begin(self) -> bool:
        """Return whether it begins as the protocol does, which a web page's request cannot."""
        while len(self._buffer) < len(_OPENING) and _OPENING.startswith(self._buffer):
            if not self._receive():
                break
        self._has_begun = self._buffer.startswith(_OPENING)
        return self._has_begun

    def read(self) -> bytes | None:
        """Return the next message, or None at the end. Raise `ModError` if none can be found."""
        while not (header := _HEADER.match(bytes(self._buffer[:_LONGEST_HEADER]))):
            if b"\r\n\r\n" in self._buffer or len(self._buffer) > _LONGEST_HEADER:
                raise ModError("a message must begin with its Content-Length and an empty line.")
            if not self._receive():
                return None
        MESSAGE_BYTES.check(int(header[1]))
        while len(self._buffer) < (end := header.end() + int(header[1])):
            if not self._receive():
                return None
        message = bytes(self._buffer[header.end() : end])
        del self._buffer[:end]
        return message

    def send(self, kind: str, **message: Any) -> None:
        """Send a message. An editor that does not take it has gone."""
        with self._lock:
            data = json.dumps({"seq": next(self._numbers), "type": kind, **message}).encode()
            try:
                self._peer.sendall(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))
            except OSError:
                self.end()

    def end(self) -> None:
        """Make `read` return None."""
        with contextlib.suppress(OSError):
            self._peer.shutdown(socket.SHUT_RDWR)

    def _receive(self) -> bool:
        try:
            data = self._peer.recv(65536)
        except OSError as error:
            return self._has_begun and isinstance(error, TimeoutError)
        self._buffer += data
        return bool(data)


class Listener:
    """A port on the loopback address. It calls `serve` on a new thread for each editor."""

    def __init__(self, port: int, serve: Callable[[Connection], None]) -> None:
        self._socket = socket.create_server(("127.0.0.1", port))
        self.port: Final[int] = self._socket.getsockname()[1]
        self._serve = serve
        _start(self._accept)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # On Linux, closing alone wakes no `accept`.
        self._socket.close()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                _start(self._talk, self._socket.accept()[0])

    def _talk(self, peer: socket.socket) -> None:
        with peer, contextlib.suppress(OSError):
            if (connection := Connection(peer)).begin():
                self._serve(connection)


def _start(target: Callable[..., None], *args: object) -> None:
    threading.Thread(target=target, args=args, name="modhost debugger", daemon=True).start()
