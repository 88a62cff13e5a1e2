"""What a file's name says: whether to pass it over, and a mod's default id and version."""

import re
from typing import Final, NamedTuple

# What archivers, file managers, browsers, editors and tools leave beside a mod.
_LITTER: Final = re.compile(
    r"[.#].*|~\$.*|.*~|__macosx|__pycache__|node_modules|thumbs\.db|desktop\.ini"
    r"|.*\.(tmp|temp|bak|orig|sw[a-p]|pyc|part|partial|crdownload|download)|.*___jb_\w+___",
    re.IGNORECASE | re.DOTALL,
)
_TEST: Final = re.compile(r"test_.*\.(lua|py)|conftest\.py", re.IGNORECASE | re.DOTALL)
_DECORATED: Final = re.compile(
    r"(?P<id>.+?)(?:-main|-master|(?:-v?|[_ ]v|[_ ](?=\d+\.))(?P<version>\d+(?:\.\d+)*))?"
    r"(?P<copy>(?: ?\(\d+\)| - Copy| copy(?: \d+)?| - 副本)*)",
    re.DOTALL,
)


class Name(NamedTuple):
    id: str
    version: str
    copy: int
    """The 2 of "lava (2)"."""


def is_litter(name: str) -> bool:
    return _LITTER.fullmatch(name) is not None


def is_test(name: str) -> bool:
    return _TEST.fullmatch(name) is not None


def read_name(stem: str) -> Name:
    parts = _DECORATED.fullmatch(stem)
    if parts is None:
        return Name(stem, "0", 0)
    number = re.search(r"\d+", parts["copy"])
    return Name(parts["id"], parts["version"] or "0", int(number[0]) if number else 0)
