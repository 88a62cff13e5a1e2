import json

from modhost import ModError
from modhost.bridge.calls import MemberCalls
from modhost.bridge.handles import Handles
from modhost.bridge.runtime import DataRuntime


class TinyRuntime(DataRuntime):
    def __init__(self, code, *rest):
        super().__init__()
        self.lines = code.text(code.entry).splitlines()
        self.handles = Handles()
        self.calls = MemberCalls(self.handles)

    @staticmethod
    def check(code, name, limits):
        for number, line in enumerate(code.text(name).splitlines(), 1):
            if len(line.split()) != 3:
                raise ModError("write three words.", where=f"{code.files.show(name)}:{number}")

    def prepare(self, mod):
        self.mod, self.hero = mod, self.handles.number_of(mod.game.hero)
        self.first, self.table = self.calls.number_members(
            self.calls.class_of(self.hero), is_known=False
        )

    def run(self):
        for line in self.lines:
            self.add_command(*line.split())
        return {}

    def add_command(self, name, method, argument):
        member = self.first + self.table.description["methods"][method]
        self.mod.command(name, lambda: self.calls.call(member, self.hero, [json.loads(argument)]))
