"""`python -m benchmarks [MODULE...]` prints one table, and exits 1 if a target is missed."""

import argparse
import importlib
import os
import pkgutil
import platform
import signal
import sys
import tempfile

from rich import box
from rich.console import Console
from rich.table import Table

import benchmarks

_WIDE_ENOUGH = 200


def main() -> int:
    found = {module.name for module in pkgutil.iter_modules(benchmarks.__path__)}
    known = sorted(found - {"__main__", "harness"})
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=benchmarks.__doc__)
    parser.add_argument("modules", nargs="*", help=f"any of: {', '.join(known)} (default: all)")
    chosen = parser.parse_args().modules or known
    if unknown := [name for name in chosen if name not in known]:
        parser.error(f"there is no benchmark '{unknown[0]}'. There are: {', '.join(known)}")

    # SyncHost's Ctrl-C handling would add to both sides of a ratio, and make it look better.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    rows = []
    with tempfile.TemporaryDirectory() as home:
        os.environ["MODHOST_HOME"] = home  # The samples would earn the user's achievements.
        for name in chosen:
            print(f"measuring {name}", file=sys.stderr)
            rows += importlib.import_module(f"benchmarks.{name}").rows()

    table = Table("work", "ours", "peer", "theirs", "ratio", "target", "holds", box=box.MARKDOWN)
    for row in rows:
        table.add_row(*row.cells())
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}")
    Console(width=_WIDE_ENOUGH, markup=False, highlight=False).print(table)
    return 1 if any(row.holds is False for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())
