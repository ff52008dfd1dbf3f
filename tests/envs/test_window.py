import ctypes
import sys
from contextlib import closing

import numpy as np
import pytest

from playbench.envs import window as windows
from playbench.envs.pictures import pygame
from playbench.envs.window import Window

FRAME = np.random.default_rng(0).integers(1, 256, (30, 40, 3), np.uint8)


@pytest.fixture
def window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
    with closing(Window("Test", pixel_art=True, gamepads=True)) as window:
        yield window
    pygame.display.quit()


def keys_after(window, *events):
    for kind, code in events:
        pygame.event.post(pygame.Event(kind, key=code))
    window.show(FRAME, 0)
    return window.keys()


def test_a_key_counts_while_it_is_down_and_a_tap_counts_once(window):
    down, up = pygame.KEYDOWN, pygame.KEYUP
    assert keys_after(window, (down, pygame.K_d), (down, pygame.K_SPACE), (up, pygame.K_SPACE)) == {"d", "space"}
    assert keys_after(window) == {"d"}
    assert keys_after(window, (up, pygame.K_d)) == set()


@pytest.mark.skipif(sys.platform != "linux", reason="SDL is reached through pygame's own library")
def test_a_gamepad_is_plugged_in_used_and_pulled_out(window):
    sdl = ctypes.CDLL(pygame.base.__file__)
    sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
    for _ in range(2):
        assert keys_after(window) == set()
        index = sdl.SDL_JoystickAttachVirtual(1, 6, 15, 0)  # a game controller with 6 axes and 15 buttons
        keys_after(window)
        pad = ctypes.c_void_p(sdl.SDL_JoystickOpen(index))
        keys_after(window)
        sdl.SDL_JoystickSetVirtualButton(pad, pygame.CONTROLLER_BUTTON_A, 1)
        for tilt, held in ((3000, set()), (-20_000, {"pad left"}), (30_000, {"pad right"})):
            sdl.SDL_JoystickSetVirtualAxis(pad, pygame.CONTROLLER_AXIS_LEFTX, tilt)
            assert keys_after(window) == keys_after(window) == {"pad a", *held}
        sdl.SDL_JoystickClose(pad)
        sdl.SDL_JoystickDetachVirtual(index)


@pytest.mark.parametrize(("size", "times"), [((130, 200), 3), ((500, 70), 2), ((40, 30), 1)])
def test_pixel_art_is_enlarged_by_whole_numbers(window, size, times):
    window.show(FRAME, 0)
    window._window.size = size
    window.show(FRAME, 0)
    window.show(FRAME, 0)
    screen = pygame.surfarray.array3d(window._window.get_surface()).swapaxes(0, 1)
    rows, columns = np.nonzero(screen.any(axis=2))
    shown = screen[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    assert np.array_equal(shown, FRAME.repeat(times, 0).repeat(times, 1))


def test_late_wakings_do_not_add_up_and_a_stall_brings_no_rush(window, monkeypatch):
    class Clock:
        now = 100.0

        def perf_counter(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds + 0.004

    monkeypatch.setattr(windows, "time", clock := Clock())
    for _ in range(2):
        start = clock.now
        for frames in range(1, 20):
            window.show(FRAME, 1000 / 30)
            assert clock.now - start == pytest.approx(0.03 * frames + 0.004)
        clock.now += 5
