"""The pygame overlay in a pyglet window."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from modhost.pygame import Messages, Overlay
from modhost.pygame.overlay.words import AnyHost
from modhost.pyglet.canvas import WindowCanvas
from modhost.pyglet.events import EventFilter

if TYPE_CHECKING:
    from pyglet.window import BaseWindow


class PygletOverlay(Overlay):
    """The overlay of a pyglet or arcade game.

    Make it once the host is entered, and keep the host ticking. Until the host is left, it sees
    the window's events before any handler does, and draws before each flip. It has the members
    of pygame's `Overlay`, whose `handle` and `draw` it calls itself.
    """

    _opens_controllers: ClassVar = False  # Only pygame's event loop would read them.

    def __init__(
        self,
        host: AnyHost,
        window: "BaseWindow",
        messages: Messages | None = None,
        *,
        takes_input: bool = True,
    ) -> None:
        super().__init__(host, messages, takes_input=takes_input)
        canvas = WindowCanvas(window)
        events = EventFilter(window, self.handle, canvas.point_at, lambda: self._editor)
        send_to_game, flip = window.dispatch_event, window.flip

        def dispatch_event(*event: Any) -> None:
            for each in events.filter(event):
                send_to_game(*each)

        def draw_and_flip() -> None:
            for each in events.flush():
                send_to_game(*each)
            if window.context:  # It has none once it is closed.
                self.draw(canvas.cleared())
                canvas.show()
            flip()

        # Pushed handlers would not do. Each new view covers them, `@window.event` replaces
        # them, and the game's `pop_handlers` takes them in place of its own.
        host.on_close.add(_replace_method(window, "dispatch_event", dispatch_event))
        host.on_close.add(_replace_method(window, "flip", draw_and_flip))
        host.on_close.add(self.speaker.update)  # Stops the mods' loops and music.


def _replace_method(target: object, name: str, method: Callable[..., None]) -> Callable[[], None]:
    """Replace a method of one object, and return a function that undoes that."""
    original, was_own = getattr(target, name), name in vars(target)

    def call(*args: Any) -> None:
        method(*args)

    def undo() -> None:
        nonlocal method
        method = original  # For whatever has wrapped `call` since, as pyglet's FPSDisplay does.
        if vars(target).get(name) is not call:
            return
        if was_own:
            setattr(target, name, original)
        else:
            delattr(target, name)

    setattr(target, name, call)
    return undo
