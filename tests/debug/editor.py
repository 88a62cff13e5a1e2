"""A small client of the Debug Adapter Protocol, and a game process for it to attach to."""

import collections
import itertools
import json
import re
import socket
import subprocess
import sys

PATIENCE = 60


class RefusedError(Exception):
    pass


class Editor:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self._file, self._numbers = self.socket.makefile("rb"), itertools.count(1)
        self._events = collections.defaultdict(collections.deque)
        self.output = []

    def close(self):
        self._file.close()
        self.socket.close()

    def send(self, data):
        self.socket.sendall(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))

    def read(self):
        length = int(self._file.readline().split(b":")[1])
        self._file.readline()
        message = json.loads(self._file.read(length))
        if message.get("event") == "output":
            self.output.append(message["body"]["output"].rstrip())
        if message["type"] == "event":
            self._events[message["event"]].append(message["body"])
        return message

    def ask(self, command, **arguments):
        number = next(self._numbers)
        request = {"seq": number, "type": "request", "command": command, "arguments": arguments}
        self.send(json.dumps(request).encode())
        while (reply := self.read()).get("request_seq") != number:
            pass
        if not reply["success"]:
            raise RefusedError(reply["message"])
        return reply["body"]

    def event(self, name):
        while not self._events[name]:
            assert not self._events["terminated"], f"the game ended before '{name}'"
            self.read()
        return self._events[name].popleft()

    def break_at(self, file, *points):
        points = [each if isinstance(each, dict) else {"line": each} for each in points]
        source = file if isinstance(file, dict) else {"path": str(file)}
        return self.ask("setBreakpoints", source=source, breakpoints=points)["breakpoints"]

    def stop(self):
        """Wait for a stop, and return its reason and each frame's mod and line."""
        self.stopped = self.event("stopped")
        self.frames = self.ask("stackTrace", threadId=1)["stackFrames"]
        places = (f"{e['name'].rpartition('(')[2][:-1]}:{e['line']}" for e in self.frames)
        return " ".join([self.stopped["reason"], *places])

    def go(self, command):
        self.ask(command, threadId=1)
        return self.stop()

    def value(self, code, frame=1):
        return self.ask("evaluate", expression=code, frameId=frame)["result"]

    def reference(self, scope, *path, frame=1):
        found = self.ask("scopes", frameId=frame)["scopes"]
        for name in (scope, *path):
            [number] = (each["variablesReference"] for each in found if each["name"] == name)
            found = self.ask("variables", variablesReference=number)["variables"]
        return number

    def variables(self, *path, frame=1):
        found = self.ask("variables", variablesReference=self.reference(*path, frame=frame))
        return {each["name"]: each["value"] for each in found["variables"]}


class Game:
    """A `modhost` command with `--debug`."""

    def __init__(self, folder, *arguments):
        self.process = subprocess.Popen(
            [sys.executable, "-u", "-m", "modhost.cli", *map(str, arguments)],
            cwd=folder,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.output = ""

    def wait_for(self, pattern):
        while line := self.process.stdout.readline():
            self.output += line
            if found := re.search(pattern, line):
                return found
        raise AssertionError(f"no '{pattern}' in:\n{self.output}")

    def type(self, *lines):
        self.process.stdin.write("".join(f"{line}\n" for line in lines))
        self.process.stdin.flush()

    def finish(self):
        self.process.stdin.close()
        self.output += self.process.stdout.read()
        self.process.wait(PATIENCE)
        return self.output
