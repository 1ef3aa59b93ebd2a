import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from mcap.writer import Writer
from rosbags.highlevel import AnyReader
from scipy.spatial.transform import Rotation

from recordings import RecordingError, open_clip
from recordings.session.reader import Session
from robots.errors import BusError
from robots.kinematics.forward import Kinematics
from teleop.cli.commands.plot import plot
from teleop.control.tick import Stage
from teleop.demo.clip import scripted_clip
from teleop.errors import InputError
from teleop.evaluation.history import History
from teleop.evaluation.plots import draw
from tests.skeleton.sensors.stand_ins.scripted import eventually
from tests.teleop.records.scenes import HUNO, STOP, TOGGLE, recorded_positions, run_live, teleop

SAMPLE = Path(__file__).with_name("session_v1.mcap")


def test_rosbags_reads_every_message_with_only_the_files_own_definitions(live_session):
    path, ticks = live_session
    by_topic = {}
    with AnyReader([path]) as reader:
        for connection, _, data in reader.messages():
            by_topic.setdefault(connection.topic, []).append(reader.deserialize(data, connection.msgtype))
        assert set(by_topic) == set(reader.topics)
    assert by_topic["/joint_states"][0].name == list(HUNO.joint_names)
    assert [m.position.tolist() for m in by_topic["/teleop/command"]] == [t.command_rad.tolist() for t in ticks]
    assert by_topic["/teleop/skeleton"][0].poses[2].position.z == 1.62


def test_the_transforms_put_a_hand_where_the_twin_has_it(live_session):
    path, ticks = live_session
    with AnyReader([path]) as reader:
        connection, _, data = list(reader.messages([c for c in reader.connections if c.topic == "/tf"]))[15]
        transforms = {t.child_frame_id: t for t in reader.deserialize(data, connection.msgtype).transforms}
    point_m, frame = np.zeros(3), "l_hand"
    while frame != "odom":
        turn, move = transforms[frame].transform.rotation, transforms[frame].transform.translation
        point_m = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).apply(point_m) + np.array(
            [move.x, move.y, move.z]
        )
        frame = transforms[frame].header.frame_id
    pose = Kinematics(HUNO)
    pose.place(ticks[30].twin.qpos)
    assert point_m == pytest.approx(pose.position_m("l_hand"), abs=1e-5)


def test_a_session_is_a_clip_that_can_start_anywhere(live_session):
    path, ticks = live_session
    clip, sensed = open_clip(path), [frame for tick in ticks for frame in tick.inputs.frames]
    frames = list(clip.frames())
    assert (clip.frame_count, clip.people, clip.all_problems()) == (len(sensed), (3,), ())
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(len(sensed)) / 30)
    assert (frames[-1].bodies[0].positions_m == sensed[-1].bodies[0].positions_m).all()
    for number in (1, 15, 16, 47, len(frames) - 1):
        assert next(clip.frames(frames[number].time_s)).time_s == frames[number].time_s
    assert list(clip.frames(clip.duration_s + 1)) == []


def test_a_sample_of_version_1_still_opens():
    clip = open_clip(SAMPLE)
    assert next(clip.frames()).bodies[0].positions_m[2].tolist() == [-2.5, 0, 1.62]
    assert clip.session.header.robot.name == "rq-huno"
    assert len(History.of_session(clip.session)) == 31


def test_damage_in_the_middle_costs_only_its_half_second(live_session, tmp_path):
    data = bytearray(live_session[0].read_bytes())
    start = Session(live_session[0])._chunks[3]
    data[start + 200 : start + 300] = bytes(100)
    (tmp_path / "bad.mcap").write_bytes(data)
    clip = open_clip(tmp_path / "bad.mcap")
    assert 14 <= clip.frame_count - len(list(clip.frames())) <= 16
    assert "damaged" in clip.all_problems()[0]


@pytest.mark.parametrize("metadata, cause", [({}, "not a teleop session"), ({"version": "4"}, "Update kinect-teleop")])
def test_another_programs_or_a_later_file_is_refused(tmp_path, metadata, cause):
    writer = Writer(str(tmp_path / "other.mcap"))
    writer.start()
    writer.add_metadata("teleop.session" if metadata else "other", metadata)
    writer.finish()
    with pytest.raises(RecordingError, match=cause):
        open_clip(tmp_path / "other.mcap")


def test_an_existing_file_is_refused_before_the_port_is_opened_and_kept_if_that_fails(tmp_path):
    path = tmp_path / "mine.mcap"
    path.write_text("precious")
    words = ("replay", "demo", "--headless", "--port", tmp_path / "no-port", "--record", path)
    with pytest.raises(InputError, match="--overwrite"):
        teleop(*words)
    with pytest.raises(BusError, match="no-port"):
        teleop(*words, "--overwrite")
    assert path.read_text() == "precious"


def test_a_killed_recorder_loses_under_a_second_and_the_robot_goes_on(tmp_path):
    path, others = tmp_path / "killed.mcap", set(psutil.Process().children())

    def written():
        try:
            return Session(path).last.time_s >= 1.5
        except (RecordingError, FileNotFoundError):
            return False

    class Killer:
        def observe(self, tick):
            if tick.index == 99:
                eventually(written)
                (recorder,) = [p for p in set(psutil.Process().children()) - others if "spawn_main" in str(p.cmdline())]
                recorder.kill()
                eventually(lambda: not recorder.is_running() or recorder.status() == psutil.STATUS_ZOMBIE)

    ticks = run_live({120: STOP}, record=path, observers=[Killer()])
    assert ticks[119].stage is Stage.FOLLOWING and "recording stopped" in ticks[119].notices[-1]
    kept = recorded_positions(path)
    assert len(kept) > 75 and kept == ticks.positions()[: len(kept)]
    assert "cut off" in open_clip(path).problems[0]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_announced_and_the_robot_goes_on():
    class Pace:
        def observe(self, tick):
            time.sleep(0.005)

    ticks = run_live({80: STOP}, record=Path("/dev/full"), overwrite=True, observers=[Pace()])
    assert ticks[79].stage is Stage.FOLLOWING
    assert "No space left" in ticks.failures[0]


def test_the_episode_keys_say_what_they_did(live_session):
    ticks = live_session[1]
    said = [ticks[index].notices[-1].split(":")[0] for index in (10, 35, 60, 140)]
    assert said == ["Episode 1 is under way", "Episode 1 kept", "Episode 2 discarded.", "Episode 2 kept"]
    assert "Episodes need --record." in run_live({1: TOGGLE, 2: STOP})[1].notices


@pytest.mark.parametrize("name", ["part.mcap", "PART.CSV"])
def test_convert_keeps_the_part_that_was_asked_for(tmp_path, name):
    teleop("convert", "demo", tmp_path / name, "--start", 1, "--end", 2, "--person", 0)
    frames = list(open_clip(tmp_path / name).frames())
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(31) / 30)
    assert frames[0].bodies[0].positions_m == pytest.approx(next(scripted_clip().frames(1)).bodies[0].positions_m)
    with pytest.raises(InputError, match="--overwrite"):
        teleop("convert", "demo", tmp_path / name)


@pytest.mark.parametrize(
    "words, cause",
    [
        (("x.txt",), "must end in"),
        (("x.csv", "--start", 3, "--end", 2), "not after"),
        (("x.csv", "--start", 9999), "nobody is in view"),
        (("x.mcap", "--person", 7), "person 7 is not"),
    ],
)
def test_convert_refuses_what_would_be_empty_and_writes_nothing(tmp_path, words, cause):
    with pytest.raises((InputError, RecordingError), match=cause):
        teleop("convert", "demo", tmp_path / words[0], *words[1:])
    assert not list(tmp_path.iterdir())


def test_a_plot_shows_the_sessions_commands_and_only_the_panels_that_have_data(live_session):
    path, ticks = live_session
    figure = draw(History.of_session(Session(path)), r"$\bad{ title")
    axes = {a.get_title("left") or a.get_title(): a for a in figure.axes}
    lines = {line.get_label(): line.get_ydata() for line in axes["l_elbow (°)"].lines}
    assert lines["command"] == pytest.approx([np.degrees(tick.command_rad[12]) for tick in ticks], abs=1e-3)
    assert lines["measured"] == pytest.approx([np.degrees(t.twin.qpos[HUNO.qpos_ids[12]]) for t in ticks], abs=1e-3)
    assert "Support" in axes and "Servo temperature (°C)" not in axes  # a wCK servo cannot tell


def test_a_fall_is_marked(live_session):
    history = History(HUNO)
    for tick in live_session[1]:
        history.add(tick, replace(tick.twin, fallen=tick.index >= 100))
    assert "fell at 2.0 s" in [text.get_text() for text in draw(history, "").legends[0].texts]


def test_plot_writes_a_png_whatever_the_sessions_name(tmp_path):
    odd = tmp_path / "$a_^{ b$.mcap"
    odd.write_bytes(SAMPLE.read_bytes())
    teleop("plot", odd, "-o", tmp_path / "out.png")
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


def test_plot_says_that_a_session_is_cut_off(live_session, tmp_path, capsys):
    whole = live_session[0].read_bytes()
    (tmp_path / "cut.mcap").write_bytes(whole[: len(whole) // 2])
    plot(tmp_path / "cut.mcap", tmp_path / "out.svg")
    assert "cut off" in capsys.readouterr().err
