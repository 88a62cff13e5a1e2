"""Whether a mod runs with full rights, runs in its language's sandbox, or waits."""

from typing import Final, Literal, TypeAlias

from modhost.bridge.languages import Language, Preparation, languages
from modhost.core.errors import ModError
from modhost.core.faults.fault import logger
from modhost.host.records import BUILDING
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.repositories.base import ModRepository

PythonRule: TypeAlias = bool | Literal["sandboxed"]
"""Whether Python mods may run, or that they may only in the sandbox."""

_PROGRESS_SECONDS: Final = 0.2


class Rights:
    """The rules of who runs where. Nothing ever falls back from the sandbox to full rights."""

    def __init__(self, repository: ModRepository, python: PythonRule) -> None:
        if python not in (True, False, "sandboxed"):
            raise ModError(f"'python' must be True, False or \"sandboxed\", not {python!r}.")
        for each in languages().values() if python == "sandboxed" else ():
            if each.sandbox and (problem := each.make_sandbox().missing()):
                raise ModError(problem)
        self.python: Final = python
        self.preparing: Literal["meanwhile", "first", "never"] = "meanwhile"
        """When a sandbox is built: while the game goes on, before it does, or not at all."""
        self.pending: Final[dict[Language, Preparation]] = {}
        """The sandboxes that are being built, or whose end `take_finished` has yet to note."""
        self._repository: Final = repository
        self._problems: Final[dict[Language, str]] = {}
        """Why each sandbox that has been asked for cannot be used, or "" if it can."""
        self._stage = ""

    def is_sandboxed(self, source: ModSource) -> bool:
        """Return whether a mod runs in the sandbox, if it runs."""
        language, rights = source.language, source.manifest.rights
        if not (language.sandbox and self.python):
            return False
        if self.python == "sandboxed" or rights == "sandbox":
            return True
        return bool(self._trust_problem(source)) and language.confines(rights)

    def is_ready(self, source: ModSource) -> bool:
        """Return whether a mod is sandboxed, and its sandbox can be used."""
        return self._problems.get(source.language) == "" and self.is_sandboxed(source)

    def obstacle(self, source: ModSource) -> str | None:
        """Return why a mod may not start now, with the cure, or None if it may."""
        if source.language.has_full_rights and not self.python:
            return "it is a Python mod, and Python mods are switched off."
        if not self.is_sandboxed(source):
            return self._trust_problem(source)
        if source.manifest.rights == "full":
            return "it needs full rights, and this game runs all Python in the sandbox."
        if self._repository.was_waiting(source):
            return "it was waiting at this point of the recording."
        return self._sandbox_problem(source.language) or None

    def has_finished(self) -> bool:
        """Log the progress of a build, and return whether one is over."""
        for preparation in self.pending.values():
            if preparation.stage != self._stage and not preparation.done.is_set():
                self._stage = preparation.stage
                logger.info("The sandbox for Python: %s.", self._stage)
        return any(each.done.is_set() for each in self.pending.values())

    def take_finished(self) -> None:
        """Let mods use the sandboxes that are built. An operation does, so that it replays."""
        for language, preparation in list(self.pending.items()):
            if preparation.done.is_set():
                self._problems[language] = self.pending.pop(language).problem
                if preparation.stage and not preparation.problem:
                    logger.info("The sandbox for Python is ready.")

    def _sandbox_problem(self, language: Language) -> str:
        if language not in self._problems:
            sandbox = language.make_sandbox()
            self._problems[language] = sandbox.missing()
            if not self._problems[language] and self.preparing != "never":
                self.pending[language] = preparation = sandbox.prepare()
                while self.preparing == "first" and not self.has_finished():
                    preparation.done.wait(_PROGRESS_SECONDS)
                self._problems[language] = BUILDING
                self.take_finished()
        return self._problems[language]

    def _trust_problem(self, source: ModSource) -> str | None:
        try:
            if not source.trust_hash or self._repository.is_trusted(source):
                return None
        except ModError as error:
            return str(error)
        return (
            f"{source.path.name} holds Python, which would run with your full rights. "
            f"If you trust its author, say so with the command: trust {source.id}"
        )
