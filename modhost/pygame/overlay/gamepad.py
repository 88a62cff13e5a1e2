"""Game controllers, whose buttons stand for keys."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Final, TypeAlias

import pygame
from pygame import Event
from pygame._sdl2 import controller

from modhost.pygame.overlay.words import Words

Layout: TypeAlias = Mapping[str, str]
"""The key of each button, spelled as the hints on screen spell it."""

LAYOUT: Final[Layout] = {
    "up": "Up",
    "down": "Down",
    "left": "Left",
    "right": "Right",
    "a": "Enter",
    "b": "Esc",
    "x": "Backspace",
    "y": "Ctrl",
    "lb": "PgUp",
    "rb": "PgDn",
    "back": "Tab",
}
_PYGAME_NAMES: Final = {
    "Enter": "return",
    "Esc": "escape",
    "Ctrl": "left ctrl",
    "PgUp": "page up",
    "PgDn": "page down",
}
_CONTROLLER_BUTTONS: Final = {
    pygame.CONTROLLER_BUTTON_A: "a",
    pygame.CONTROLLER_BUTTON_B: "b",
    pygame.CONTROLLER_BUTTON_X: "x",
    pygame.CONTROLLER_BUTTON_Y: "y",
    pygame.CONTROLLER_BUTTON_LEFTSHOULDER: "lb",
    pygame.CONTROLLER_BUTTON_RIGHTSHOULDER: "rb",
    pygame.CONTROLLER_BUTTON_BACK: "back",
    pygame.CONTROLLER_BUTTON_START: "start",
    pygame.CONTROLLER_BUTTON_DPAD_UP: "up",
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: "down",
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: "left",
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: "right",
}
_JOYSTICK_BUTTONS: Final = dict(enumerate(("a", "b", "x", "y", "lb", "rb", "back", "start")))
_AXES: Final = {0: ("left", "right"), 1: ("up", "down")}
_HAT: Final = ({-1: "left", 1: "right"}, {-1: "down", 1: "up"})
_PUSHED, _LET_GO = 0.6, 0.4
"""How far a stick leans to press and to release. The gap keeps a trembling one from repeating."""

_CONTROLLER_EVENTS: Final = (
    pygame.CONTROLLERBUTTONDOWN,
    pygame.CONTROLLERBUTTONUP,
    pygame.CONTROLLERAXISMOTION,
)
_JOYSTICK_EVENTS: Final = (
    pygame.JOYBUTTONDOWN,
    pygame.JOYBUTTONUP,
    pygame.JOYAXISMOTION,
    pygame.JOYHATMOTION,
)
EVENTS: Final = (
    *_CONTROLLER_EVENTS,
    *_JOYSTICK_EVENTS,
    pygame.JOYDEVICEADDED,
    pygame.JOYDEVICEREMOVED,
)


class Gamepad:
    """Every controller that is plugged in. Its presses become key events that have a `button`."""

    def __init__(self, words: Words) -> None:
        self.is_in_use = False
        """Whether the player last used a controller, and not the keyboard or the mouse."""
        self._t = words
        self._devices: dict[int, object] = {}
        """By instance id. A device sends events only while an object holds it open."""
        self._mapped: set[int] = set()
        """The devices that have sent controller events, whose joystick events are echoes."""
        self._held: dict[tuple[int, str], tuple[str, int]] = {}
        """The button and key that each part of each device holds down."""

    def open(self) -> None:
        """Start to get the events of the devices that are plugged in."""
        with suppress(pygame.error):  # The system has no support for them.
            pygame.joystick.init()
            controller.init()
            # pygame may forget to, and then sends no such events after its next start.
            pygame.register_quit(controller.quit)
            for index in range(pygame.joystick.get_count()):
                self._open(index)

    def close(self) -> None:
        self._devices.clear()

    def is_echo(self, event: Event) -> bool:
        """Return whether it is the joystick event with which SDL follows a controller's own."""
        return event.type in _JOYSTICK_EVENTS and _device_of(event) in self._mapped

    def keys(self, event: Event, layout: Layout) -> list[Event]:
        """Return the key events that one of `EVENTS` stands for."""
        device, keys = _device_of(event), []
        if event.type == pygame.JOYDEVICEADDED:
            self._open(event.device_index)
        elif event.type == pygame.JOYDEVICEREMOVED:
            self._devices.pop(device, None)
        elif event.type in _CONTROLLER_EVENTS:
            self._mapped.add(device)
        for part, button in ({} if self.is_echo(event) else self._parts(event)).items():
            before, key = self._held.get((device, part), (None, 0))
            if before and before != button:
                del self._held[device, part]
                keys.append(Event(pygame.KEYUP, key=key, mod=0, button=before))
            if button and button != before and (name := layout.get(button)):
                key = pygame.key.key_code(_PYGAME_NAMES.get(name, name))
                self._held[device, part], self.is_in_use = (button, key), True
                keys.append(Event(pygame.KEYDOWN, key=key, mod=0, unicode="", button=button))
        return keys

    def label(self, key: str, layout: Layout) -> str:
        """Return what a hint calls a key: its button, while a controller is in use."""
        buttons = (button for button, name in layout.items() if name == key and self.is_in_use)
        return next((self._t(f"button-{button}") for button in buttons), key)

    def _open(self, index: int) -> None:
        with suppress(pygame.error):  # It was unplugged meanwhile, or may not be read.
            joystick = pygame.joystick.Joystick(index)
            device = joystick.get_instance_id()
            if controller.get_init() and controller.is_controller(index):
                self._devices[device] = joystick, controller.Controller(index)
            else:
                self._devices[device] = joystick

    def _parts(self, event: Event) -> dict[str, str | None]:
        """Return the button that each part which moved now holds."""
        device = _device_of(event)
        match event.type:
            case pygame.CONTROLLERBUTTONDOWN:
                return {f"button {event.button}": _CONTROLLER_BUTTONS.get(event.button)}
            case pygame.JOYBUTTONDOWN:
                return {f"button {event.button}": _JOYSTICK_BUTTONS.get(event.button)}
            case pygame.CONTROLLERBUTTONUP | pygame.JOYBUTTONUP:
                return {f"button {event.button}": None}
            case pygame.JOYHATMOTION:
                return {f"hat {n}": _HAT[n].get(way) for n, way in enumerate(event.value)}
            case pygame.CONTROLLERAXISMOTION | pygame.JOYAXISMOTION if event.axis in _AXES:
                part, button = f"axis {event.axis}", _AXES[event.axis][event.value > 0]
                is_held = self._held.get((device, part), ("",))[0] == button
                return {part: button if _lean(event) > (_LET_GO if is_held else _PUSHED) else None}
            case pygame.JOYDEVICEREMOVED:
                return {part: None for owner, part in self._held if owner == device}
        return {}


def is_push(event: Event) -> bool:
    """Return whether one of `EVENTS` presses or leans something, and does not let it go."""
    match event.type:
        case pygame.JOYHATMOTION:
            return any(event.value)
        case pygame.CONTROLLERAXISMOTION | pygame.JOYAXISMOTION:
            # A joystick's other axes may be triggers, which rest at one end.
            is_stick = event.type == pygame.CONTROLLERAXISMOTION or event.axis in _AXES
            return is_stick and _lean(event) > _LET_GO
    return event.type in (pygame.CONTROLLERBUTTONDOWN, pygame.JOYBUTTONDOWN)


def _lean(event: Event) -> float:
    return float(abs(event.value) / (32768 if event.type == pygame.CONTROLLERAXISMOTION else 1))


def _device_of(event: Event) -> int:
    return getattr(event, "instance_id", 0)
