"""Services: a mod's own logic and state. The script actions can be imported from here too."""

from modhost.scripts.actions import all, any, fork, jump, label, menu, say, wait, when
from modhost.services.service import Service

__all__ = ["Service", "all", "any", "fork", "jump", "label", "menu", "say", "wait", "when"]
