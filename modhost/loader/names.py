"""What a file's name says: whether to pass it over, and a mod's default id and version."""

import re
import unicodedata
from pathlib import Path
from typing import Final, NamedTuple

# What archivers, file managers, browsers, editors and tools leave beside a mod.
_LITTER: Final = re.compile(
    r"[.#].*|~\$.*|.*~|__macosx|__pycache__|node_modules|thumbs\.db|desktop\.ini"
    r"|.*\.(tmp|temp|bak|orig|sw[a-p]|pyc|part|partial|crdownload|download)|.*___jb_[a-z]{3}___",
    re.IGNORECASE | re.DOTALL,
)
_TEST: Final = re.compile(r"test_.*\.(lua|py)|conftest\.py", re.IGNORECASE | re.DOTALL)
_ENDINGS: Final = re.compile(r"(?:\.(?:lua|py|zip|tar|toml))*\.\w+$", re.IGNORECASE)
_DECORATED: Final = re.compile(
    r"(?P<id>.+?)(?:-main|-master|(?:-v?|[_ ]v|[_ ](?=\d+\.))(?P<version>\d+(?:\.\d+)*))?"
    r"(?P<copy>(?: ?\(\d+\)| - Copy| copy(?: \d+)?| - 副本)*)",
    re.DOTALL | re.ASCII,
)


class Name(NamedTuple):
    id: str
    version: str
    copy: int
    """The 2 of "lava (2)", a later download; -1 for "lava - Copy", a backup."""


def is_litter(name: str) -> bool:
    return _LITTER.fullmatch(name) is not None


def is_test(name: str) -> bool:
    return _TEST.fullmatch(name) is not None


def loosely(id: str) -> str:
    """What is left of an id when case, width and punctuation do not count."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", id).casefold()))


def read_name(stem: str) -> Name:
    parts = _DECORATED.fullmatch(stem)
    if parts is None:
        return Name(stem, "0", 0)
    is_backup = any(map(str.isalpha, parts["copy"]))
    copy = -1 if is_backup else sum(map(int, re.findall(r"\d+", parts["copy"])))
    return Name(parts["id"], parts["version"] or "0", copy)


def name_of(path: Path) -> Name:
    return read_name(path.name if path.is_dir() else _ENDINGS.sub("", path.name))
