"""The fixed limits of an index."""

from modhost.core.limits import MEGABYTE, FixedLimit

INDEX_BYTES = FixedLimit(64 * MEGABYTE, "bytes in an index", "Ask its keeper to split it.")
VERSIONS = FixedLimit(2_000, "versions of one mod in an index", "Ask its keeper to remove some.")
RESOLVER_STEPS = FixedLimit(
    20_000, "steps in choosing versions", "Name the versions that you want."
)
REDIRECTS = FixedLimit(10, "redirects of one download", "Check the index's address.")
RETRIES = FixedLimit(2, "retries of one download", "Try again later.")
RETRY_SECONDS = FixedLimit(5, "seconds to wait before a retry")
