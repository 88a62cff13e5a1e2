"""Writing the game developer's reference: the names that `modhost` exports, as Markdown."""

import ast
import importlib
import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Final, NamedTuple

import modhost
import modhost.pyglet
from modhost.cli.sdkgen.docstrings import class_doc, globals_of, member_doc, members_of, paragraphs
from modhost.cli.sdkgen.reference import list_item
from modhost.host import game

_INTRODUCTION: Final = """\
# Reference for game developers

<!-- Written by `make sdk`, which overwrites any edit. -->

Every name that `modhost`, `modhost.pygame` and `modhost.pyglet` export, and the protocols of
`modhost.host.game`.
[Embedding](../games/embedding.md) shows them in use. Modders have [their own reference](api.md)."""

_SECTIONS: Final = {
    "The host": r"host\.(?!game)",
    "What the host asks of a game": r"host\.game",
    "Hooks": r"hooks|core\.dispatch",
    "Exposing objects to mods": r"core\.exposure",
    "Content and assets": r"content\.(?!translations)|core\.ownership\.names",
    "Panels, sound and translations": r"ui|content\.translations",
    "For pygame": r"pygame",
    "For pyglet and arcade": r"pyglet",
    "Events and signals": r"events",
    "Services and scripts": r"services|scripts",
    "Time and tasks": r"core\.scheduling",
    "Ownership": r"core\.ownership\.(owner|restorable)",
    "Errors and limits": r"core\.(errors|faults|limits|ownership\.quota)",
    "Files": r"core\.(fs|ownership\.resources)",
    "Replays": r"replay",
    "Utilities": r"",
}
"""A name is in the first section whose pattern matches the start of its module's name."""

HOST_ONLY: Final = {
    "ActionBlock": "__init__",
    "ActionContext": "__init__ close",
    "Assets": "__init__",
    "Input": "__init__",
    "Panel": "__init__",
    "Presets": "__init__",
    "Playback": "__init__",
    "Sounds": "__init__",
    "Store": "__init__",
    "Translations": "__init__",
    "Ui": "__init__",
    "Batch": "__init__ cached send throw close resume_from",
    "Callback": "call_or_start finish resume failed succeeded cause",
    "CallbackList": "cached sort",
    "Clock": "passes busy tasks can_run backend check_thread check_loop idle sleepers waits_for_io "
    "sleep adopt tasks_of when_idle set_time close actions has_queued_steps",
    "Event": "model_config event_mod build",
    "EventChain": "listeners send",
    "EventQueue": "__init__",
    "EventReader": "__init__",
    "EventWriter": "__init__",
    "Events": "__init__ bus",
    "Future": "waits_for_caller dependencies",
    "HookController": "added_at callbacks attach",
    "Mod": "__init__",
    "ModRecord": "__init__ mod_state rank instance last_working rejected candidates",
    "Owner": "cause owner files registrations set_rank close",
    "Registration": "reordered",
    "Resource": "files",
    "Script": "__init__ where code",
    "ScriptRun": "__init__ clock find_handler fast_forwards script changed position begin "
    "main_waits halt after_step notify fail half_done state_reader",
    "Scripts": "__init__ clock find_handler history fast_forwarder positions stop_all resume "
    "record rewind update forget half_done state_reader",
    "Service": "action_handlers",
    "Task": "__init__ cause game_time_error give_up is_current parked park wake_soon "
    "action_depth callback",
}
"""The members that only the host calls, by class. Subclasses leave them out too.

A member whose docstring starts with "Internal:" needs no entry.
"""


class DocEntry(NamedTuple):
    """A name, its declaration and its docstring."""

    name: str
    code: str
    doc: str


class DocTopic(NamedTuple):
    """An exported name, with the module that defines it and its members."""

    module: str
    item: DocEntry
    members: list[DocEntry]


def game_reference() -> str:
    """Return the page."""
    contents, blocks, rest = [], [], list(topics())
    for title, pattern in _SECTIONS.items():
        section = [each for each in rest if re.match(rf"modhost\.({pattern})", each.module)]
        rest = [each for each in rest if each not in section]
        if section:
            names = ", ".join(f"`{each.item.name}`" for each in section)
            anchor = title.lower().replace(",", "").replace(" ", "-")
            contents.append(f"- [{title}](#{anchor}): {names}")
            blocks.append(f"## {title}")
        for _, (name, code, doc), members in section:
            blocks += [f"### {name}", f"`{code}`" * (code != name), *paragraphs(doc)]
            blocks.append("\n".join(list_item(each.code, each.doc) for each in members))
    return "\n\n".join(filter(None, [_INTRODUCTION, "\n".join(contents), *blocks])) + "\n"


def topics() -> Iterator[DocTopic]:
    packages = modhost, importlib.import_module("modhost.pygame")
    imports = [node for each in packages for node in ast.walk(ast.parse(inspect.getsource(each)))]
    modules = {
        alias.asname or alias.name: node.module
        for node in imports
        if isinstance(node, ast.ImportFrom) and node.module
        for alias in node.names
    }
    names = [(modules[name], name) for each in packages for name in each.__all__]
    for name, value in vars(game).items():
        if getattr(value, "_is_protocol", False) and value.__module__ == game.__name__:
            names.append((game.__name__, name))
    for module, name in dict.fromkeys(names):
        value = getattr(sys.modules[module], name)
        if inspect.ismodule(value):
            yield DocTopic(module, DocEntry(name, name, value.__doc__ or ""), [])
        elif inspect.isclass(value):
            bases = ", ".join(b.__name__ for b in value.__bases__ if b.__name__ in modhost.__all__)
            item = DocEntry(name, f"class {name}({bases})" if bases else name, class_doc(value))
            public = (each for each in _members(value) if not each.doc.startswith("Internal:"))
            members = sorted(public, key=lambda each: each.name != "__init__")
            yield DocTopic(module, item, members)
        else:
            node, doc = globals_of(sys.modules[module])[name]
            yield DocTopic(module, DocEntry(name, _code(name, node), doc), [])
    yield _pyglet_overlay()


def _pyglet_overlay() -> DocTopic:
    """Return its constructor alone, since its other members are listed for pygame's."""
    cls, name = modhost.pyglet.Overlay, "pyglet.Overlay"
    constructor = DocEntry("__init__", _code("Overlay", members_of(cls)["__init__"][0]), "")
    return DocTopic(cls.__module__, DocEntry(name, name, class_doc(cls)), [constructor])


def _members(cls: type) -> Iterator[DocEntry]:
    """Yield the public members of a class, with those that it inherits from modhost's classes."""
    bases = [base for base in cls.__mro__ if base.__module__.startswith("modhost.")]
    seen = {name for base in bases for name in HOST_ONLY.get(base.__name__, "").split()}
    for base in bases:
        for name, (node, doc) in members_of(base).items():
            if name in seen or (name.startswith("_") and name != "__init__"):
                continue
            seen.add(name)
            if name == "__init__":
                # A class's docstring describes its arguments, so a subclass shows its base's.
                doc = doc or ("" if base is cls else class_doc(base))
                yield DocEntry(name, _code(cls.__name__, node), doc)
            elif isinstance(node, ast.Assign) and hasattr(vars(base).get(name), "__wrapped__"):
                # SyncHost's blocking form of one of Host's methods.
                [node] = ast.parse(textwrap.dedent(inspect.getsource(vars(base)[name]))).body
                yield DocEntry(
                    name, _code(name, node).removeprefix("async "), member_doc(cls, name)
                )
            else:
                yield DocEntry(name, _code(name, node), member_doc(cls, name))


def _code(name: str, node: ast.stmt) -> str:
    """Return a declaration as it is written, without `self` and `Final`."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            returns = ast.unparse(node.returns) if node.returns else "None"
            if any(ast.unparse(each).endswith("property") for each in node.decorator_list):
                return f"{name}: {returns}"
            parameters = re.sub(r"^(self|cls)\b(, /)?(, )?", "", ast.unparse(node.args))
            parameters = parameters.replace("=", " = ")
            prefix = "async " * isinstance(node, ast.AsyncFunctionDef)
            return f"{prefix}{name}({parameters}) -> {returns}".removesuffix(" -> None")
        case ast.AnnAssign(target, annotation, value):
            type_ = ast.unparse(annotation)
            while inner := re.fullmatch(r"(?:Final|Exposed|ClassVar)(?:\[(.*)\])?", type_):
                type_ = inner[1] or ""
            is_default = isinstance(target, ast.Name) and isinstance(
                value, ast.Constant | ast.BinOp
            )
            default = f" = {ast.unparse(value)}" if value and is_default else ""
            return f"{name}{f': {type_}' if type_ else ''}{default}"
    return name


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(game_reference().encode())
