"""Completes commands, and mods' ids where a command takes an ID."""

from collections.abc import Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from modhost import Host, printable


class CommandCompleter(Completer):
    def __init__(self, host: Host[object]) -> None:
        self._host = host

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        typed, words = self._host.commands.completions(document.text_before_cursor, self._host.mods)
        for word in words:
            yield Completion(printable(word), -len(typed))
