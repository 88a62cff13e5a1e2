"""Completes commands, and mods' ids where a command takes an ID."""

from collections.abc import Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from modhost import Host, printable


class CommandCompleter(Completer):
    def __init__(self, host: Host[object]) -> None:
        self._host = host

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        name, space, argument = document.text_before_cursor.lstrip().partition(" ")
        if not space:
            typed, words = name, [command.name for command in self._host.commands.all()]
        elif (command := self._host.commands.find(name)) and command.usage.split()[1:2] == ["ID"]:
            typed, words = argument.lstrip(), list(self._host.mods)
        else:
            return
        for word in sorted(words):
            if word.casefold().startswith(typed.casefold()):
                yield Completion(printable(word), -len(typed))
