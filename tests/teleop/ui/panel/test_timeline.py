"""The timeline's editor driving the twin, with no window between them."""

import errno

import numpy as np
import pytest

from recordings.sound import Soundtrack, open_sound
from robots import load_robot
from teleop.config import Config
from teleop.control.requests import JogTool, MoveJoint, PlayMotion, SetTorque, ToggleFreeze
from teleop.motions.library import open_motion, save_track
from teleop.motions.spline import Spline
from teleop.motions.track import Track
from teleop.ui.panel.timeline.holder import Timeline
from teleop.ui.panel.timeline.waveform import WINDOW_S, onsets_s, peaks
from teleop.ui.panel.window import obeyed
from tests.sounds import write_clicks
from tests.teleop.ui.panel.rig import Rig

ARM = load_robot("so101")


class Editing(Rig):
    """`sweep` turns the arm by 0, 20, 40, 20 and 0 degrees, a second apart."""

    def __init__(self):
        keys_rad = np.tile(ARM.stand_rad, (5, 1))
        keys_rad[:, 0] = np.radians([0, 20, 40, 20, 0])
        save_track("sweep", ARM, Track(Spline(np.arange(5.0), keys_rad), keeps_time=True))
        super().__init__(ARM)
        self.sent = []
        self.told = []
        self.timeline = Timeline(ARM, Config(), send=self.sent.append, tell=self.told.append)
        self.timeline.open("sweep")
        self.editor = self.timeline.card.editor

    def requests(self):
        scripted = super().requests()
        sent, self.sent[:] = self.sent.copy(), []
        return [*scripted, *obeyed(self.by_hand, sent)]

    def observe(self, tick):
        super().observe(tick)
        limp_rad = tick.twin.qpos[ARM.qpos_ids] if self.by_hand.manual.limp else None
        self.timeline.note(tick, limp_rad=limp_rad)

    def pan_deg(self):
        return self.twin_deg("shoulder_pan")

    def keys_deg(self, joint=0):
        return np.degrees(self.editor.draft.track.spline.angles_rad[:, joint]).round().tolist()


@pytest.fixture
def rig():
    return Editing()


def test_the_robot_goes_to_where_it_is_scrubbed_and_a_slider_there_makes_a_key(rig):
    def script():
        rig.editor.go_to(1.5)
        yield from rig.wait(1.2)
        assert rig.pan_deg() == pytest.approx(32, abs=2)
        rig.timeline.slide(MoveJoint("shoulder_pan", np.radians(-10)))
        yield from rig.wait(1.2)
        assert rig.pan_deg() == pytest.approx(-10, abs=1)
        assert rig.keys_deg() == [0, 20, -10, 40, 20, 0]
        rig.editor.undo()
        assert rig.keys_deg() == [0, 20, 40, 20, 0]
        yield from rig.wait(1.2)
        assert rig.pan_deg() == pytest.approx(32, abs=2)

    rig.run(script())


def test_a_slider_turns_all_the_selected_keys_and_save_makes_them_playable(rig):
    def script():
        rig.editor.select(range(1, 4), at=2)
        rig.timeline.slide(MoveJoint("shoulder_pan", np.radians(50)))
        rig.editor.save()
        yield []

    rig.run(script())
    for track in (open_motion("sweep", ARM), rig.by_hand.motions["sweep"]):
        assert np.degrees(track.spline.angles_rad[:, 0]).round().tolist() == [0, 30, 50, 30, 0]


def test_a_copied_pose_that_is_pasted_later_is_held(rig):
    rig.editor.select(range(2, 3))
    rig.editor.copy()
    rig.editor.go_to(3)
    rig.editor.paste()
    assert np.degrees(rig.editor.draft.track.spline.at(2.5)[0]) == pytest.approx(40)


def test_beats_are_found_where_they_begin_and_a_steady_note_has_none(tmp_path):
    outline = peaks(open_sound(write_clicks(tmp_path / "beats.wav", [0.0, 0.503, 0.75], 1)))
    np.testing.assert_allclose(onsets_s(outline), [0.0, 0.503, 0.75], atol=0.005)
    bass = np.abs(np.sin(2 * np.pi * 50 * WINDOW_S * np.arange(500) + 0.3))
    assert len(onsets_s(bass)) == 1 and not len(onsets_s(peaks(Soundtrack())))


def test_a_loop_repeats_the_selected_keys_until_it_is_paused(rig):
    pans_deg = []

    def script():
        rig.editor.select(range(1, 3))
        rig.editor.loop = True
        rig.editor.play_or_pause()
        for _ in range(300):
            yield []
            pans_deg.append(rig.pan_deg())
        rig.editor.play_or_pause()
        yield from rig.wait(1)
        assert rig.pan_deg() == pytest.approx(np.degrees(rig.editor.pose_rad()[0]), abs=1)
        assert rig.ticks[-1].playhead is None

    rig.run(script())
    assert np.count_nonzero(np.diff(np.array(pans_deg) > 35)) >= 5 and min(pans_deg[60:]) > 12


def test_playing_ends_at_the_end_or_when_another_motion_takes_over(rig):
    def script():
        rig.editor.go_to(3.5)
        rig.editor.play_or_pause()
        yield from rig.wait(2)
        assert not rig.editor.playing and rig.editor.time_s == 4
        rig.editor.play_or_pause()
        yield from rig.wait(1)
        assert rig.editor.playing and 0.2 < rig.editor.time_s < 0.8
        yield [PlayMotion()]
        yield from rig.wait(0.1)
        assert not rig.editor.playing

    rig.run(script())


def test_a_scrub_while_frozen_is_not_saved_up(rig):
    def script():
        yield [ToggleFreeze()]
        rig.editor.go_to(2)
        yield from rig.wait(0.5)
        yield [ToggleFreeze()]
        yield from rig.wait(1)
        assert abs(rig.pan_deg()) < 1

    rig.run(script())


def test_add_takes_the_pose_that_the_tool_was_jogged_to_or_that_a_limp_arm_has(rig):
    def script():
        rig.editor.go_to(0.5)
        yield from rig.wait(0.6)
        for _ in range(40):
            rig.timeline.jog(JogTool(ARM.hands[0].side, (0, 1, 0, 0, 0, 0)))
            yield []
        yield from rig.wait(0.5)
        jogged_deg = rig.pan_deg()
        rig.editor.add(rig.timeline.card.posed_rad)
        assert rig.keys_deg()[1] == pytest.approx(jogged_deg, abs=1) and abs(jogged_deg - 7) > 10
        rig.editor.go_to(3.5)
        yield [SetTorque(on=False)]
        yield from rig.wait(1)
        rig.editor.add(rig.timeline.card.posed_rad)
        assert rig.keys_deg(2)[5] == pytest.approx(rig.twin_deg("elbow_flex"), abs=1) and rig.keys_deg(2)[5] > 10

    rig.run(script())


def test_a_full_disk_is_told_keeps_the_timeline_open_and_loses_nothing_at_the_end(rig, monkeypatch, tmp_path, caplog):
    def full(files):
        raise OSError(errno.ENOSPC, "No space left on device", str(next(iter(files))))

    monkeypatch.setattr("teleop.motions.draft_file.write_together", full)
    monkeypatch.chdir(tmp_path)
    rig.editor.select(range(2, 3))
    rig.editor.delete()
    rig.timeline.close()
    assert rig.timeline.card and "No space left" in rig.told[0]
    rig.timeline.finish()
    (rescued,) = tmp_path.glob("*.toml")
    assert rescued.name in caplog.text and len(open_motion(str(rescued), ARM).spline.times_s) == 4
