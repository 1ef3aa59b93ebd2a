"""Tables as people write them, and layouts as they describe them."""

import random

import numpy as np
import pytest

from recordings import RecordingError, open_clip
from recordings.csv_export import write_csv
from skeleton import Joint
from skeleton.body import GUESSED, MISSING, SEEN
from tests.recordings.samples import KINECT2, assert_is_the_person, kinect_points, long_rows, table, wide_rows

WIDE, LONG = wide_rows(), long_rows()
SPELLINGS = {
    "plain": table(WIDE),
    "windows": "\ufeff" + table(WIDE, end="\r\n"),
    "old mac": table(WIDE, end="\r"),
    "tabs": table(WIDE, "\t"),
    "spaces": table(WIDE, "  "),
    "decimal commas": table(WIDE, ";").replace(".", ","),
    "decimal commas and spaces": table(WIDE, " ").replace(".", ","),
    "quoted decimal commas": table([[f'"{cell}"'.replace(".", ",") for cell in row] for row in WIDE]),
    "title and empty rows": "Take 3, 4 May 2024\n\n" + table(WIDE[:3]) + ",,,\n\n" + table(WIDE[3:]),
    "columns reversed": table([row[::-1] for row in WIDE]),
    "upper case": table(WIDE).upper(),
    "lower case, no gaps": table(wide_rows(name="{joint}{axis}")).lower(),
    "axis first": table(wide_rows(name="{axis}_{joint}")),
    "sdk names": table(wide_rows(name="JointType_{joint}.Position.{axis}")),
    "numbered": table(wide_rows(name="{axis}{n}")),
    "millimetres": table(wide_rows(points=kinect_points() * 1000, name="{joint} {axis} (mm)")),
    "left-handed": table(wide_rows(points=kinect_points() * (-1, 1, 1))),
    "y down": table(wide_rows(points=kinect_points() * (-1, -1, 1))),
    "z up": table(wide_rows(points=kinect_points()[:, [2, 0, 1]] * (-1, -1, 1))),
    "a total row": table([*WIDE, ["Total", *WIDE[1][1:]]]),
    "two header rows": table(
        [["", *(cell for name in KINECT2 for cell in ("", name, ""))], ["t", *"XYZ" * 25], *WIDE[1:]]
    ),
    "three numbers a cell": table(
        [["t", *KINECT2], *([row[0], *(f'"({x}, {y}, {z})"' for x, y, z in kinect_points())] for row in WIDE[1:])]
    ),
    "no header": table(WIDE[1:]),
    "newest first": table([WIDE[0], *WIDE[:0:-1]]),
    "milliseconds": table(wide_rows(range(1700000000000, 1700000000201, 40))),
    "ticks": table(wide_rows(range(0, 2000001, 400000))),
    "time of day": table(wide_rows([f"14:03:59.{ms:03}" for ms in range(0, 201, 40)])),
    "dates": table(wide_rows([f"2024-05-04T14:03:59.{ms:03}Z" for ms in range(0, 201, 40)])),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_reads_the_same_however_it_is_written(saved, spelling):
    clip = open_clip(saved(SPELLINGS[spelling]))
    frames = list(clip.frames())
    assert [frame.time_s for frame in frames] == pytest.approx([0, 0.04, 0.08, 0.12, 0.16, 0.2], abs=1e-5)
    assert_is_the_person(frames[-1].bodies[0])
    assert clip.problems == ()


JOINT_ROWS = {
    "plain": LONG,
    "no frame column": [row[2:] for row in LONG],
    "columns reversed": [row[::-1] for row in LONG],
    "sorted by joint": [LONG[0], *sorted(LONG[1:], key=lambda row: row[2])],
    "shuffled": [LONG[0], *random.Random(0).sample(LONG[1:], len(LONG) - 1)],
    "numbered": [LONG[0], *([*row[:2], str(KINECT2.index(row[2])), *row[3:]] for row in LONG[1:])],
    "each row stamped": [["ms", *LONG[0][2:]], *([str(n * 4 / 3), *row[2:]] for n, row in enumerate(LONG[1:]))],
}


@pytest.mark.parametrize("spelling", JOINT_ROWS)
def test_a_row_for_each_joint_reads_in_any_order(saved, spelling):
    clip = open_clip(saved(table(JOINT_ROWS[spelling])))
    assert (clip.frame_count, clip.duration_s, clip.problems) == (4, pytest.approx(0.1), ())
    for frame in clip.frames():
        assert_is_the_person(frame.bodies[0])


@pytest.mark.parametrize(
    "rows",
    [
        long_rows(people=(72057594037928243, 5)),
        [["Tracking ID", *WIDE[0]], *([who, *row] for row in WIDE[1:5] for who in ("72057594037928243", "5"))],
    ],
)
def test_people_in_one_frame_keep_their_ids(saved, rows):
    clip = open_clip(saved(table(rows)))
    assert clip.people == (72057594037928243, 5)
    assert [tuple(body.person_id for body in frame.bodies) for frame in clip.frames()] == [clip.people] * 4


def test_tracking_states_become_confidence(saved):
    states = {"ElbowLeft": "Inferred", "HandLeft": "NotTracked"}
    body = next(open_clip(saved(table([[*row[:6], states.get(row[2], row[6])] for row in LONG]))).frames()).bodies[0]
    assert body.confidence[[Joint.HEAD, Joint.LEFT_ELBOW, Joint.LEFT_HAND]].tolist() == [SEEN, GUESSED, MISSING]


def test_hands_stand_in_for_wrists_and_hips_give_the_pelvis(saved):
    rows = [row for row in LONG if not row[2].startswith(("Wrist", "Spine"))]
    body = next(open_clip(saved(table(rows))).frames()).bodies[0]
    assert body.positions_m[Joint.RIGHT_WRIST] == pytest.approx((-2.45, -0.38, 0.97))
    assert body.positions_m[Joint.PELVIS] == pytest.approx((-2.5, 0, -0.03))
    assert body.confidence[Joint.RIGHT_HAND] == MISSING


def test_an_upper_body_is_enough(saved):
    rows = [row for row in LONG if not row[2].startswith(("Hip", "Knee", "Ankle", "Foot", "SpineBase"))]
    body = next(open_clip(saved(table(rows))).frames()).bodies[0]
    assert body.positions_m[Joint.RIGHT_WRIST] == pytest.approx((-2.45, -0.38, 0.89))
    assert body.confidence[Joint.PELVIS] == MISSING


def test_a_pelvis_at_the_origin_is_not_taken_for_untracked(saved):
    body = next(open_clip(saved(table(wide_rows(points=kinect_points() - (0, 0, 2.5))))).frames()).bodies[0]
    assert_is_the_person(body, anywhere=True)
    assert body.confidence[Joint.PELVIS] == SEEN


LAYOUT = """version = 1
[[layout]]
name = "our-lab"
joints = "kinect2"
before = ["-", "time_ms"]
values = ["z", "x", "y"]
"""
LAB = table([["9", str(ms), *map(str, kinect_points()[:, [2, 0, 1]].ravel())] for ms in (0, 50, 100)])


def test_a_users_layout_reads_a_table_that_is_otherwise_refused(saved):
    with pytest.raises(RecordingError, match="77 values a row"):
        open_clip(saved(LAB))
    clip = open_clip(saved(LAB), format=str(saved(LAYOUT, "lab.toml")))
    assert (clip.format, clip.duration_s) == ("our-lab", 0.1)
    assert_is_the_person(next(clip.frames()).bodies[0])


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("version = 1", "version = 2", "version"),
        ('"z", ', "", "x, y and z"),
        ("before", "befor", "befor"),
        ("=", "", "line 1"),
    ],
)
def test_a_wrong_layout_file_is_named_with_its_fault(saved, right, wrong, cause):
    with pytest.raises(RecordingError, match=rf"lab\.toml.*{cause}"):
        open_clip(saved(LAB), format=str(saved(LAYOUT.replace(right, wrong), "lab.toml")))


@pytest.mark.parametrize("seed", range(5))
def test_numbers_that_make_no_body_are_refused(saved, seed):
    rng = np.random.default_rng(seed)
    for rows in (rng.normal(size=(30, 75)), [rng.permutation(kinect_points()).ravel()] * 30):
        with pytest.raises(RecordingError, match="no human body"):
            open_clip(saved(table([map(str, row) for row in rows])))


@pytest.mark.parametrize("last_field", [lambda frame: f"{frame:02}", lambda frame: frame * 40], ids=["frames", "ms"])
def test_what_follows_a_third_colon_is_not_taken_for_decimals(saved, last_field):
    clip = open_clip(saved(table(wide_rows([f"14:03:{n // 25:02}:{last_field(n % 25)}" for n in range(100)]))))
    times_s = np.array([frame.time_s for frame in clip.frames()])
    assert len(times_s) > 90
    assert times_s * 25 == pytest.approx(np.round(times_s * 25), abs=1e-3)


def test_a_clock_that_a_spreadsheet_cut_to_minutes_is_not_guessed_at(saved):
    path = saved(table(wide_rows(["5/4/2024 14:03"] * 40 + ["5/4/2024 14:04"] * 40)))
    with pytest.raises(RecordingError, match=r"too coarse.*--fps"):
        open_clip(path)
    assert open_clip(path, fps=20).duration_s == pytest.approx(79 / 20)


def test_a_converted_recording_is_faulted_only_for_joints_that_come_and_go(saved, tmp_path):
    source = open_clip(saved(table(wide_rows())))
    frames = list(source.frames())
    for frame in frames:
        frame.bodies[0].confidence[Joint.LEFT_THUMB] = 0
    write_csv(frames, tmp_path / "thumbless.csv")
    assert open_clip(tmp_path / "thumbless.csv").problems == source.problems == ()

    frames[2].bodies[0].confidence[Joint.LEFT_KNEE] = 0
    write_csv(frames, tmp_path / "gap.csv")
    assert open_clip(tmp_path / "gap.csv").problems == ("Some joints are not tracked in 1 of 6 frames.",)
