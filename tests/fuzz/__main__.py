"""A longer run: `python -m tests.fuzz SECONDS [TARGET...]`. Each trial's number is its seed."""

import contextlib
import faulthandler
import logging
import os
import sys
import tempfile
import time
import traceback
from collections import Counter
from random import Random

from tests.fuzz import strangers, targets

ALL = targets.ALL | strangers.ALL
SLOW_SECONDS = 2
HUNG_SECONDS = 15


def fuzz(name, seconds):
    counts, places = Counter(), set()
    with ALL[name]() as trial:
        end = time.monotonic() + seconds
        while (began := time.monotonic()) < end:
            seed = counts.total()
            faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True)
            try:
                outcome = "accepted" if trial(Random(seed)) else "refused"
                assert time.monotonic() - began < SLOW_SECONDS, "it was slow"
            except Exception as error:
                outcome = "findings"
                gist = str(error)[: None if isinstance(error, strangers.CalledError) else 12]
                if (place := (traceback.format_tb(error.__traceback__)[-1], gist)) not in places:
                    places.add(place)
                    lines = traceback.format_exception(error, limit=-4, chain=False)
                    print(name, seed, ascii("".join(lines)[:1800]).replace("\\n", "\n"), flush=True)
            counts[outcome] += 1
    print(name, dict(counts), flush=True)
    return counts["findings"]


logging.disable()
findings = 0
for name in sys.argv[2:] or ALL:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["MODHOST_HOME"] = folder
        findings += fuzz(name, float(sys.argv[1]))
sys.exit(bool(findings))
