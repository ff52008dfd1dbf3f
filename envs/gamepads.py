"""Gamepads as keys. They may come and go at any time."""

from collections.abc import Iterable

from playbench.envs.pictures import pygame

# isort: split
from pygame._sdl2 import controller

# SDL lays out every gamepad that it knows like an Xbox one: A is the lower button, and X the left.
_BUTTONS = {
    pygame.CONTROLLER_BUTTON_A: "pad a",
    pygame.CONTROLLER_BUTTON_B: "pad b",
    pygame.CONTROLLER_BUTTON_X: "pad x",
    pygame.CONTROLLER_BUTTON_Y: "pad y",
    pygame.CONTROLLER_BUTTON_BACK: "pad back",
    pygame.CONTROLLER_BUTTON_START: "pad start",
    pygame.CONTROLLER_BUTTON_LEFTSHOULDER: "pad lb",
    pygame.CONTROLLER_BUTTON_RIGHTSHOULDER: "pad rb",
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: "pad left",
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: "pad right",
    pygame.CONTROLLER_BUTTON_DPAD_UP: "pad up",
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: "pad down",
}
# An axis's names, and the share of its travel from which it counts. Down needs more, or runners would duck by mistake.
_AXES = {
    pygame.CONTROLLER_AXIS_LEFTX: ("pad left", "pad right", 0.35),
    pygame.CONTROLLER_AXIS_LEFTY: ("pad up", "pad down", 0.7),
}
_TRAVEL = 32768


class Gamepads:
    """All gamepads as one. The left stick counts as the direction pad."""

    def __init__(self) -> None:
        controller.init()
        self._pads: list[controller.Controller] = []
        self._down: dict[tuple[int, str, int], str] = {}  # names, by gamepad, kind of control and its number
        self._connect()

    def pressed(self, events: Iterable[pygame.Event]) -> list[str]:
        """Follow the events, and return the names of the buttons that they press."""
        names = []
        for event in events:
            if event.type in (pygame.CONTROLLERDEVICEADDED, pygame.CONTROLLERDEVICEREMOVED):
                self._connect()  # SDL itself releases the buttons of one that is pulled out
            elif change := _change(event):
                control, name = change
                before = self._down.pop(control, None)
                if name:
                    self._down[control] = name
                    if name != before:
                        names.append(name)
        return names

    def held(self) -> set[str]:
        return set(self._down.values())

    def close(self) -> None:
        self._pads = []

    def _connect(self) -> None:
        # Only a gamepad that is open sends events.
        indices = filter(controller.is_controller, range(controller.get_count()))
        self._pads = [controller.Controller(index) for index in indices]


def _change(event: pygame.Event) -> tuple[tuple[int, str, int], str | None] | None:
    """The control that an event is about, and the name that it now holds down."""
    if event.type in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
        name = _BUTTONS.get(event.button) if event.type == pygame.CONTROLLERBUTTONDOWN else None
        return (event.instance_id, "button", event.button), name
    if event.type == pygame.CONTROLLERAXISMOTION and event.axis in _AXES:
        low, high, threshold = _AXES[event.axis]
        name = None if abs(event.value) < threshold * _TRAVEL else low if event.value < 0 else high
        return (event.instance_id, "axis", event.axis), name
    return None
