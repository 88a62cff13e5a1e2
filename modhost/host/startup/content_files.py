"""A mod's `content/REGISTRY.toml` files, which define and patch without code."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Final, NamedTuple

from modhost.content.catalog import Catalog
from modhost.content.keys import Section, join_key
from modhost.content.registry import Registry
from modhost.content.reviser import BASED_ON
from modhost.core.errors import ModError
from modhost.core.fs.filenames import hidden_ending_problem
from modhost.core.fs.files import Files, MissingFileError, Resource
from modhost.core.ownership.names import own_name
from modhost.core.ownership.owner import Owner, acting_as
from modhost.core.text import did_you_mean, shorten
from modhost.core.values.signatures import Signature
from modhost.loader import toml

FOLDER: Final = "content"
_SECTIONS: Final = ("define", "alias", "patch", "remove", "append")
"""In the order in which they are applied."""
_TABLES: Final = " Write [define.NAME], [patch.NAME], [append.NAME], [remove.NAME] or [alias]."


class _File(NamedTuple):
    """One file that has been read."""

    file: Resource
    text: str
    data: dict[str, Any]
    registry: Registry[Any]


class ContentParser:
    """Parses content files, and keeps what a reload's check parsed for the start that follows."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._checked: dict[str, dict[str, Any]] = {}

    def syntax_error(self, files: Files) -> ModError | None:
        """Return the first error that would cost a whole content file."""
        self._checked.clear()
        try:
            for name in files.list_folder(FOLDER):
                file = files.find(f"{FOLDER}/{name}")
                is_toml = name.lower().endswith(".toml")
                if is_toml and self._catalog.table.resolve(_registry_name(file)):
                    text = file.read_text()
                    self._checked[text] = toml.parse_with_sections(text, str(file), Section)
        except ModError as error:
            return None if isinstance(error, MissingFileError) else error
        return None

    def parse(self, text: str, shown: str) -> dict[str, Any]:
        """Return a file's tables, which the caller may change."""
        return self._checked.pop(text, None) or toml.parse_with_sections(text, shown, Section)


class ContentFiles:
    """Applies one mod's content files. A mistake is a fault, and costs only its own table."""

    def __init__(self, owner: Owner, catalog: Catalog, parser: ContentParser) -> None:
        self._owner, self._catalog, self._parser = owner, catalog, parser
        self._pending = list(self._list())

    def apply(self, *, is_last: bool) -> None:
        """Apply the files whose registries exist. The mod's own code may yet make the others."""
        pending, self._pending, files = self._pending, [], []
        for file in pending:
            if self._catalog.table.resolve(_registry_name(file)):
                files += self._read(file)
            elif not is_last:
                self._pending.append(file)
            elif self._is_meant_as_content(file):
                self._read(file)
        order = list(self._catalog)  # A registry's definitions may name those of an earlier one.
        files.sort(key=lambda each: order.index(each.registry))
        with acting_as(self._owner):
            for section in _SECTIONS:
                for each in files:
                    for name, value in each.data.get(section, {}).items():
                        self._apply(each, section, name, value)

    def _list(self) -> Iterator[Resource]:
        files = self._owner.files
        assert files is not None
        try:
            names = files.list_folder(FOLDER)
        except ModError as error:
            if not isinstance(error, MissingFileError):
                self._owner.report(error)
            return
        for name in names:
            file = files.find(f"{FOLDER}/{name}")
            if name.lower().endswith(".toml"):
                yield file
            elif name.lower().endswith(".toml.txt"):
                self._owner.report(ModError(hidden_ending_problem(name)), where=str(file))

    def _is_meant_as_content(self, file: Resource) -> bool:
        """Return False for a file of the mod's own, which it may read itself."""
        try:
            data = toml.parse(file.read_text(), str(file))
        except ModError:
            return False
        return any(isinstance(data.get(section), dict) for section in _SECTIONS)

    def _read(self, file: Resource) -> list[_File]:
        try:
            with acting_as(self._owner):
                registry = self._catalog.require(_registry_name(file))
            data = self._parser.parse(text := file.read_text(), str(file))
        except ModError as error:
            self._owner.report(error, where=str(file))
            return []
        for key in list(data):
            if key not in _SECTIONS or not isinstance(data[key], dict):
                del data[key]
                hint = key not in _SECTIONS and did_you_mean(key, _SECTIONS)
                cure = hint or _TABLES
                problem = ModError(f"'{shorten(key, 100)}' is not a table of a content file.{cure}")
                self._owner.report(problem, where=toml.locate(text, str(file), [key]))
        return [_File(file, text, data, registry)]

    def _apply(self, file: _File, section: str, name: str, value: Any) -> None:
        method: Callable[..., Any] = getattr(file.registry, section)
        locate = partial(toml.locate, file.text, str(file.file))
        try:
            if not isinstance(value, str if section == "alias" else dict):
                form = 'old = "new"' if section == "alias" else f"[{section}.NAME], then its fields"
                raise ModError(
                    f"'{shorten(name, 100)}' is not valid under {section}. Write {form}."
                )
            given = self._as_in_code(file, name, value) if isinstance(value, dict) else value
            arguments, keywords = Signature(method, section).bind([name, given])
            with self._owner.faults.at_line(partial(locate, [section, name])):
                method(*arguments, **keywords)
        except ModError as error:
            keys = [section, name, *_named_in(error.message, value)]
            self._owner.report(type(error)(error.message, where=locate(keys)))

    def _as_in_code(self, file: _File, name: str, table: dict[str, Any]) -> dict[str, Any]:
        """Return a table with its dots quoted, and with the full name for a base in this file."""
        fields = {join_key((key,)): value for key, value in table.items()}
        base = fields.get(BASED_ON) if file.registry.takes_base else None
        if isinstance(base, str) and base != name and base in file.data.get("define", ()):
            fields[BASED_ON] = own_name(base)  # It may come later, and only a full name waits.
        return fields


def _named_in(message: str, table: object) -> list[str]:
    """Return the keys that lead to what a message is about, as far as it names them."""
    quoted = [message.partition(" ")[0], *message.split("'")[1::2]]
    words = [part for word in quoted for part in (word, *word.split("."))]
    keys = []
    while isinstance(table, dict) and (key := next((w for w in words if w in table), None)):
        keys.append(key)
        table = table[key]
    return keys


def _registry_name(file: Resource) -> str:
    """Return the registry that a file is for. `lib.recipe.toml` is for `lib:recipe`."""
    mod, dot, name = file.name.rpartition("/")[2][: -len(".toml")].rpartition(".")
    return f"{mod}:{name}" if dot else name
