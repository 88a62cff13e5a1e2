"""A longer run: `python -m tests.oracle FIRST_SEED COUNT [lua|python]`. Odd seeds lose calls."""

import argparse
import os
import sys
import tempfile
from collections import Counter

from tests.oracle.mods import LANGUAGES
from tests.oracle.plays import check

parser = argparse.ArgumentParser(prog="python -m tests.oracle")
parser.add_argument("first_seed", type=int)
parser.add_argument("count", type=int)
parser.add_argument("language", nargs="?", choices=LANGUAGES)
parser.add_argument("--brief", action="store_true", help="print one line for a failing seed")
options = parser.parse_args()

has_failed = False
with tempfile.TemporaryDirectory() as home:
    os.environ["MODHOST_HOME"] = home
    for language in [options.language] if options.language else LANGUAGES:
        counts = Counter()
        for seed in range(options.first_seed, options.first_seed + options.count):
            failure = check(seed, language, with_bare=seed % 2 == 1)
            counts[failure.kind if failure else "passed"] += 1
            if failure:
                has_failed = True
                report = f"{failure.kind}: {failure.detail}" if options.brief else f"\n{failure}\n"
                print(f"{language} seed {seed}: {report}", flush=True)
        print(language, dict(counts), flush=True)
sys.exit(has_failed)
