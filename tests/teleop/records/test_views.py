"""Further cameras and the twin's objects, from the option to the data set."""

import json
from functools import partial
from itertools import islice
from pathlib import Path

import av
import numpy as np
import pytest

from recordings.session.reader import Session
from robots.description.load import load_robot
from teleop.cli.options.session import SessionOptions
from teleop.config import Config
from teleop.control.loop import InstantClock
from teleop.control.plant import Plant
from teleop.control.requests import MoveJoint, ScatterProps
from teleop.errors import InputError
from teleop.records.cameras import LoopedVideo, webcam_images
from teleop.records.view_pictures import ViewInbox, ViewPicture
from teleop.records.views import Drawn, Webcam, parse_views
from teleop.run import Outputs, run
from teleop.runtime.channel import Channel, ChannelReader
from teleop.runtime.feeds import LiveFeed
from teleop.scenario import Scenario
from teleop.sources.manual import Manual
from teleop.ui.render import theme
from teleop.ui.shot import EpisodeCount, ShotMaker
from teleop.ui.view_feed import ViewFeed
from teleop.ui.views.twin_camera import TwinCamera
from tests.skeleton.sensors.stand_ins.scripted import eventually
from tests.teleop.records.scenes import STOP, TOGGLE, Keys, Ticks, teleop

ARM = load_robot("so101")


def write_ramp(path, frames=10):
    """At 10 frames a second, each 20 levels brighter than the last."""
    with av.open(str(path), "w") as video:
        stream = video.add_stream("libx264", 10, {"crf": "0"})
        stream.width = 64
        stream.height = 48
        for number in range(frames):
            video.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((48, 64, 3), 20 * number, np.uint8))))
        video.mux(stream.encode(None))
    return path


def frames_of(dataset, view):
    with av.open(dataset / f"videos/observation.images.{view}/chunk-000/file-000.mp4") as video:
        return np.array([frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)], float)


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """Its path and its ticks. The objects are scattered, and the arm swings through an episode from tick 9 to 30."""
    folder = tmp_path_factory.mktemp("views")
    views = parse_views(["top=twin", f"desk={write_ramp(folder / 'ramp.mp4')}"])
    keys = Keys({3: ScatterProps(), 5: MoveJoint("shoulder_pan", 1.0), 9: TOGGLE, 30: TOGGLE, 31: STOP})
    clock = InstantClock()
    ticks = Ticks()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TELEOP_HOME", str(folder))
        failures = run(
            Scenario(ARM, Config(), [Manual(ARM)], LiveFeed(now_s=clock.now_s)),
            Plant.simulated(ARM, rate_hz=50, cube=True),
            Outputs(record=folder / "arm.mcap", views=views),
            controls=[keys],
            observers=[ticks],
            clock=clock,
        )
    assert not failures
    return folder / "arm.mcap", ticks


def test_each_frames_pictures_and_objects_are_of_the_moment_of_its_state(session, tmp_path):
    pq = pytest.importorskip("pyarrow.parquet", reason="needs the lerobot extra")
    path, ticks = session
    assert "cannot train on views of different sizes" in teleop("export", path, tmp_path)
    rows = pq.read_table(tmp_path / "data/chunk-000/file-000.parquet").to_pydict()
    commanding = [frame * 50 // 30 for frame in range(6, 19)]  # the frames from 0.2 to 0.6 s
    seen = [ticks[index - 1].twin for index in commanding]
    assert np.array(rows["observation.state"])[:, 0] == pytest.approx(
        np.degrees([twin.qpos[0] for twin in seen]), abs=1e-4
    )

    _, cube, mat = seen[0].props
    names = json.loads((tmp_path / "meta/info.json").read_text())["features"]["observation.environment_state"]["names"]
    first = dict(zip(names, rows["observation.environment_state"][0], strict=True))
    places_m = [first[name] for name in ("cube.x", "cube.y", "cube.z", "mat.x", "mat.y")]
    assert places_m == pytest.approx([*cube.centre_m, *mat.centre_m[:2]], abs=1e-5)
    assert 2 * first["cube.qw"] * first["cube.qz"] == pytest.approx(cube.axes[1, 0], abs=1e-4)  # sin θ

    assert frames_of(tmp_path, "desk").mean(axis=(1, 2, 3)) == pytest.approx(np.arange(6, 19) // 3 * 20, abs=4)
    drawn = frames_of(tmp_path, "top")
    camera = TwinCamera(ARM, "top")
    for frame in (10, 11, 12):
        near = [camera.rgb(ticks[commanding[frame] + offset].twin, 0.0) for offset in (-2, -1, 0)]
        assert np.argmin([np.square(drawn[frame] - rgb).mean() for rgb in near]) == 1


def test_a_drawn_view_shows_the_mat_and_not_the_windows_ring_under_the_tool(session, monkeypatch):
    _, ticks = session
    monkeypatch.setattr(theme, "WARNING", (0, 255, 255))  # its own colour is too like a highlight on the arm
    rgb = TwinCamera(ARM, "front").rgb(ticks[30].twin, 0.0).astype(int)
    assert not (np.abs(rgb - theme.WARNING).max(axis=2) < 80).any()
    assert (np.abs(rgb - theme.MAT).max(axis=2) < 30).sum() > 500


def test_a_session_runs_again_with_its_objects_in_the_same_places(session, tmp_path):
    path, ticks = session
    assert "1 kept" in teleop("replay", path, "--headless", "--record", tmp_path / "again.mcap")
    first, again = (
        [step.outcome.prop_poses for step in Session(each).steps()] for each in (path, tmp_path / "again.mcap")
    )
    assert again == first
    assert np.linalg.norm(np.subtract(first[-1][0], first[0][0])[:2]) > 0.005
    assert len(first) == len(ticks)


def test_the_window_is_told_how_many_episodes_are_kept(live_session):
    _, ticks = live_session
    shots = ShotMaker(counts_episodes=True)
    counts = [shots.note(tick) or shots.shot(tick).episodes for tick in ticks]
    assert [counts[index] for index in (5, 40, 70, 145)] == [EpisodeCount(kept, None) for kept in (0, 1, 1, 2)]
    assert (counts[115].kept, counts[115].under_way_s) == (1, pytest.approx(0.5))


def test_a_live_picture_keeps_its_place_between_ticks_when_the_loop_has_stalled():
    channel = Channel(4096, keep_all=True)
    inbox = ViewInbox(channel)
    for clock_s in (100.01, 100.27, 100.53, 100.55):
        channel.put(ViewPicture(clock_s, b"", live=True))
    for tick, clock_s in enumerate((100.0, 100.02, 100.52, 100.54)):
        inbox.note_tick(session_s=tick / 50, clock_s=clock_s)
    assert [time_s for time_s, _ in inbox.due()] == pytest.approx([0.01, 0.03, 0.05])
    inbox.note_tick(session_s=0.08, clock_s=100.56)
    assert [time_s for time_s, _ in inbox.due()] == pytest.approx([0.07])


def test_an_unplugged_webcam_is_released_and_opened_again():
    released = []

    class Capture:
        def __init__(self, plugged):
            self._images = list(next(plugged))

        def read(self):
            return (True, self._images.pop(0)) if self._images else (False, None)

        def release(self):
            released.append(self)

    images = webcam_images(partial(Capture, iter(["ab", "", "c"])), sleep=lambda _: None)
    assert list(islice(images, 5)) == ["a", "b", None, None, "c"]
    assert len(released) == 2


def test_a_webcam_is_filmed_in_its_own_process_and_its_silence_is_announced(session, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).with_name("stand_ins"))
    _, ticks = session
    now_s = [0.0]
    with ViewFeed(*parse_views(["front=1"]), ARM, rate_hz=50, clock=lambda: now_s[0]) as feed:
        feed.observe(ticks[0])
        pictures = ChannelReader(feed.pictures)
        eventually(pictures.take)
        assert not feed.notice
        now_s[0] = float("inf")
        assert "View front: webcam 1 gives no pictures" in feed.notice
    assert not feed.failure
    with pytest.raises(InputError, match=r"--view front: webcam 2: it gives no picture\. Plug it in"):
        ViewFeed(*parse_views(["front=2"]), ARM, rate_hz=50).__enter__()


def test_a_video_starts_again_at_its_end_and_another_file_is_refused(tmp_path):
    video = LoopedVideo(write_ramp(tmp_path / "ramp.mp4", frames=3))
    assert [video.rgb_at(time_s).mean() for time_s in (0.0, 0.29, 0.3, 0.75)] == pytest.approx([0, 40, 0, 20], abs=3)
    (tmp_path / "words.mp4").write_text("not a film")
    with pytest.raises(InputError, match="not a video"):
        LoopedVideo(tmp_path / "words.mp4")


def test_the_twin_is_seen_from_the_viewpoint_that_is_named_or_that_the_view_is_named_for():
    views = parse_views(["top=twin", "desk=twin", "front=twin:side", "wrist=2"])
    assert [view.camera for view in views] == [Drawn("top"), Drawn("front"), Drawn("side"), Webcam(2)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"view": ["front"]}, "write NAME=CAMERA"),
        ({"view": ["../up=1"]}, "a name is a letter"),
        ({"view": ["camera=1"]}, "tracks the operator"),
        ({"view": ["a=1", "A=2"]}, "already a view named a"),
        ({"view": ["a=1", "b=1"]}, "webcam 1 is already the view a"),
        ({"view": ["a=twin:under"]}, "Choose from front, side, top"),
        ({"view": ["a=lost.mp4"]}, "there is no file lost.mp4"),
        ({"view": ["a=twin"], "port": "COM3"}, "no twin to draw"),
        ({"view": ["a=twin"], "record": None}, "Add --record"),
    ],
)
def test_a_bad_view_is_refused_before_anything_starts(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        SessionOptions(**{"record": tmp_path / "out.mcap"} | options).outputs("", ARM)


def test_a_video_that_is_a_view_is_not_filmed_over(tmp_path):
    path = write_ramp(tmp_path / "ramp.mp4")
    with pytest.raises(InputError, match="being read"):
        SessionOptions(record=tmp_path / "out.mcap", video=path, overwrite=True, view=[f"a={path}"]).outputs("", ARM)
