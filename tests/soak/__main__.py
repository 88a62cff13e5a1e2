"""`python -m tests.soak MINUTES [SEED]`: the long soak, with the real watcher."""

import asyncio
import logging
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.soak.bot import Soak

PAUSE = 0.08
"""Between actions, so that the replay afterwards takes a fraction of the run."""


async def main(minutes, seed=1):
    folder = Path(tempfile.mkdtemp(prefix="soak-"))
    print(f"if it fails, its mods, saves and recording stay in {folder}", flush=True)
    os.environ["MODHOST_HOME"] = str(folder / "user")
    soak = Soak(folder, int(seed), watch=True)
    began, memory = time.monotonic(), []
    async with soak.host:
        while (elapsed := (time.monotonic() - began) / 60 / float(minutes)) < 1:
            await soak.act()
            await asyncio.sleep(PAUSE)
            if elapsed * 10 >= len(memory):
                memory.append(soak.live_objects())
                print(f"{elapsed:4.0%}  {memory[-1]:,} objects, {resident_mb()} MB", flush=True)
    print(dict(soak.done), f"{soak.host.clock.ticks:,} ticks", flush=True)
    print(f"{soak.sandboxed_edits} of the edits were sandboxed Python", flush=True)
    assert max(memory[5:]) <= 1.1 * max(memory[1:5]), "memory grew"
    print(f"all {await soak.replay():,} steps replay as recorded")
    shutil.rmtree(folder)


def resident_mb():
    status = Path("/proc/self/statm")
    return int(status.read_text().split()[1]) // 256 if status.exists() else "?"


logging.disable()
asyncio.run(main(*sys.argv[1:]))
