"""The mods' status lines and the help for their keys, in a corner."""

from typing import Final

from pygame import Rect

from modhost import Fault, ModError
from modhost.pygame.drawing.painter import Painter
from modhost.pygame.media.images import Pictures
from modhost.pygame.overlay.words import AnyHost

_ROW: Final = 20
_MOST: Final = 12


class StatusLines:
    """Outlined text in the bottom left corner."""

    def __init__(self, host: AnyHost) -> None:
        self._host = host
        self._icons: dict[int, Pictures] = {}

    def draw(self, painter: Painter, area: Rect) -> None:
        ui, y, before = self._host.ui, area.bottom - 16, self._icons
        self._icons = {}
        for binding in [each for each in ui.bindings.values() if each.help][:_MOST][::-1]:
            key = painter.text(
                binding.key.upper(), (area.x + 10, y), "yellow", "label", outline=True
            )
            painter.caption(binding.help, (key.right + 6, y), "grey", "small", "midleft")
            y -= _ROW
        for line in ui.lines[:_MOST][::-1]:
            if line.icon:
                icons = before.get(line.serial) or self._pictures(line.owner.id, line.where)
                self._icons[line.serial] = icons
                icons.draw(painter.surface, line.icon, Rect(area.x + 10, y - 8, 16, 16))
            at = area.x + 10 + 22 * bool(line.icon), y
            painter.caption(line.text, at, line.colour, "small", "midleft")
            y -= _ROW

    def _pictures(self, mod: str, where: str) -> Pictures:
        def report(error: ModError) -> None:
            self._host.report(Fault(mod, where, error.message))

        return Pictures(report)
