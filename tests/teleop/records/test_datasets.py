"""What an export makes of sessions with holes, with different views, and from a calibrated arm."""

import json

import av
import msgspec
import numpy as np
import pytest

from recordings import RecordingError
from recordings.session.ros_types import header, message
from recordings.session.schema import InputsRecord, Outcome, PropRecord, SessionHeader, picture_topic
from recordings.session.writer import SessionWriter
from robots.calibration.lerobot import Motor
from robots.calibration.procedure import with_lerobot_joints
from robots.calibration.store import blank_calibration, calibrated, save_calibration
from robots.description.load import load_robot
from teleop.errors import InputError
from teleop.records.codec import robot_record
from teleop.records.view_pictures import jpeg_of
from tests.teleop.records.scenes import teleop

pq = pytest.importorskip("pyarrow.parquet", reason="needs the lerobot extra")

ARM = load_robot("so101")
THROUGHOUT_S = np.arange(30) / 10
TWO_EPISODES = {tick: ("episode", [], "toggle") for tick in (0, 10, 15, 29)}


def written(path, views=None, *, robot=ARM, steps=None, requests=TWO_EPISODES, cube=False):
    """A session of 3 s at 10 ticks a second. `views` has the times of each one's pictures, which grow brighter."""
    views = views or {}
    head = SessionHeader(
        robot=robot_record(robot),
        settings={"rate_hz": 10},
        simulated=cube,
        views={name: "webcam 1" for name in views if name != "camera"},
        props=(PropRecord("cube", (0.01,) * 3, loose=True),) if cube else (),
    )
    kind = "sensor_msgs/msg/CompressedImage"
    with path.open("wb") as file:
        writer = SessionWriter(file, head, dict.fromkeys(map(picture_topic, views), kind))
        for tick in range(30):
            angles_rad = (np.full(6, tick / 100) if steps is None else robot.to_angles_rad(steps)).tolist()
            poses = [[0.2, 0, 0, 1, 0, 0, 0]] if cube else []
            outcome = Outcome("following", angles_rad, angles_rad, [], angles_rad, 0.0, 0.0, prop_poses=poses)
            inputs = InputsRecord(tick / 10, requests=[requests[tick]] if tick in requests else [])
            writer.add_step(tick, tick / 10, [], inputs, outcome)
        for name, times_s in views.items():
            for time_s in times_s:
                jpeg = np.frombuffer(jpeg_of(np.full((48, 64, 3), round(80 * time_s), np.uint8)), np.uint8)
                picture = message(kind, header=header(0, name), format="jpeg", data=jpeg)
                writer.add(time_s, [(picture_topic(name), picture)])
        writer.finish()
    return path


def info(folder):
    return json.loads((folder / "meta/info.json").read_text())


def views_in(folder):
    return {key.removeprefix("observation.images.") for key in info(folder)["features"] if "images" in key}


def test_each_episode_has_statistics_of_its_own_for_every_feature(tmp_path):
    teleop("export", written(tmp_path / "a.mcap", {"front": THROUGHOUT_S}, cube=True), tmp_path / "set")
    _, second = pq.read_table(tmp_path / "set/meta/episodes/chunk-000/file-000.parquet").to_pylist()
    figures = ("min", "max", "mean", "std", "count", "q01", "q10", "q50", "q90", "q99")
    expected = {f"stats/{key}/{figure}" for key in info(tmp_path / "set")["features"] for figure in figures}
    assert {column for column in second if column.startswith("stats/")} == expected
    assert second["stats/action/count"] == [15]
    assert second["stats/action/mean"][0] == pytest.approx(np.degrees(0.22))
    assert second["stats/observation.images.front/mean"] == pytest.approx(np.full((3, 1, 1), 80 * 2.2 / 255), abs=0.01)


@pytest.mark.parametrize("times_s", [np.delete(THROUGHOUT_S, range(18, 26)), THROUGHOUT_S[:20]])
def test_an_episode_in_which_a_camera_stalled_or_was_lost_is_left_out(tmp_path, times_s):
    said = teleop("export", written(tmp_path / "a.mcap", {"front": THROUGHOUT_S, "top": times_s}), tmp_path / "set")
    assert "episode 2, from 1.5 s, has no picture from top" in said
    assert info(tmp_path / "set")["total_episodes"] == 1
    assert "2 episode(s)" in teleop("export", tmp_path / "a.mcap", tmp_path / "front", "--view", "front")


def test_sessions_with_different_views_export_with_those_that_they_share(tmp_path):
    both = written(tmp_path / "both.mcap", {"front": THROUGHOUT_S, "top": THROUGHOUT_S}, cube=True)
    one = written(tmp_path / "one.mcap", {"front": THROUGHOUT_S})
    with pytest.raises(RecordingError, match=r"one\.mcap: has no pictures from top\..*: --view front\."):
        teleop("export", both, one, tmp_path / "set")
    said = teleop("export", both, one, tmp_path / "set", "--view", "front", "--size", "64x64", "--codec", "av1")
    assert "objects' poses are left out" in said
    assert views_in(tmp_path / "set") == {"front"}
    assert info(tmp_path / "set")["features"]["observation.images.front"]["shape"] == [64, 64, 3]
    with av.open(tmp_path / "set/videos/observation.images.front/chunk-000/file-000.mp4") as video:
        assert (video.streams.video[0].codec.canonical_name, video.streams.video[0].height) == ("av1", 64)
    with pytest.raises(InputError, match="even width"):
        teleop("export", one, tmp_path / "odd", "--size", "321x240")


@pytest.mark.parametrize(
    ("views", "cube", "exported", "words"),
    [
        ((), False, set(), "cannot train LeRobot's usual policies"),
        ((), True, set(), "can learn from the objects' poses"),
        (("camera",), False, {"camera"}, "only pictures are from the camera that tracks the operator"),
        (("camera", "front"), False, {"front"}, "tracks the operator is left out"),
    ],
)
def test_an_export_says_what_it_can_train(tmp_path, views, cube, exported, words):
    path = written(tmp_path / "a.mcap", dict.fromkeys(views, THROUGHOUT_S), cube=cube)
    assert words in teleop("export", path, tmp_path / "set")
    assert views_in(tmp_path / "set") == exported


def test_a_reset_within_an_episode_is_reported_and_one_between_episodes_is_not(tmp_path):
    requests = TWO_EPISODES | dict.fromkeys((12, 20), ("scatter", [], ""))
    said = teleop("export", written(tmp_path / "a.mcap", requests=requests, cube=True), tmp_path / "set")
    assert said.count("objects that jump") == 1
    assert "episode 2, from 1.5 s, has objects that jump" in said
    assert "Reset them between episodes. In the data set its episode_index is 1." in said


@pytest.mark.parametrize(("drive_mode", "percent"), [(0, 40), (1, 60)])
def test_an_arm_that_lerobot_calibrated_is_exported_as_lerobot_reads_its_servos(tmp_path, drive_mode, percent):
    motors = {name: Motor(joint + 1, 0, 0, range_min=800, range_max=3200) for joint, name in enumerate(ARM.joint_names)}
    motors["gripper"] = msgspec.structs.replace(
        motors["gripper"], drive_mode=drive_mode, range_min=2000, range_max=3500
    )
    steps = np.array([2000, 2455, 1545, 2000, 2910, 2600])
    plain = written(tmp_path / "plain.mcap", steps=steps)
    save_calibration(ARM, with_lerobot_joints(ARM, blank_calibration(ARM), motors))
    fitted = written(tmp_path / "fitted.mcap", robot=calibrated(ARM), steps=steps)

    said = teleop("export", plain, fitted, tmp_path / "set")
    assert info(tmp_path / "set")["robot_type"] == "so_follower"
    action = pq.read_table(tmp_path / "set/data/chunk-000/file-002.parquet")["action"][0].as_py()
    assert action == pytest.approx([0, 40, -40, 0, 80, percent], abs=0.01)  # 455 steps are 40 degrees
    assert "plain.mcap: the arm did not have LeRobot's calibration" in said
    assert "fitted.mcap: the arm" not in said
