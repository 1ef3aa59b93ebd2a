from pathlib import Path

import numpy as np
import pytest

from teleop.errors import InputError
from teleop.motions.edit import chained, trimmed
from teleop.motions.library import motion_names, open_motion, own_folder, save_motion
from tests.shared_data import shared
from tests.teleop.motions.rig import gestures, robot_named

SAMPLE = Path(__file__).with_name("motion_v1.toml")
HUNO = robot_named("rq-huno")
ELBOW, PITCH = HUNO.joint_names.index("l_elbow"), HUNO.joint_names.index("l_shoulder_pitch")


def test_a_version_1_file_poses_sways_and_rests():
    spline = open_motion(str(SAMPLE), HUNO).spline
    elbow_deg = np.degrees(spline.at(np.array([1, 1.5, 2, 2.5, 3, 4]))[:, ELBOW])
    np.testing.assert_allclose(elbow_deg, [-45, -25, -65, -25, -45, -90], atol=0.1)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version = 1", "version = 4", "version"),
        ("l_elbow = -45", "elbow = -45", "no joint 'elbow'"),
        ("l_elbow = -45", "l_elbow = nan", "angles_deg"),
        ("time_s = 3", "time_s = 0.5", "pose 2 is not later"),
        ("sway_hz", "sway_rate", "sway_rate"),
        ("rest = true", "sway_deg = { l_elbow = 5 }", "last pose sways"),
        ('"rq-huno"', '"marvin"', "marvin"),
    ],
)
def test_a_faulty_file_is_refused_by_name_and_cause(tmp_path, old, new, cause):
    (path := tmp_path / "mine.toml").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"mine.toml.*{cause}"):
        open_motion(str(path), HUNO)


def test_a_saved_series_comes_back_within_a_degree_and_is_not_overwritten():
    times_s = np.linspace(0, 4, 200)
    angles_rad = np.tile(HUNO.stand_rad, (200, 1))
    angles_rad[:, PITCH] = np.cos(np.pi * times_s / 2) - 1
    save_motion("My-Swing", HUNO, times_s + 100, angles_rad)
    assert np.degrees(np.abs(open_motion("my-swing", HUNO).spline.at(times_s) - angles_rad)).max() < 1.1
    for taken in ("my-swing", "wave"):
        with pytest.raises(InputError, match="already"):
            save_motion(taken, HUNO, [0], [HUNO.stand_rad])
    save_motion("my-swing", HUNO, [0], [HUNO.stand_rad], overwrite=True)
    assert open_motion("my-swing", HUNO).duration_s == 1


@pytest.mark.parametrize("name", ["../up", "a/b", "a\\b", "", "NUL", "com1", "a.b", "-x", "x" * 61])
def test_a_name_that_is_no_safe_file_name_is_refused(name):
    with pytest.raises(InputError, match="cannot name a file"):
        save_motion(name, HUNO, [0], [HUNO.stand_rad])


def test_one_broken_file_does_not_hide_the_others():
    own_folder().mkdir()
    (own_folder() / "broken.toml").write_bytes(b"\xff\x00")
    (own_folder() / "Mine.TOML").write_bytes(b"\xef\xbb\xbf" + SAMPLE.read_bytes())
    names = motion_names(HUNO)
    assert {"mine", "wave"} <= set(names) and "broken" not in names


def test_trimming_keeps_the_part_and_chaining_keeps_both():
    track = open_motion(str(SAMPLE), HUNO)
    part = trimmed(track, 1.5, 2.0)
    assert part.duration_s == pytest.approx(0.5)
    np.testing.assert_allclose(np.degrees(part.spline.angles_rad[[0, -1], ELBOW]), [-25, -65], atol=0.1)
    twice = chained(HUNO, [track, track]).spline
    np.testing.assert_allclose(twice.at(twice.times_s[-1] - 2), track.spline.at(2.0), atol=1e-9)
    assert 8 <= twice.times_s[-1] < 8.5
    with pytest.raises(InputError, match="Nothing is left"):
        trimmed(track, 5, 6)


def test_the_greeting_is_the_papers_pose():
    robot = robot_named("companion")
    pose_deg = np.degrees(gestures("companion")["greet"].spline.angles_rad[0, robot.hands[1].joints])
    np.testing.assert_allclose(pose_deg, [45, -30, -114, -90, 90])


def test_the_companion_has_every_gesture_and_the_huno_those_that_its_arms_can_make():
    assert len(gestures("companion")) >= 15
    assert not any(track.note for track in gestures("companion").values())
    too_hard = {"apology", "clap", "hug", "think"}  # its forearms cannot turn inward
    assert gestures("companion").keys() - gestures("rq-huno").keys() == too_hard


@pytest.mark.parametrize(("name", "shown_deg"), [("wave", 48), ("goodbye", 48), ("excitement", 20)])
def test_a_sway_carried_to_the_huno_is_wide_and_does_not_swing_the_arm_round(name, shown_deg):
    spline = gestures("rq-huno")[name].spline
    swept_deg = np.degrees(np.ptp(spline.at(spline.times_s[:-1]), axis=0)).max()
    assert 0.8 * shown_deg < swept_deg < 70


@pytest.mark.parametrize("name", ["Hi", "SitDown", "PunchLeft", "KickLeftFrontTurn", "WalkForward", "turnl"])
def test_a_creator_huno_file_plays_on_the_arms_only(name):
    track = open_motion(str(shared(f"hardware/rbm/{name}.rbm")), HUNO)
    assert "Creator HUNO" in track.note
    assert (track.spline.angles_rad[:, HUNO.leg_joints] == HUNO.stand_rad[HUNO.leg_joints]).all()


def rbm(start, end):
    servos = "".join(f"{servo}:20:30:0:0:{int(zero)}:" for servo, zero in enumerate(HUNO.zero_steps))
    moves = "".join(f"0:{servo}:{a:03}:{b:03}:2:0:" for servo, (a, b) in enumerate(zip(start, end, strict=True)))
    return f"1:1:0:a:b:3:Bob:0:1:1:2:16:4:{servos}000:01:S:40:1500:{moves}\r\n"


def test_an_rbm_file_moves_the_legs_only_if_it_starts_from_the_stand(tmp_path):
    stand = [123, 192, 124, 110, 126, 123, 60, 126, 145, 126, 49, 47, 40, 199, 204, 211]
    bent = [*stand[:2], 150, *stand[3:10], 120, *stand[11:]]
    (path := tmp_path / "bob.rbm").write_text(rbm(stand, bent))
    track = open_motion(str(path), HUNO)
    assert (track.note, track.duration_s) == ("", 1.5)
    np.testing.assert_allclose(HUNO.to_steps(track.spline.angles_rad[-1]), bent)
    path.write_text(rbm(bent, stand))
    assert "Arms only" in open_motion(str(path), HUNO).note
    for damaged in ("", rbm(stand, bent)[:-20], rbm(stand, [255] * 16), "hello:" * 300):
        path.write_text(damaged)
        with pytest.raises(InputError, match="not a whole RoboBuilder motion"):
            open_motion(str(path), HUNO)
