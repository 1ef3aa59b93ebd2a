import av
import numpy as np
import pygame
import pytest

from robots.description.load import load_robot
from teleop.control.requests import Drive, JogTool, MarkEpisode, ScatterProps, ToggleFreeze
from teleop.ui.panel.gamepad import FREEZE, HOLD, HOLD_TO_WALK, OTHER_HAND
from teleop.ui.render import theme
from teleop.ui.video import VideoRecorder
from tests.teleop.ui.panel.rig import PadInPanel, Rig, move_the_cube
from tests.teleop.ui.panel.virtual_pad import VirtualPad


@pytest.fixture
def plug_in(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    pygame.joystick.init()
    if pygame.joystick.get_count():
        pytest.skip("a real gamepad is plugged in")
    pads = []
    yield lambda: pads.append(VirtualPad()) or pads[-1]
    for pad in pads:
        pad.unplug()
    pygame.display.quit()


def sent(panel):
    return [request for requests in panel.frames(2) for request in requests]


def test_the_sticks_move_nothing_unless_the_hold_button_is_down(plug_in):
    panel = PadInPanel(load_robot("so101"))
    assert sent(panel) == []
    pad = plug_in()
    pad.set_axis(pygame.CONTROLLER_AXIS_LEFTY, -32768)  # pushed away
    pad.set_axis(pygame.CONTROLLER_AXIS_RIGHTY, 3000)  # a worn stick at rest
    assert sent(panel) == []
    pad.press(HOLD)
    assert sent(panel)[-1] == JogTool("right", (0.5, 0, 0, 0, 0, 0))
    pad.press(HOLD, False)
    assert sent(panel) == [JogTool("right", (0,) * 6)]


def test_a_gamepad_pulled_out_stops_the_jog_and_another_takes_over(plug_in):
    panel = PadInPanel(load_robot("so101"))
    for _ in range(2):
        pad = plug_in()
        sent(panel)
        pad.press(HOLD)
        pad.push(up=1)
        assert sent(panel)[-1].shares[2] > 0
        pad.unplug()
        assert sent(panel) == [JogTool("right", (0,) * 6)]


def test_buttons_freeze_and_change_hands(plug_in):
    panel, pad = PadInPanel(load_robot("hecatonquiros-pair")), plug_in()
    sent(panel)
    pad.press(FREEZE)
    pad.press(OTHER_HAND)
    assert sent(panel) == [ToggleFreeze()]
    pad.press(HOLD)
    pad.push(left=1)
    assert sent(panel)[-1].side == "right"


def test_buttons_mark_episodes_and_scatter_the_objects(plug_in):
    panel = PadInPanel(load_robot("so101"))
    pad = plug_in()
    sent(panel)
    for button in (pygame.CONTROLLER_BUTTON_BACK, pygame.CONTROLLER_BUTTON_A, pygame.CONTROLLER_BUTTON_X):
        pad.press(button)
    assert set(sent(panel)) == {ScatterProps(), MarkEpisode("toggle"), MarkEpisode("discard")}


def test_the_sticks_walk_a_humanoid_only_while_the_other_shoulder_button_is_down(plug_in):
    panel, pad = PadInPanel(load_robot("rq-huno")), plug_in()
    pad.push(forward=1, left=-1, twist=-1)  # the right stick to the left
    assert sent(panel) == []
    pad.press(HOLD_TO_WALK)
    drive = sent(panel)[-1]
    assert drive.forward_m_s > 0.1 and drive.left_m_s < 0 < drive.turn_rad_s
    pad.press(HOLD)
    assert [request for request in sent(panel) if not isinstance(request, JogTool)] == [Drive()]
    pad.press(HOLD, False)
    assert sent(panel)[-1] == drive
    pad.unplug()
    assert sent(panel) == [Drive()]


def cube_in_picture(frame):
    stage = frame.to_ndarray(format="rgb24")[100:700, :850].astype(int)
    shade = stage / np.maximum(stage[..., 1:2], 1)
    green = (np.abs(shade - np.divide(theme.OBJECT, theme.OBJECT[1])).max(axis=2) < 0.08) & (stage[..., 1] > 100)
    return np.argwhere(green).mean(axis=0)[::-1]


@pytest.mark.parametrize(
    ("name", "between_fingers_m"), [("so101", (-0.004, 0, 0.018)), ("hecatonquiros", (-0.002, 0, 0.002))]
)
def test_a_scripted_gamepad_picks_up_the_cube_and_puts_it_down_elsewhere(plug_in, tmp_path, name, between_fingers_m):
    robot = load_robot(name)
    rig, by_m = Rig(robot), np.array([0, 0.1, 0])
    rig.run(move_the_cube(rig, PadInPanel(robot), plug_in(), np.array(between_fingers_m), by_m))
    path_m = np.array([tick.twin.props[1].centre_m for tick in rig.ticks])
    moved_m = path_m - path_m[0]
    assert moved_m[-1] == pytest.approx(by_m, abs=0.008)
    assert rig.cube.axes[2, 2] > 0.999
    assert moved_m[np.abs(moved_m[:, 1] - 0.05) < 0.03, 2].min() > 0.04  # carried, not pushed
    assert not any(tick.notices or tick.report.held_back for tick in rig.ticks)

    highest = int(np.abs(moved_m[:, 1] - 0.05).argmin())
    with VideoRecorder(robot, tmp_path / "cube.mp4", rate_hz=rig.rate_hz) as video:
        for index in (0, highest, -1):
            video.observe(rig.ticks[index])
    with av.open(tmp_path / "cube.mp4") as film:
        start, carried, end = map(cube_in_picture, film.decode(video=0))
    assert end[0] > start[0] + 30
    assert carried[1] < min(start[1], end[1]) - 20
