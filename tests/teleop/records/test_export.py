import json

import av
import numpy as np
import pytest
from typer.testing import CliRunner

from recordings import RecordingError
from robots.description.load import load_robot
from skeleton.sensors.picture import CAPACITY_BYTES, Picture
from teleop.cli.app import build_app
from teleop.control.requests import MarkEpisode
from teleop.runtime.channel import Channel
from teleop.runtime.picture import PictureHandle
from tests.teleop.records.scenes import HUNO, STOP, run_live, teleop

pq = pytest.importorskip("pyarrow.parquet", reason="needs the lerobot extra")


def test_marked_episodes_are_exported_and_a_discarded_one_is_not(live_session, tmp_path):
    path, ticks = live_session
    teleop("export", path, path, "--to", "lerobot", tmp_path, "--task", "Wave")
    episodes = pq.read_table(tmp_path / "meta/episodes/chunk-000/file-000.parquet").to_pydict()
    assert episodes["length"] == [26, 51, 26, 51]
    assert episodes["dataset_to_index"] == [26, 77, 103, 154]
    rows = pq.read_table(tmp_path / "data/chunk-000/file-001.parquet").to_pydict()
    assert rows["action"] == pytest.approx(np.degrees([tick.command_rad for tick in ticks[90:141]]), abs=1e-4)
    seen_before = [tick.twin.qpos[HUNO.qpos_ids] for tick in ticks[89:140]]
    assert rows["observation.state"] == pytest.approx(np.degrees(seen_before), abs=1e-4)
    assert rows["timestamp"] == pytest.approx(np.arange(51) / 50)
    assert pq.read_table(tmp_path / "meta/tasks.parquet")["task"].to_pylist() == ["Wave"]
    with pytest.raises(RecordingError, match="not an empty folder"):
        teleop("export", path, tmp_path)


def test_a_slip_of_the_episode_key_is_warned_of_by_its_index_and_inspect_lists_the_episodes(tmp_path):
    toggle = MarkEpisode("toggle")
    run_live({5: toggle, 35: toggle, 40: toggle, 42: toggle, 45: toggle, 50: STOP}, record=tmp_path / "a.mcap")
    listed = json.loads(CliRunner().invoke(build_app(), ["inspect", str(tmp_path / "a.mcap"), "--json"]).stdout)
    assert listed["episodes_s"][:2] == [[0.1, 0.7], [0.8, 0.84]]
    said = CliRunner().invoke(build_app(), ["export", str(tmp_path / "a.mcap"), str(tmp_path / "set")]).stderr
    assert "pressed twice. In the data set its episode_index is 1." in said
    assert "session's end. In the data set its episode_index is 2." in said
    assert "episode_index is 0" not in said and "--task" in said


@pytest.mark.parametrize("sessions", [1, 2])
def test_a_forgotten_folder_is_asked_for(live_session, sessions):
    result = CliRunner().invoke(build_app(), ["export", *[str(live_session[0])] * sessions], env={"COLUMNS": "500"})
    assert result.exit_code == 2 and "name a new folder" in result.stderr


def test_an_unmarked_session_is_one_episode_with_its_video_and_a_gripper_in_percent(live_session, tmp_path):
    pictures, arm = Channel(CAPACITY_BYTES, keep_all=False), load_robot("so101")

    class Camera:
        def observe(self, tick):
            pictures.put(Picture(np.full((49, 64, 3), (200, 100, 0), np.uint8), {}))

    try:
        ticks = run_live(
            {30: STOP}, robot=arm, record=tmp_path / "arm.mcap", picture=PictureHandle(pictures), observers=[Camera()]
        )
    finally:
        pictures.close()
    teleop("export", tmp_path / "arm.mcap", tmp_path / "set")
    info, stats = (json.loads((tmp_path / f"set/meta/{name}.json").read_text()) for name in ("info", "stats"))
    assert (info["total_episodes"], info["fps"]) == (1, 30)
    assert info["total_frames"] == pytest.approx(len(ticks) * 30 / 50, abs=1)
    with av.open(tmp_path / "set/videos/observation.images.camera/chunk-000/file-000.mp4") as video:
        frames = list(video.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(info["total_frames"]) / 30, abs=1e-4)
    assert frames[0].to_ndarray(format="rgb24")[24, 32] == pytest.approx((200, 100, 0), abs=6)
    assert np.ravel(stats["observation.images.camera"]["mean"]) * 255 == pytest.approx((200, 100, 0), abs=3)
    share = (ticks[0].command_rad[5] - arm.lower_rad[5]) / (arm.upper_rad[5] - arm.lower_rad[5])
    first = pq.read_table(tmp_path / "set/data/chunk-000/file-000.parquet")["action"][0].as_py()
    assert first[5] == pytest.approx(100 * share, abs=1e-3)
    with pytest.raises(RecordingError, match="each robot apart"):
        teleop("export", tmp_path / "arm.mcap", live_session[0], tmp_path / "mixed")
