import subprocess
import sys

import pytest

from skeleton.body import Joint
from teleop.cli.commands.stream import stream
from teleop.cli.options.sensor import SensorFlags
from teleop.errors import InputError
from teleop.runtime.sensor import SensorFeed
from tests.shared_data import shared
from tests.skeleton.sensors.stand_ins.scripted import eventually, free_address

pytest.importorskip("zenoh", reason="needs the net extra")


def test_a_streamed_wave_of_the_right_arm_raises_the_right_arm_in_another_process():
    def wrists_m():
        frame = eventually(feed.poll)
        return frame.bodies[0].positions_m[[Joint.RIGHT_WRIST, Joint.LEFT_WRIST], 2]

    address, clip = free_address(), shared("recordings/kard/a02_s01_e01_realworld.txt")
    command = [sys.executable, "-m", "teleop", "stream", clip, "--listen", address, "--loop"]
    with subprocess.Popen(command) as sender:
        try:
            with SensorFeed(SensorFlags(address=address).options()) as feed:
                assert feed.sensor == "net"
                right_m, left_m = eventually(lambda: abs((z := wrists_m())[0] - z[1]) > 0.4 and list(z))
        finally:
            sender.kill()
    assert right_m > left_m


def test_contradictory_options_are_refused(tmp_path):
    with pytest.raises(InputError, match="--listen"):
        stream(SensorFlags(sensor="NET"))
    with pytest.raises(InputError, match="not both"):
        stream(SensorFlags(sensor="webcam"), tmp_path / "clip.csv")


def test_a_video_given_as_the_sensor_is_bad_input_and_is_sent_to_replay():
    with pytest.raises(InputError, match=r"--sensor lesson\.mp4: .*webcam.*teleop replay"):
        stream(SensorFlags(sensor="lesson.mp4"))
