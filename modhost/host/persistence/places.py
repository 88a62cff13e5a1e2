"""Lines of a mod's source, as a save names them and as a message does."""

import hashlib
from functools import cached_property

from modhost.loader.discovery.candidates import ModSource


class Places:
    """Converts between the two names of a line in one version of a mod."""

    def __init__(self, source: ModSource) -> None:
        self._source = source

    def relative(self, where: str) -> str:
        """Return a place without the mod's folder, which does not belong in a save."""
        path, _, line = where.rpartition(":")
        name = path if path in self._source.code.sources else self._files.get(path)
        return f"{name}:{line}" if name else ""

    def shown(self, relative: str) -> str:
        """Return a place that `relative` returned, as a message names it."""
        file, _, line = relative.rpartition(":")
        return f"{self._source.code.files.show(file)}:{line}" if file else ""

    @cached_property
    def edition(self) -> str:
        """A hash of the mod's code and settings."""
        contents = sorted(self._source.code.sources.items()), sorted(self._source.settings.items())
        return hashlib.sha256(ascii(contents).encode()).hexdigest()[:8]

    @cached_property
    def _files(self) -> dict[str, str]:
        return {self._source.code.files.show(name): name for name in self._source.code.sources}
