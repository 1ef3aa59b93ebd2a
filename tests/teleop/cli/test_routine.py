"""A routine to music, from the command line."""

import csv
import json
import math

import av
import numpy as np
import pytest

from recordings.excerpt import excerpt_clip
from robots import load_robot
from robots.kinematics.forward import Kinematics
from robots.twin.kit import Kit
from teleop import open_demo
from teleop.config import Config
from teleop.evaluation.check import run_on_kit
from teleop.motions.draft_file import DraftFile
from teleop.motions.library import open_motion, own_folder
from teleop.scenario import clip_scenario, motion_scenario
from tests.sounds import onsets_in_file_s, onsets_s, write_clicks

HUNO = load_robot("rq-huno")
ARMS = np.setdiff1d(range(16), HUNO.leg_joints)
CLICKS_S = np.array([0.3, 1.2, 2.5, 3.4])
KICK = """
version = 3
robot = "rq-huno"
sound = 'songs\\song.wav'
sound_start_s = 0.2

[[pose]]
time_s = 1.5

[[pose]]
time_s = 1.75
angles_deg = { l_hip_pitch = -65, l_knee = 105, l_ankle_pitch = -15 }

[[pose]]
time_s = 1.95

[[pose]]
time_s = 2.2
rest = true

[[pose]]
time_s = 3
"""


@pytest.fixture
def song(tmp_path):
    (tmp_path / "songs").mkdir()
    return write_clicks(tmp_path / "songs" / "song.wav", CLICKS_S, 4)


@pytest.fixture
def kick(tmp_path, song):
    (tmp_path / "kick.toml").write_text(KICK)
    return tmp_path / "kick.toml"


def clicks_of(name):
    return onsets_s(open_motion(name, HUNO).soundtrack.samples())


class Arms:
    def __init__(self):
        self.times_s = []
        self.angles_rad = []

    def observe(self, tick):
        if 0 <= tick.inputs.time_s < 5.9:
            self.times_s.append(tick.inputs.time_s + 0.02)  # the twin is seen at the tick's end
            self.angles_rad.append(tick.twin.qpos[HUNO.qpos_ids][ARMS])


def test_a_recording_is_thinned_to_its_tolerance_and_keeps_its_length(teleop):
    copied = Arms()
    run_on_kit(clip_scenario(HUNO, Config(), excerpt_clip(open_demo(), end_s=6)), Kit(), observers=[copied])
    counts = []
    for tolerance in (2, 10):
        assert teleop("motion", "save", f"t{tolerance}", "demo", "--end", 6, "--tolerance", tolerance)[0] == 0
        track = open_motion(f"t{tolerance}", HUNO)
        errors_rad = track.spline.at(np.array(copied.times_s))[:, ARMS] - copied.angles_rad
        assert tolerance / 2 < np.degrees(np.abs(errors_rad).max()) < tolerance + 2.5  # the twin's own error
        assert track.duration_s == pytest.approx(6, abs=0.04)
        counts.append(len(track.spline.times_s))
    assert counts[1] < counts[0] < 60
    assert len((own_folder() / "t2.toml").read_text().splitlines()) < 4 * counts[0] + 8


def test_the_sound_is_kept_with_the_motion_through_trimming_and_chaining(teleop, song):
    assert teleop("motion", "save", "whole", "wave", "--sound", song, "--sound-start", 0.1)[0] == 0
    song.unlink()
    np.testing.assert_allclose(clicks_of("whole"), CLICKS_S - 0.1, atol=0.002)
    assert teleop("motion", "trim", "part", "whole", "--start", 1, "--end", 3)[0] == 0
    np.testing.assert_allclose(clicks_of("part"), [0.1, 1.4], atol=0.002)
    assert teleop("motion", "chain", "tight", "part", "point", "part", "--keep-time")[0] == 0
    second_s = 2 + open_motion("point", HUNO).duration_s
    np.testing.assert_allclose(clicks_of("tight"), [0.1, 1.4, second_s + 0.1, second_s + 1.4], atol=0.002)
    tight = open_motion("tight", HUNO)
    assert tight.duration_s == pytest.approx(second_s + 2, abs=0.001)
    part = open_motion("part", HUNO).spline
    np.testing.assert_allclose(tight.spline.at(second_s + 1.4), part.at(1.4), atol=math.radians(1.1))
    assert teleop("motion", "chain", "loose", "part", "part")[0] == 0
    loose = open_motion("loose", HUNO)
    assert loose.duration_s > 4.09
    np.testing.assert_allclose(clicks_of("loose")[-1], loose.duration_s - 0.6, atol=0.002)
    assert teleop("motion", "save", "quiet", "part", "--no-sound")[0] == 0
    assert not open_motion("quiet", HUNO).soundtrack


def test_music_alone_starts_a_routine_of_its_length(teleop, song):
    assert "3.0 s, as 2 key poses and its sound" in teleop("motion", "save", "blank", song, "--start", 1)[1]
    np.testing.assert_allclose(clicks_of("blank"), CLICKS_S[1:] - 1, atol=0.002)


class Soles:
    def __init__(self):
        self._pose = Kinematics(HUNO)
        self.rows = []

    def observe(self, tick):
        self._pose.place(tick.twin.qpos)
        if tick.playhead and tick.playhead.running:
            walking = bool(tick.report.walk and tick.report.walk.stepping)
            self.rows.append((tick.time_s, tick.playhead.time_s, self._pose.sole_corners_m()[0, :, 2].min(), walking))


def played(track, config):
    soles = Soles()
    score = run_on_kit(motion_scenario(HUNO, config, [track]), Kit(), observers=[soles]).score
    assert score.fell_at_s is None
    return *np.transpose(soles.rows), score


def test_a_quick_kick_to_music_comes_on_time_with_no_waiting(kick):
    clock_s, motion_s, heights_m, _, _ = played(open_motion(str(kick), HUNO), Config())
    assert np.ptp(clock_s - motion_s) < 1e-6
    assert heights_m.max() > 0.01
    assert 1.7 < motion_s[heights_m.argmax()] < 2.05


def test_a_walk_to_music_is_over_within_its_time_and_the_music_runs_on(teleop, song):
    assert teleop("motion", "chain", "visit", "walk:forward=0.1,turn=20", "point", "--sound", song)[0] == 0
    track = open_motion("visit", HUNO)
    clock_s, motion_s, _, walking, score = played(track, Config(pace=0.5))
    assert np.ptp(clock_s - motion_s) < 1e-6
    assert score.walk.walked_m > 0.09
    assert motion_s[walking > 0].max() < track.duration_s - open_motion("point", HUNO).duration_s


def test_a_motion_is_checked_and_retargeted_by_name_file_or_folder(teleop, kick, tmp_path):
    (tmp_path / "robot.toml").write_text('version = 1\nlike = "rq-huno"')
    status, output, _ = teleop("check", "Point", tmp_path, "--json")
    clips = json.loads(output)["clips"]
    assert status == 0 and [clip["clip"] for clip in clips] == ["Point", str(kick)]
    assert 0 < clips[0]["arm_error_deg"] < 3 and 0 < clips[1]["leg_error_deg"] < 15
    assert teleop("retarget", kick, "-o", tmp_path / "kick.csv", "--no-ease", "--start", 1)[0] == 0
    rows = list(csv.DictReader((tmp_path / "kick.csv").open()))
    assert [row["t_s"] for row in rows[:2]] == ["0.0", "0.02"]
    assert 0.6 < float(max(rows, key=lambda row: float(row["l_knee_deg"]))["t_s"]) < 1.2
    assert teleop("retarget", kick, "-o", tmp_path / "kick.csv", "--legs", "off")[0] == 0
    assert np.ptp([float(row["l_knee_deg"]) for row in csv.DictReader((tmp_path / "kick.csv").open())]) < 2


def test_unsaved_edits_are_never_replaced_and_are_told_of_wherever_they_are_left_out(teleop, song):
    teleop("motion", "save", "dance", "point")
    file = DraftFile("dance", HUNO, Config())
    file.draft.delete(range(1, 2))
    file.keep()
    status, _, errors = teleop("motion", "save", "dance", "dance", "--sound", song, "--overwrite")
    assert status == 2 and "unsaved edits" in errors
    for command in ("motion trim part dance --end 1", "check dance --end 1", "play dance --headless --end 1"):
        status, _, errors = teleop(*command.split())
        assert status == 0 and "unsaved edits" in errors


def test_saving_tells_of_a_sound_that_ends_early_and_of_a_walk_that_leaves_the_area(teleop, song):
    status, _, errors = teleop("motion", "save", "far", "walk:forward=0.4", "--sound", song)
    assert status == 0 and "sound ends at 4.0 s" in errors and "edge of the 0.3 m area" in errors


def test_inspect_says_what_a_motion_holds(teleop, kick):
    facts = json.loads(teleop("inspect", kick, "--json")[1])
    assert (facts["robot"], facts["seconds"], facts["key_poses"], facts["sound_s"]) == ("rq-huno", 3, 6, 3.8)


def test_tables_of_motions_that_are_named_go_straight_into_the_folder(teleop, kick, tmp_path):
    assert teleop("retarget", "point", kick, "-o", tmp_path / "out", "--end", 0.5)[0] == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["kick.csv", "point.csv"]


def test_check_sees_a_motion_fall_without_balance(teleop, kick):
    kick.write_text(KICK.replace("time_s = 2.2\nrest = true", "time_s = 2.2"))
    assert teleop("check", kick, "--balance", "off")[0] == 1


def test_a_video_has_the_sound_where_the_motion_is_at_any_speed(teleop, kick, tmp_path):
    video = tmp_path / "kick.mp4"
    assert teleop("play", kick, "--headless", "--mute", "--speed", 2, "--rate", 10, "--video", video)[0] == 0
    lead_in_s = 0.5  # to approach the first pose and to settle
    np.testing.assert_allclose(onsets_in_file_s(video)[:3], lead_in_s + (CLICKS_S[:3] - 0.2) / 2, atol=0.005)
    with av.open(str(video)) as file:
        assert sum(1 for _ in file.decode(video=0)) > 20 and "kinect-teleop" in file.metadata["encoder"]


def test_a_lost_sound_is_told_and_the_motion_still_plays(teleop, kick, song):
    song.unlink()
    status, _, errors = teleop("play", kick, "--headless", "--speed", 8)
    assert status == 0 and "kick plays without its sound" in errors and "song.wav" in errors


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("motion save x wave --sound {song} --sound-start 9", "lasts 4.0 s"),
        ("motion save x wave --sound {kick}", "holds no sound"),
        ("motion save x wave --sound-start 1", "Add --sound"),
        ("motion save x wave --sound {song} --no-sound", "Leave out one"),
        ("check wavee", "Did you mean wave?"),
        ("check wave --mirror", "--mirror"),
        ("convert wave out.csv", "holds no person"),
        ("retarget {kick} -o {song} --overwrite", "being read"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(teleop, kick, song, arguments, cause):
    status, _, errors = teleop(*(word.format(song=song, kick=kick) for word in arguments.split()))
    assert status == 2 and cause in errors and "Traceback" not in errors
