"""The fixed limits of translations."""

from modhost.core.limits import FixedLimit

FILE_LENGTH = FixedLimit(500_000, "characters in a translation file", "Shorten it.")
REFERENCES = FixedLimit(
    1_000, "messages and terms that one translation uses", "Check whether it refers to itself."
)
