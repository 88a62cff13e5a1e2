"""The order in which text that mixes directions is drawn, by Unicode's bidirectional algorithm.

The rules named here are those of UAX #9. Its embeddings, overrides and isolates are left out,
since `printable` replaces them.
"""

import functools
import itertools
import re
from typing import Final, NamedTuple
from unicodedata import bidirectional

_RIGHT_TO_LEFT: Final = re.compile("[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc]")
_MARKS: Final = {"L": "\u200e", "R": "\u200f", "AL": "\u061c"}
"""An invisible character for each class of letter."""
_CODES: Final = {"L": "L", "R": "R", "AL": "A", "EN": "1", "AN": "2"}
"""A character for each class, so that a rule is a regular expression. A neutral is a space."""
_CODES.update(ES="+", ET="%", CS=",", NSM="'", BN="'")
_OPENING: Final = {")": "(", "]": "[", "}": "{"}
_DEEPEST_BRACKET: Final = 63


class Run(NamedTuple):
    """A part of a text that has one direction."""

    start: int
    text: str
    is_reversed: bool


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and _RIGHT_TO_LEFT.search(text) is not None


def is_right_to_left(text: str) -> bool:
    """Return whether a paragraph runs from right to left, which its first letter decides."""
    return has_right_to_left(text) and _first_mark(text) not in ("", _MARKS["L"])


def without_marks(text: str) -> str:
    return text.replace(_MARKS["L"], "").replace(_MARKS["R"], "").replace(_MARKS["AL"], "")


def marked_rows(paragraph: str, spans: list[tuple[int, int]]) -> list[str]:
    """Return a paragraph's rows, with marks that keep their order when each is drawn alone."""
    if len(spans) == 1 or not has_right_to_left(paragraph):
        return [paragraph[start:end] for start, end in spans]
    levels, first, rows = _levels(paragraph), _first_mark(paragraph), []
    for start, end in spans:
        before = _first_mark(paragraph[:start][::-1])
        is_opposed = levels[end - 1] % 2 != is_right_to_left(first)
        after = _MARKS["R" if levels[end - 1] % 2 else "L"] * is_opposed
        rows.append(first + before + paragraph[start:end] + after)
    return rows


@functools.lru_cache(1024)
def runs_of(text: str) -> tuple[Run, ...]:
    """Return the runs of one row, from left to right."""
    levels, runs, start = _levels(text), [], 0
    for level, same in itertools.groupby(levels):
        end = start + len(list(same))
        runs.append((level, Run(start, text[start:end], level == 1)))
        start = end
    ordered: list[Run] = []
    for is_raised, group in itertools.groupby(runs, lambda each: each[0] > 0):  # L2
        ordered += [run for _, run in group][:: -1 if is_raised else 1]
    return tuple(ordered)


def _first_mark(text: str) -> str:
    return next((_MARKS[kind] for kind in map(bidirectional, text) if kind in _MARKS), "")


def _levels(text: str) -> list[int]:
    """Return each character's level: 0 is from the left, 1 from the right, and 2 within that."""
    base = "R" if is_right_to_left(text) else "L"
    codes = _with_numbers(base + "".join(_CODES.get(bidirectional(each), " ") for each in text))
    codes = base + _with_brackets(text, codes[1:], base) + base

    def neutrals(found: re.Match[str]) -> str:  # N1 and N2
        before, after = _side(codes[found.start() - 1]), _side(codes[found.end()])
        return (before if before == after else base) * len(found[0])

    left = 2 if base == "R" else 0
    return [{"L": left, "R": 1}.get(code, 2) for code in re.sub(" +", neutrals, codes)[1:-1]]


def _with_numbers(codes: str) -> str:
    """Join accents to their letters, and signs and separators to their numbers."""
    codes = re.sub("(.)'+", lambda found: found[1] * len(found[0]), codes)  # W1
    codes = re.sub("A[^LR]*", lambda found: found[0].replace("1", "2"), codes)  # W2
    codes = re.sub("(?<=2),(?=2)", "2", re.sub("(?<=1)[+,](?=1)", "1", codes))  # W4
    codes = re.sub("[%1]+", lambda found: max(found[0]) * len(found[0]), codes)  # W5
    codes = re.sub("[+%,]", " ", codes.replace("A", "R"))  # W3 and W6
    return re.sub("L[^R]*", lambda found: found[0].replace("1", "L"), codes)  # W7


def _with_brackets(text: str, codes: str, base: str) -> str:
    """Give both brackets of a pair one direction (N0)."""
    opened: list[tuple[str, int]] = []
    pairs = []
    for at, character in enumerate(text):
        if character in _OPENING.values():
            if len(opened) == _DEEPEST_BRACKET:
                break
            opened.append((character, at))
        elif character in _OPENING:
            depths = [n for n, (each, _) in enumerate(opened) if each == _OPENING[character]]
            if depths:
                pairs.append((opened[depths[-1]][1], at))
                del opened[depths[-1] :]
    for start, end in sorted(pairs):
        if inside := set(map(_side, set(codes[start:end]) - {" "})):
            side = base if base in inside else _side((base + codes[:start]).rstrip()[-1])
            codes = codes[:start] + side + codes[start + 1 : end] + side + codes[end + 1 :]
    return codes


def _side(code: str) -> str:
    return "L" if code == "L" else "R"
