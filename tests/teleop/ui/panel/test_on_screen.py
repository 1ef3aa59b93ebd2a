"""The real panel on a virtual display, worked with real mouse and key events."""

import os
import shutil
import subprocess
import time

import numpy as np
import pytest

from robots.description.load import load_robot
from teleop.config import Config
from teleop.control.requests import Drive, JogTool, MarkEpisode, ScatterProps, SetTorque, StandUp, Stop
from teleop.control.tick import Stage
from teleop.motions.draft_file import has_unsaved_edits
from teleop.motions.library import open_motion, save_track
from teleop.motions.spline import Spline
from teleop.motions.track import Track
from teleop.ui.panel.window import PanelWindow
from tests.teleop.ui.panel.rig import Rig

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="Xvfb and xdotool are not both installed"
)

# In the 1280 × 720 window, which lies in the middle of the screen.
ORIGIN = (60, 90)
PAN_KNOB, UP, CLOSE, NAME, RECORD, PLAY = (152, 140), (1208, 142), (1208, 234), (1070, 646), (1186, 646), (1223, 419)
TORQUE, KEEP, GO_LIMP, STAND = (1194, 28), (530, 418), (748, 418), (1159, 419)
KEY_AT_2_S, A_SECOND_PX = (335, 620), 149
EPISODE, DISCARD, NEW_PLACES = (1040, 698), (1194, 698), (776, 77)


@pytest.fixture
def screen(monkeypatch):
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
        yield
        server.terminate()


class User:
    """Each method is a piece of a script. The loop's time passes only in ticks, however slow the machine is."""

    def __init__(self, rig, window):
        self._rig, self._window = rig, window

    def until(self, done):
        deadline_s = time.monotonic() + 30
        while not done():
            assert time.monotonic() < deadline_s
            time.sleep(0.01)
            yield self._window.requests()

    def wait(self, ticks):
        end = len(self._rig.ticks) + ticks
        yield from self.until(lambda: len(self._rig.ticks) >= end)

    def do(self, *words):
        subprocess.run(["xdotool", *map(str, words)], check=True, env=os.environ)
        yield from self.wait(15)

    def point(self, at, *words):
        yield from self.do("mousemove", *np.add(at, ORIGIN), *words)

    def click(self, at):
        yield from self.point(at, "click", 1)

    def asked(self, action):
        return [r for tick in self._rig.ticks for r in tick.inputs.requests if isinstance(r, action)]


def run(script, name="so101", edit=""):
    rig = Rig(load_robot(name))
    with PanelWindow(rig.robot, Config(), rig.by_hand, counts_episodes=True, edit=edit) as window:
        user = User(rig, window)

        def whole():
            yield from user.wait(30)
            yield from user.point((600, 300))
            yield from script(rig, user)

        rig.run(whole(), [window])
    return rig, user


def test_sliders_jog_gripper_record_and_play(screen, caplog):
    def script(rig, user):
        yield from user.click(NAME)
        yield from user.do("key", "ctrl+a")
        yield from user.do("type", "flexed")
        yield from user.click(RECORD)
        yield from user.point(PAN_KNOB, "mousedown", 1)
        yield from user.point(np.add(PAN_KNOB, (1, 0)))
        yield from user.point(np.add(PAN_KNOB, (50, 0)))
        yield from user.until(lambda: rig.twin_deg("shoulder_pan") > 40)
        yield from user.do("mouseup", 1)

        start_m = rig.tool()[0]
        yield from user.point(UP, "mousedown", 1)
        yield from user.until(lambda: rig.tool()[0][2] > start_m[2] + 0.03)
        yield from user.do("mouseup", 1)
        yield from user.until(lambda: not any(user.asked(JogTool)[-1].shares))
        yield from user.point(CLOSE, "mousedown", 1)
        yield from user.until(lambda: rig.twin_deg("gripper") < 0)
        yield from user.do("mouseup", 1)
        yield from user.wait(30)
        shown_deg = rig.twin_deg()

        yield from user.click(RECORD)
        yield from user.until(lambda: "flexed" in rig.by_hand.motions)
        yield from user.click(STAND)
        yield from user.until(lambda: abs(rig.twin_deg("shoulder_pan")) < 1)
        yield from user.click(PLAY)
        yield from user.until(lambda: np.abs(rig.twin_deg() - shown_deg).max() < 1.5)
        yield from user.do("key", "Escape")
        yield from user.until(lambda: False)

    rig, user = run(script)
    assert rig.ticks[-1].stage is Stage.DONE
    assert not user.asked(MarkEpisode)  # the name's e and x were only letters
    assert np.degrees(open_motion("flexed", rig.robot).spline.angles_rad[-1, 0]) == pytest.approx(46, abs=3)
    assert not caplog.text


def test_a_key_pose_is_dragged_on_the_timeline_and_the_edit_outlasts_the_panel(screen, caplog):
    arm = load_robot("so101")
    keys_rad = np.tile(arm.stand_rad, (3, 1))
    keys_rad[1, 0] = np.radians(30)
    save_track("sweep", arm, Track(Spline(np.array([0.0, 2, 4]), keys_rad), keeps_time=True))

    def dragging(rig, user):
        yield from user.point(KEY_AT_2_S, "mousedown", 1)
        yield from user.until(lambda: rig.twin_deg("shoulder_pan") > 29)
        yield from user.point(np.add(KEY_AT_2_S, (A_SECOND_PX, 0)))
        yield from user.do("mouseup", 1)
        yield from user.until(lambda: has_unsaved_edits("sweep", arm))

    def saving(rig, user):
        yield from user.do("key", "p")
        yield from user.until(lambda: rig.twin_deg("shoulder_pan") > 29)
        yield from user.do("key", "ctrl+s")
        yield from user.until(lambda: rig.by_hand.motions["sweep"].spline.times_s[1] > 2)

    run(dragging, edit="sweep")
    assert open_motion("sweep", arm).spline.times_s[1] == 2
    run(saving, edit="sweep")
    assert open_motion("sweep", arm).spline.times_s[1] == pytest.approx(3, abs=0.02)
    assert not caplog.text


def test_an_arrow_key_walks_a_humanoid_while_it_is_down_but_not_while_a_name_is_typed(screen, caplog):
    def script(rig, user):
        yield from user.do("keydown", "Up")
        yield from user.until(lambda: rig.ticks[-1].twin.qpos[0] > 0.05)
        yield from user.do("keyup", "Up")
        yield from user.until(lambda: not rig.ticks[-1].report.walk.stepping)
        yield from user.do("key", "r")
        yield from user.until(lambda: user.asked(StandUp))
        yield from user.click(NAME)
        yield from user.do("keydown", "a", "sleep", 0.2, "keyup", "a")

    _, user = run(script, "rq-huno")
    *walking, last = user.asked(Drive)
    assert all(drive.forward_m_s > 0 and not drive.left_m_s for drive in walking)
    assert last == Drive()
    assert not caplog.text


def test_the_torque_goes_off_only_after_a_yes_and_a_take_survives_the_end(screen, caplog):
    def script(rig, user):
        yield from user.click(TORQUE)
        yield from user.click(KEEP)
        yield from user.click(TORQUE)
        yield from user.do("key", "Escape")
        yield from user.click(GO_LIMP)  # no longer there
        yield from user.click(RECORD)
        yield from user.do("key", "e", "n")
        yield from user.click(DISCARD)
        yield from user.click(NEW_PLACES)
        yield from user.click(EPISODE)
        yield from user.until(lambda: len(user.asked(MarkEpisode)) == 3)
        assert [request.mark for request in user.asked(MarkEpisode)] == ["toggle", "discard", "toggle"]
        assert len(user.asked(ScatterProps)) == 2
        assert not user.asked(SetTorque) + user.asked(Stop)
        yield from user.click(TORQUE)
        yield from user.click(GO_LIMP)
        yield from user.until(lambda: rig.twin_deg("elbow_flex") > 10)
        yield from user.wait(20)
        yield from user.click(TORQUE)
        yield from user.until(lambda: rig.ticks[-1].stage is Stage.FROZEN)
        yield from user.do("key", "space")
        yield from user.until(lambda: rig.ticks[-1].stage is Stage.FOLLOWING)

    rig, _ = run(script)
    elbow_deg = np.degrees(open_motion("take-1", rig.robot).spline.angles_rad[:, 2])
    assert elbow_deg.max() > 10  # as measured, while it was limp
    assert not caplog.text
