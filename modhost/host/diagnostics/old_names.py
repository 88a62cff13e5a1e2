"""Finding where mods use names that the game has changed."""

import re
from collections.abc import Iterator

from modhost.bridge.runtime import Code
from modhost.core.exposure.expose import noun_of
from modhost.core.exposure.old_names import renamed_members
from modhost.core.text import with_article
from modhost.hooks.expose_module import exposed_modules
from modhost.hooks.hook_set import hook_set_of, hookable_classes


def old_names_in(code: Code) -> Iterator[str]:
    """Yield a line for the first use of each old name in each file, whether or not it has run."""
    advice = dict(_advice())
    for file, source in sorted(code.sources.items()):
        text = source.decode(errors="replace")
        for pattern, line in advice.items():
            if found := re.search(pattern, text):
                yield f"{code.files.show(file)}:{text.count(chr(10), 0, found.start()) + 1}: {line}"


def _advice() -> Iterator[tuple[str, str]]:
    for cls in hookable_classes():
        for old, new in hook_set_of(cls).table.binder.manager.renamed.items():
            yield rf"\b{old}\b", f"the hook '{old}' is now called '{new}'."
    members = [(with_article(noun_of(cls)), each) for cls, each in list(renamed_members.items())]
    members += [(f"the module {m.__name__}", e.__renamed__) for m, e in exposed_modules.items()]
    for holder, renames in members:
        for old, new in renames.items():
            use = rf"(?:(?<!\.)[.:]|\bimport\b[^\n#]*\b){re.escape(old)}\b"
            yield use, f"'{old}' of {holder} is now called '{new}'."
