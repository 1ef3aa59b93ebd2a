"""Any gamepad that SDL knows the layout of, plugged in at any time."""

from collections.abc import Callable
from contextlib import suppress

import pygame
from pygame._sdl2 import controller

from teleop.control.requests import MarkEpisode, Request, ScatterProps, ToggleFreeze

DEAD_ZONE = 0.15  # of a stick's travel: a worn one does not return to its middle
HOLD = pygame.CONTROLLER_BUTTON_LEFTSHOULDER
HOLD_TO_WALK = pygame.CONTROLLER_BUTTON_RIGHTSHOULDER
OTHER_HAND = pygame.CONTROLLER_BUTTON_Y
FREEZE = pygame.CONTROLLER_BUTTON_B
EPISODE = pygame.CONTROLLER_BUTTON_A
DISCARD = pygame.CONTROLLER_BUTTON_X
SCATTER = pygame.CONTROLLER_BUTTON_BACK
STILL = (0.0,) * 6
_FULL_READING = 32767
_REQUESTS: dict[int, Request] = {
    FREEZE: ToggleFreeze(),
    EPISODE: MarkEpisode("toggle"),
    DISCARD: MarkEpisode("discard"),
    SCATTER: ScatterProps(),
}


class Gamepad:
    def __init__(self, send: Callable[[Request], None]) -> None:
        self._send = send
        pygame.joystick.init()
        controller.init()
        self._pad: controller.Controller | None = None

    @property
    def connected(self) -> bool:
        return self._pad is not None

    @property
    def held(self) -> bool:
        return self._is_down(HOLD)

    @property
    def held_to_walk(self) -> bool:
        return self._is_down(HOLD_TO_WALK) and not self.held

    def _is_down(self, button: int) -> bool:
        return self._pad is not None and self._pad.attached() and self._pad.get_button(button)

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.CONTROLLERBUTTONDOWN and event.button in _REQUESTS:
            self._send(_REQUESTS[event.button])
        if event.type not in (pygame.CONTROLLERDEVICEADDED, pygame.CONTROLLERDEVICEREMOVED):
            return
        if self._pad and not self._pad.attached():
            self._pad.quit()
            self._pad = None
        devices = range(controller.get_count())
        first = next(filter(controller.is_controller, devices), None)
        if self._pad is None and first is not None:
            with suppress(pygame.error):  # pulled out again already
                self._pad = controller.Controller(first)

    def shares(self) -> tuple[float, ...]:
        """Forward, left, up, tilt, twist and close, as `JogTool` has them. Zeros unless HOLD is held."""
        pad = self._pad
        if not (pad and self.held):
            return STILL

        def axis(number: int) -> float:
            return _response(pad.get_axis(number))

        forward = -axis(pygame.CONTROLLER_AXIS_LEFTY)
        left = -axis(pygame.CONTROLLER_AXIS_LEFTX)
        up = -axis(pygame.CONTROLLER_AXIS_RIGHTY)
        tilt = pad.get_button(pygame.CONTROLLER_BUTTON_DPAD_UP) - pad.get_button(pygame.CONTROLLER_BUTTON_DPAD_DOWN)
        twist = axis(pygame.CONTROLLER_AXIS_RIGHTX)
        close = axis(pygame.CONTROLLER_AXIS_TRIGGERRIGHT) - axis(pygame.CONTROLLER_AXIS_TRIGGERLEFT)
        return forward, left, up, float(tilt), twist, close

    def walk_shares(self) -> tuple[float, float, float]:
        """Forward, left and turning to the left. Zeros unless HOLD_TO_WALK is held."""
        pad = self._pad
        if not (pad and self.held_to_walk):
            return 0.0, 0.0, 0.0
        axes = (pygame.CONTROLLER_AXIS_LEFTY, pygame.CONTROLLER_AXIS_LEFTX, pygame.CONTROLLER_AXIS_RIGHTX)
        forward, left, turn = (-_response(pad.get_axis(axis)) for axis in axes)
        return forward, left, turn


def _response(reading: int) -> float:
    """±((travel - dead zone) / (1 - dead zone))²: squared, for fine control near the middle."""
    travel = min(abs(reading) / _FULL_READING, 1)
    beyond = max(travel - DEAD_ZONE, 0) / (1 - DEAD_ZONE)
    return beyond**2 if reading > 0 else -(beyond**2)
