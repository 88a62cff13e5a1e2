"""The debugger as hosts and commands use it."""

import threading
from collections.abc import Callable
from typing import Final

from modhost.core.errors import ModError
from modhost.core.faults.fault import logger
from modhost.debug.connection import Connection, Listener
from modhost.debug.controller import Controller
from modhost.debug.session import Session

_FAREWELL_SECONDS: Final = 1


class Debugger:
    """A port for an editor. It may serve several hosts, one after another, on one thread."""

    def __init__(self, port: int, *, can_rewind: bool = False) -> None:
        if type(port) is not int or not 0 <= port < 2**16:
            raise ModError(f"'debug' is the number of a port, such as 4711, not {port!r:.40}.")
        self.controller: Final = Controller(can_rewind=can_rewind)
        self._is_ready: Final = threading.Event()
        self._sessions: Final[dict[Connection, threading.Thread]] = {}
        self._listener: Listener | None = None
        try:
            self._listener = Listener(port, self._serve)
        except OSError as error:
            cause = f"port {port} cannot be used ({error.strerror.partition(' (')[0]})"  # type: ignore[union-attr]
            logger.warning("going on with no debugger, since %s. Choose another port.", cause)

    @property
    def port(self) -> int | None:
        """The port that it listens on, unless that was taken."""
        return self._listener.port if self._listener else None

    def wait_for_editor(self, say: Callable[[str], object]) -> None:
        """Wait until an editor has set its breakpoints."""
        if self.port is not None:
            say(f"Waiting for an editor to attach to port {self.port}.")
            while not self._is_ready.wait(0.2):  # On Windows, Ctrl-C ends no endless wait.
                pass

    def show(self, text: str, is_problem: bool) -> None:
        self.controller.show(text, "stderr" if is_problem else "stdout")

    def close(self) -> None:
        if self._listener is not None:
            self._listener.close()
        if editor := self.controller.editor:
            editor.tell("terminated")
        for connection, thread in list(self._sessions.items()):
            thread.join(_FAREWELL_SECONDS)  # An editor asks to disconnect, and expects an answer.
            connection.end()

    def _serve(self, connection: Connection) -> None:
        self._sessions[connection] = threading.current_thread()
        try:
            Session(connection, self.controller, self._is_ready.set).run()
        finally:
            del self._sessions[connection]
