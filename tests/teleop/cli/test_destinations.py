"""Every command that writes, against every way of losing a file."""

import errno
import json
import os
import re
import shutil
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from typer.testing import CliRunner

from recordings.session.reader import Session
from robots.buses.registry import dialect_of
from robots.description.load import MODELS, load_robot
from robots.user_files import home
from teleop.cli.app import build_app
from teleop.cli.failures import explained
from teleop.control.loop import InstantClock
from teleop.errors import InputError, OutputError
from teleop.motions.library import motion_paths, open_motion
from teleop.records import output_kinds as kinds
from teleop.records.destinations import Destinations
from teleop.records.recorder import _session_file
from teleop.teach.taught import save_taught
from teleop.teach.trials import Series
from teleop.ui.panel.motions_card import MotionsCard
from tests.recordings.samples import table, wide_rows
from tests.released.listing import HERE
from tests.teleop.cli.workbench import Workbench
from tests.teleop.records.scenes import STOP, run_live

CLIP = table(wide_rows())
SESSION = HERE / "samples" / "panel_session.mcap"
ARM = ("--robot", "so101")
SESSIONS = [
    "replay a.txt --headless",
    "demo --headless",
    "live --headless",
    "play wave --headless",
    "gesture wave --headless",
    "companion a.txt --headless",
    "move 200,0,150 --robot so101 --headless",
    "teach new --sensor webcam --headless",
]
WRITERS = {  # a command that lacks only its output, and a name for that
    **{f"{words} --video": "out.mp4" for words in SESSIONS},
    "replay a.txt --headless --record": "out.mcap",
    "retarget a.txt -o": "out.csv",
    "convert a.txt": "out.csv",
    "check a.txt --plot": "out.png",
    "plot s.mcap -o": "out.svg",
    "workspace -o": "out.pdf",
    "robot export so101 -o": "out.urdf",
    "robot new arm.xml -o": "out.toml",
}


@pytest.fixture(autouse=True)
def _among_inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("teleop.run.WallClock", InstantClock)
    Path("a.txt").write_text(CLIP)
    shutil.copy(SESSION, "s.mcap")
    Path("arm.xml").write_text('<mujoco><include file="links.xml"/></mujoco>')
    shutil.copy(MODELS / load_robot("so101").file.model, "links.xml")
    Path("arm.toml").write_text('like = "so101"\nmodel = "arm.xml"\n')


def teleop(command, *words):
    return CliRunner().invoke(build_app([command], completion=False), [command, *map(str, words)])


def contents(folder=Path()):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def refusal(*words):
    """The message and status of a command that must change no file."""
    before = contents()
    result = teleop(*words)
    assert contents() == before
    if isinstance(result.exception, SystemExit):
        return result.stderr, result.exit_code
    return explained(result.exception)


def fill_the_disk(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", full)


@pytest.mark.parametrize(("command", "name"), WRITERS.items())
def test_a_strangers_file_a_folder_and_a_full_disk_are_refused(command, name, monkeypatch):
    words = command.split()
    Path(name).write_text("precious")
    message, status = refusal(*words, name)
    assert (name in message, "--overwrite" in message, status) == (True, True, 2)
    if not command.endswith(" -o") or command.startswith("plot"):
        assert "is a folder" in refusal(*words, f"new-{name}/")[0]
    fill_the_disk(monkeypatch)
    message, status = refusal(*words, name, "--overwrite")
    first = "new.toml" if command.startswith("teach") else name
    assert (f"{first}: No space left" in message, "Make room" in message, status) == (True, True, 1)


@pytest.mark.parametrize(
    ("command", "read", "suffix"),
    [
        ("replay a.txt --headless --video", "a.txt", ".mp4"),
        ("replay a.txt --format layout.toml --headless --record", "layout.toml", ".mcap"),
        ("replay positions.txt --headless --record", "angles.txt", ".mcap"),
        ("demo --robot arm.toml --headless --record", "arm.toml", ".mcap"),
        ("live --robot arm.toml --headless --video", "links.xml", ".gif"),
        ("play mine.toml --headless --record", "mine.toml", ".mcap"),
        ("companion a.txt --headless --video", "a.txt", ".mp4"),
        ("companion --wav said.wav --headless --record", "said.wav", ".mcap"),
        ("companion --rules rules.toml --headless --record", "rules.toml", ".mcap"),
        ("retarget a.txt -o", "a.txt", ".csv"),
        ("retarget a.txt --robot arm.toml -o", "arm.xml", ".csv"),
        ("convert positions.txt", "angles.txt", ".csv"),
        ("check a.txt --plot", "a.txt", ".png"),
        ("plot s.mcap -o", "s.mcap", ".png"),
        ("workspace --robot arm.toml -o", "arm.toml", ".png"),
        ("robot export arm.toml -o", "arm.xml", ".urdf"),
        ("robot new arm.xml -o", "links.xml", ".toml"),
    ],
)
def test_an_input_under_another_name_is_refused_even_with_overwrite(command, read, suffix):
    for name in ("layout.toml", "positions.txt", "angles.txt", "said.wav"):
        Path(name).write_text(CLIP)
    package = Path(sys.modules["teleop"].__file__).parent
    shutil.copy(package / "motions/gestures/wave.toml", "mine.toml")
    shutil.copy(package / "companion/rules.toml", "rules.toml")
    os.link(read, f"link{suffix}")
    message, status = refusal(*command.split(), f"link{suffix}", "--overwrite")
    assert ("is being read, as " in message, read in message, status) == (True, True, 2)


def test_two_outputs_cannot_share_a_file():
    assert "two outputs" in refusal("demo", "--video", "x.mp4", "--record", Path("X.MP4").absolute(), "--overwrite")[0]


def test_a_motion_is_not_saved_over_its_own_source():
    assert teleop("motion", "save", "mine", "wave").exit_code == 0
    before = contents(home())
    assert "--overwrite" in refusal("motion", "trim", "mine", "MINE", "--end", 1)[0]
    assert contents(home()) == before


def test_retarget_replaces_its_own_tables_and_a_recording_only_when_told():
    assert teleop("retarget", "a.txt", *ARM, "-o", "new/").exit_code == 0
    commands = Path("new/a.csv").read_text()
    assert teleop("retarget", "a.txt", *ARM, "-o", "new").exit_code == 0
    Path("new/a.csv").write_text("t_s,head_x,head_y,head_z\n0,1,2,3\n")
    assert "--overwrite" in refusal("retarget", "a.txt", *ARM, "-o", "new")[0]
    assert "need a folder" in refusal("retarget", "-o", "new/a.csv", "a.txt", "s.mcap", "--overwrite")[0]
    assert teleop("retarget", "a.txt", *ARM, "-o", "new", "--overwrite").exit_code == 0
    assert Path("new/a.csv").read_text() == commands


def test_a_file_with_a_usual_name_takes_it_in_a_folder():
    assert teleop("robot", "export", "so101", "-o", "new/").exit_code == 0
    assert list(Path("new").iterdir()) == [Path("new/so101.urdf")]


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
@pytest.mark.parametrize(
    ("inches", "tagged", "plot", "workspace"),
    [
        ((15, 11.9), False, True, False),  # as the first release drew them
        ((14, 5.4), False, False, True),
        ((15, 10), False, False, False),  # a user's own
        ((3, 2), True, True, False),
    ],
)
def test_a_picture_is_known_by_its_content(suffix, inches, tagged, plot, workspace):
    path = Path(f"picture{suffix}")
    Figure(figsize=inches).savefig(path, dpi=110, metadata=kinds.picture_metadata(path, kinds.PLOT) if tagged else None)
    assert (kinds.PLOT.is_earlier(path), kinds.WORKSPACE.is_earlier(path)) == (plot, workspace)


@pytest.mark.parametrize(("options", "ours"), [({"preset": "superfast", "crf": "21"}, True), ({}, False)])
def test_an_untagged_video_is_ours_only_if_it_is_encoded_as_the_first_release_did(options, ours):
    with av.open("film.mp4", "w") as container:
        stream = container.add_stream("libx264", 25, options, width=1280, height=720)
        stream.codec_context.thread_count = 1
        container.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((720, 1280, 3), np.uint8))))
        container.mux(stream.encode(None))
    Image.new("P", (960, 540)).save("film.gif")
    assert (kinds.VIDEO.is_earlier(Path("film.mp4")), kinds.VIDEO.is_earlier(Path("film.gif"))) == (ours, False)


def test_an_empty_file_blocks_nothing_and_a_claim_leaves_nothing():
    Path("cut.mcap").touch()
    before = set(Path().iterdir())
    destinations = Destinations([])
    destinations.claim(Path("cut.mcap"), kinds.SESSION)
    destinations.claim(Path("new/deep/x.urdf"), kinds.MODEL)
    assert set(Path().iterdir()) == before


def test_earlier_files_survive_a_run_that_does_not_start():
    Path("old.mp4").write_text("precious")
    words = ("demo", "--headless", "--port", "no-port", "--video", "old.mp4", "--record", "s.mcap", "--overwrite")
    assert "no-port" in refusal(*words)[0]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_failed_recording_and_a_failed_video_are_told_after_the_summary_and_exit_with_1():
    Path("full.gif").symlink_to("/dev/full")
    result = teleop("replay", "a.txt", *ARM, "--rate", 5, "--headless", "--video", "full.gif")
    assert (result.exit_code, "full.gif: the video was not written" in result.stderr) == (1, True)
    result = teleop("replay", "a.txt", *ARM, "--rate", 5, "--headless", "--record", "/dev/full", "--overwrite")
    assert (result.exit_code, "No space left" in result.stderr) == (1, True)
    assert ("ticks" in result.stdout, "recorded to" in result.stdout) == (True, False)


@pytest.mark.parametrize(
    "command",
    [
        "teach new --robot companion --port bench --yes --seconds 1",
        "calibrate --robot companion --port bench --headless",
        "dock --port bench --calibrate 0,0,0,0,0",
        "fit a.txt",
        "motion save new a.txt",
    ],
)
def test_a_full_data_folder_is_found_before_a_byte_is_sent(command, monkeypatch):
    bench = Workbench(load_robot("companion")).plug_in(monkeypatch)
    fill_the_disk(monkeypatch)
    message, status = refusal(*command.split())
    assert re.match(rf"Error: {re.escape(str(home()))}.*\.toml: No space left.*TELEOP_HOME", message)
    assert (status, bench.sent) == (1, [])


def test_a_taught_motion_that_cannot_be_saved_is_kept_elsewhere_or_else_printed(monkeypatch):
    robot = load_robot("so101")
    trials = [Series(np.array([0.0, 1.0]), robot.stand_rad + np.array([[0.0], [0.1]]))]
    (home() / "motions").write_text("in the way")
    with pytest.raises(OutputError, match=r"mine\.toml.*kept in"):
        save_taught("mine", robot, trials, key_poses=True, overwrite=False)
    (spare,) = Path().glob("mine-*.toml")
    assert open_motion(str(spare), robot).spline.angles_rad[-1] == pytest.approx(robot.stand_rad + 0.1, abs=0.002)
    fill_the_disk(monkeypatch)
    with pytest.raises(OutputError) as raised:
        save_taught("mine", robot, trials, key_poses=True, overwrite=False)
    assert str(raised.value).endswith(spare.read_text())


def test_a_take_that_a_closing_panel_cannot_save_is_kept_elsewhere(caplog):
    robot = load_robot("so101")
    card = MotionsCard(robot, [], send=print, tell=print, edit=print)
    card._start_or_finish()
    card.note(0.0, robot.stand_rad)
    (home() / "motions").write_text("in the way")
    card.finish(closing=True)
    (spare,) = Path().glob("take-1-*.toml")
    assert spare.name in caplog.text


@pytest.mark.parametrize(("share", "kept"), [(0.001, False), (0.9, True)])
def test_a_session_that_fails_is_kept_only_if_it_replays(share, kept):
    content = SESSION.read_bytes()
    with pytest.raises(OSError, match="full"), _session_file(Path("cut.mcap"), overwrite=False) as file:
        file.write(content[: round(share * len(content))])
        raise OSError(errno.ENOSPC, "full")
    assert Path("cut.mcap").exists() == kept


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_that_is_not_utf_8_works_in_every_output(capsys):
    sys.stdout.reconfigure(errors="backslashreplace")  # as `main` does
    name = os.fsdecode(b"caf\xe9")
    Path(name).mkdir()
    clip = shutil.copy("a.txt", f"{name}/{name}.txt")
    out = f"{name}/{name}"
    for words in (
        ("replay", clip, *ARM, "--rate", "5", "--headless", "--record", f"{out}.mcap", "--video", f"{out}.gif"),
        ("retarget", clip, *ARM, "-o", f"{name}/"),
        ("plot", f"{out}.mcap", "-o", f"{out}.svg"),
        ("motion", "save", "mine", clip, *ARM),
    ):
        assert not build_app([words[0]])(words, standalone_mode=False)
    assert Session(Path(f"{out}.mcap")).header.title == "caf\ufffd.txt"
    assert kinds.VIDEO.is_earlier(Path(f"{out}.gif"))
    assert kinds.PLOT.is_earlier(Path(f"{out}.svg"))
    assert json.loads(teleop("check", clip, *ARM, "--json").stdout)["clips"][0]["clip"].endswith("caf\ufffd.txt")


def test_a_built_in_motion_refuses_ros_on_the_network():
    name = min(dialect_of(load_robot("rq-huno")).motions.keys() - motion_paths().keys())
    error = teleop("play", name, "--port", "no-port", "--ros-network").exception
    assert isinstance(error, InputError)
    assert "played by the controller" in str(error)


def test_export_replaces_a_data_set_when_told_and_never_other_files(monkeypatch):
    pytest.importorskip("pyarrow", reason="needs the lerobot extra")
    run_live({2: STOP}, robot=load_robot("so101"), record=Path("s.mcap"), overwrite=True)
    Path("set/.part-cut-off").mkdir(parents=True)
    assert teleop("export", "s.mcap", "s.mcap", "set").exit_code == 0
    Path("set/notes.txt").write_text("mine")
    assert "--overwrite" in refusal("export", "s.mcap", "set")[0]
    assert teleop("export", "s.mcap", "set", "--overwrite").exit_code == 0
    assert (len(contents(Path("set/data"))), Path("set/notes.txt").read_text()) == (1, "mine")
    shutil.copy("s.mcap", "set/data")
    assert "is being read" in refusal("export", "set/data/s.mcap", "set", "--overwrite")[0]
    Path("data").mkdir()
    assert "no part of a data set" in refusal("export", "s.mcap", ".", "--overwrite")[0]
    monkeypatch.setattr(Path, "write_text", lambda *_, **__: os.close(-1))
    assert refusal("export", "s.mcap", "set", "--overwrite")[0].startswith("Error: set: ")
