"""The host's own console commands."""

from collections import Counter
from typing import Final

from modhost.content.provenance import why
from modhost.core.errors import ModError
from modhost.core.limits import FixedLimit
from modhost.core.text import format_messages
from modhost.hooks.controller import HookController
from modhost.host import operations
from modhost.host.console.inspection import describe_target
from modhost.host.records import ModRecord
from modhost.host.requests.runner import Runner
from modhost.host.saves.file_format import refuse_to_overwrite
from modhost.host.state import HostState
from modhost.loader.discovery.candidates import ModSource

WAIT_SECONDS: Final = FixedLimit(86_400, "seconds in the wait command", "Wait for a shorter time.")

_OBJECTS_NAMED: Final = 4
_FAULTS_SHOWN: Final = 20


class HostCommands:
    """The built-in commands. Each public method is one, and its docstring is its help."""

    def __init__(self, host: HostState, runner: Runner) -> None:
        self._runner = runner
        self._host = host
        for name in vars(HostCommands):
            if not (name.startswith("_") or (name == "why" and host.commands.find(name))):
                # The others change nothing, or are recorded as operations.
                command = host.commands.add(name, getattr(self, name), rest=True)
                command.is_gameplay = name in ("wait", "lua")

    async def wait(self, seconds: str) -> None:
        """let game time pass"""
        try:
            length = float(seconds)
        except ValueError:
            length = -1
        if not length >= 0:
            raise ModError("usage: wait SECONDS, from 0 up, such as: wait 1.5")
        WAIT_SECONDS.check(length)
        await self._host.clock.wait(length)

    def mods(self) -> str:
        """list the mods, in load order"""
        records = self._host.mods.values()
        width = max((len(record.id) for record in records), default=0)
        return "\n".join(_listing(record, width) for record in records) or "no mods"

    async def load(self, id: str) -> str:
        """load a mod"""
        with self._host.fault_log.collecting() as lost:
            await self._runner.do(operations.Load(id))
        return "\n".join([f"{id} loaded", *lost])

    async def unload(self, id: str) -> str:
        """unload a mod, until you load it again"""
        await self._runner.do(operations.Unload(id))
        return f"{id} unloaded"

    async def reload(self, id: str) -> str:
        """read a mod again and restart it"""
        with self._host.fault_log.collecting() as lost:
            await self._runner.do(operations.Reload(id))
        return "\n".join([f"{id} reloaded", *lost])

    async def enable(self, id: str) -> str:
        """switch a mod on"""
        with self._host.fault_log.collecting() as notes:
            await self._runner.do(operations.Enable(id))
        return "\n".join([status_of(self._host.mods[id]), *notes])

    async def disable(self, id: str) -> str:
        """switch a mod off, in later runs too"""
        await self._runner.do(operations.Disable(id))
        return f"{id} disabled"

    async def trust(self, id: str) -> str:
        """give the Python in a mod's zip your full rights"""
        await self._runner.do(operations.Trust(id))
        return status_of(self._host.mods[id])

    async def save(self, file: str) -> str:
        """save the game"""
        path = self._host.commands.path(file)
        refuse_to_overwrite(path, "save")
        lacks = await self._runner.do(operations.Save(path))
        return "\n".join(
            [f"saved to {file}" + ", but not everything:" * bool(lacks), *(lacks or ())]
        )

    async def restore(self, file: str) -> str:
        """go back to a saved game"""
        path = self._host.commands.path(file)
        with self._host.fault_log.collecting() as lost:
            result = await self._runner.do(
                operations.Restore(self._runner.saves.read(path), str(path))
            )
        return "\n".join([f"restored {file}", *(result.lines() if result else ()), *lost])

    def hooks(self) -> str:
        """show which mod is on which object"""
        lines = []
        for record in self._host.mods.values():
            targets: dict[str, Counter[str]] = {}
            for each in record.instance.owner.registrations if record.instance else ():
                if isinstance(each, HookController) and each.attached:
                    names = (c.name + ("" if c.working else " (off)") for c in each.callbacks)
                    targets.setdefault(", ".join(names), Counter())[
                        describe_target(each.target)
                    ] += 1
            lines += [f"{record.id}: {names} on {_summary(on)}" for names, on in targets.items()]
        return "\n".join(lines) or "no mod has a hook"

    def why(self, name: str) -> str:
        """show who defined and patched something, or who overrides a file"""
        if "/" in name or "." in name:
            overridden = self._host.assets.why(name)
            if overridden or "/" in name:
                return overridden or f"no mod overrides {name}."
        return why(self._host.registries, name)

    def faults(self) -> str:
        """show the recent faults, with their tracebacks"""
        recent = self._host.fault_log.faults[-_FAULTS_SHOWN:]
        shown = ("\n    ".join([str(fault), *fault.trace.splitlines()]) for fault in recent)
        return "\n".join(shown) or "no faults"

    async def lua(self, id: str, code: str) -> str:
        """run a line of Lua inside a mod's sandbox"""
        record = self._host.mods.get(id)
        instance = record.instance if record and record.state == "loaded" else None
        if record is None or not (running := instance and instance.runtime.evaluate(code)):
            raise ModError(f"no loaded Lua mod is called '{id}'. The command mods lists them.")
        return await running or record.problem

    def help(self) -> str:
        """list the commands"""
        commands = self._host.commands.all()
        width = max(len(command.usage) for command in commands)
        return "\n".join(
            f"{command.usage:{width}}  {command.help.partition(chr(10))[0]}".rstrip()
            + (f"  [{command.owner.id}]" if command.owner.is_mod else "")
            for command in sorted(commands, key=lambda command: command.owner.is_mod)
        )

    def quit(self) -> None:
        """leave the game"""
        self._host.quit_requested = True


def status_of(record: ModRecord) -> str:
    problem = f": {record.problem}" if record.problem else ""
    return format_messages(f"{record.id} {record.state}{problem}")


def _listing(record: ModRecord, width: int) -> str:
    source = record.source
    language = source.language.label_for(is_sandboxed=record.sandboxed) if source else None
    version = record.version if record.version != "0" else None
    problem, newest = record.problem, next(iter(record.copies), None)
    if problem and isinstance(newest, ModSource) and newest.version != record.version:
        problem = f"not {newest.version}: {problem}"
    details = filter(None, (language, version, problem))
    line = f"{record.id:{width}}  {record.state:8}  {'  '.join(details)}"
    return line.rstrip().replace("\n", " ")


def _summary(titles: Counter[str]) -> str:
    named = [title + (f" x{count}" if count > 1 else "") for title, count in titles.items()]
    more = len(named) - _OBJECTS_NAMED
    return ", ".join(named[:_OBJECTS_NAMED]) + (f" and {more} more" if more > 0 else "")
