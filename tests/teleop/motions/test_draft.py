import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from balance.report import FloorPose
from recordings.sound import open_sound
from robots import load_robot
from teleop.config import Config
from teleop.errors import InputError
from teleop.motions.draft import Draft
from teleop.motions.draft_file import DraftFile, has_unsaved_edits
from teleop.motions.edit import standing_to
from teleop.motions.library import open_motion, own_folder, save_track
from teleop.motions.spline import Spline
from teleop.motions.track import Track
from teleop.sources.dry_run import TOO_FAST, DryRun
from tests.sounds import onsets_s, write_clicks

HUNO = load_robot("rq-huno")
ELBOW = HUNO.joint_names.index("l_elbow")
WALK = FloorPose(0.1)


def five_keys(**more):
    keys_rad = np.tile(HUNO.stand_rad, (5, 1))
    keys_rad[:, ELBOW] = np.radians([-10, -20, -30, -40, -50])
    return Track(Spline(np.arange(5.0), keys_rad), keeps_time=True, **more)


def elbows_deg(track):
    return np.degrees(track.spline.angles_rad[:, ELBOW]).round().tolist()


def test_keys_move_together_up_to_their_neighbours_and_the_first_stays():
    draft = Draft(HUNO, five_keys())
    draft.move(range(1, 3), 5.0)
    assert draft.times_s.tolist() == pytest.approx([0, 1.98, 2.98, 3, 4])
    draft.move(range(5), -9.0)
    assert draft.times_s.tolist() == pytest.approx([0, 0.02, 1.02, 1.04, 2.04])


def test_a_walk_stays_with_its_key_and_goes_with_it():
    draft = Draft(HUNO, five_keys(walks={3: WALK}))
    assert draft.set_key(0.5, HUNO.stand_rad) == 1
    draft.delete(range(2, 4))
    assert [(draft.times_s[key], move) for key, move in draft.track.walks.items()] == [(3, WALK)]
    draft.delete(range(4))
    assert draft.times_s.tolist() == [0, 4] and not draft.track.walks
    with pytest.raises(InputError, match="first key pose"):
        draft.delete(range(2))


def test_pasted_keys_take_the_place_of_those_under_them_and_may_lengthen_the_motion():
    draft = Draft(HUNO, five_keys(walks={4: WALK}))
    copied_rad = draft.track.spline.angles_rad[:2]
    assert draft.lay_over(np.array([1.99, 2.5]), copied_rad) == range(2, 4)
    assert draft.lay_over(np.array([5.0, 6]), copied_rad) == range(6, 8)
    assert draft.times_s.tolist() == [0, 1, 1.99, 2.5, 3, 4, 5, 6] and list(draft.track.walks) == [5]
    assert elbows_deg(draft.track) == [-10, -20, -10, -20, -40, -50, -10, -20]
    draft.lay_over(np.array([0.01]), copied_rad[1:])
    assert draft.times_s[0] == 0 and elbows_deg(draft.track)[:2] == [-20, -20]


def test_one_drag_is_undone_at_once_and_a_new_change_ends_redoing():
    draft = Draft(HUNO, five_keys())
    for _ in range(3):
        draft.turn(range(1, 3), ELBOW, np.radians(-5), gesture="drag")
    assert elbows_deg(draft.track) == [-10, -35, -45, -40, -50]
    draft.undo()
    assert elbows_deg(draft.track) == [-10, -20, -30, -40, -50] and not draft.can_undo
    draft.redo()
    assert elbows_deg(draft.track)[1] == -35
    draft.undo()
    draft.delete(range(1, 2))
    assert not draft.can_redo


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9), st.integers(1, 3), st.floats(-700, 700)), max_size=8))
def test_any_edits_leave_a_playable_motion_and_all_can_be_undone(edits):
    draft = Draft(HUNO, first := five_keys())
    for kind, start, count, amount in edits:
        keys = range(len(draft.times_s))[start % len(draft.times_s) :][:count]
        if kind == 0:
            draft.move(keys, amount)
        elif kind == 1:
            draft.turn(keys, ELBOW, amount)
        elif kind == 2:
            draft.set_key(min(abs(amount), 600), HUNO.stand_rad + amount)
        elif len(draft.times_s) > 2 and keys != range(1):
            draft.delete(keys)
        keys_rad = draft.track.spline.angles_rad
        assert draft.times_s[0] == 0 and draft.times_s[-1] <= 600 and np.diff(draft.times_s).min() > 0.015
        assert (keys_rad >= HUNO.lower_rad).all() and (keys_rad <= HUNO.upper_rad).all()
    while draft.can_undo:
        draft.undo()
    assert draft.track is first


def test_edits_outlast_a_crash_and_reach_the_motion_only_when_saved(tmp_path):
    sound = open_sound(write_clicks(tmp_path / "song.wav", [0.5], 4))
    save_track("dance", HUNO, five_keys(soundtrack=sound))
    crashed = DraftFile("dance", HUNO, Config())
    crashed.draft.delete(range(1, 3))
    crashed.keep()
    assert len(elbows_deg(open_motion("dance", HUNO))) == 5 and has_unsaved_edits("dance", HUNO)

    file = DraftFile("Dance", HUNO, Config())
    assert elbows_deg(file.draft.track) == [-10, -40, -50] and "unsaved edits" in file.notice
    saved = file.save()
    assert elbows_deg(saved) == [-10, -40, -50] and not has_unsaved_edits("dance", HUNO)
    assert onsets_s(saved.soundtrack.samples()) == pytest.approx([0.5], abs=0.001)
    assert len(list(own_folder().glob("*.flac"))) == 1 and (own_folder() / "dance.toml.bak").exists()


def test_undoing_restored_edits_drops_them_and_a_replaced_motion_does_not_get_them():
    save_track("dance", HUNO, five_keys())
    for drop in ("undo", "replace"):
        file = DraftFile("dance", HUNO, Config())
        file.draft.delete(range(1, 2))
        file.keep()
        file = DraftFile("dance", HUNO, Config())
        if drop == "undo":
            file.draft.undo()
            file.keep()
        else:
            save_track("dance", HUNO, five_keys(description="new"), overwrite=True)
        file = DraftFile("dance", HUNO, Config())
        assert file.is_saved and ("earlier version" in file.notice) == (drop == "replace")


def test_a_gesture_or_a_motion_whose_sound_is_lost_is_saved_under_a_new_name(tmp_path):
    assert DraftFile("wave", HUNO, Config()).name == "wave-2"
    save_track("dance", HUNO, standing_to(HUNO, open_sound(write_clicks(tmp_path / "song.wav", [0.5], 1))))
    next(own_folder().glob("*.flac")).unlink()
    assert DraftFile("dance", HUNO, Config()).name == "dance-2"


@pytest.mark.parametrize("first_s", [0, 3])
def test_a_dry_run_marks_what_is_too_fast_or_off_balance_and_nothing_else(first_s):
    keys_rad = np.tile(HUNO.stand_rad, (7, 1))
    keys_rad[2:4, HUNO.joint_names.index("l_shoulder_pitch")] = np.radians(-150)
    keys_rad[5:, [HUNO.joint_names.index(f"{side}_hip_pitch") for side in "lr"]] = np.radians(-90)
    times_s = np.array([0, 1, 1.1, 2, 3.5, 4.5, 5.5])
    dry_run = DryRun(
        HUNO,
        Config(),
        Track(Spline(times_s, keys_rad.clip(HUNO.lower_rad, HUNO.upper_rad)), keeps_time=True),
        first_s=first_s,
    )
    while not dry_run.done:
        dry_run.advance()
    fast, *others = sorted(dry_run.hold_ups)
    assert fast.why == TOO_FAST and 1 <= fast.start_s < 1.1 and 1.3 < fast.end_s < 1.8
    assert others and all(hold_up.start_s > 3.5 and "Held back" in hold_up.why for hold_up in others)
