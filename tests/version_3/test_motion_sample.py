"""A motion of version 3 must open whole, for ever. Never write the sample again."""

from pathlib import Path

import numpy as np

from robots import load_robot
from teleop.motions.library import open_motion
from tests.sounds import onsets_s


def test_a_motion_keeps_its_time_its_walk_and_its_sound():
    track = open_motion(str(Path(__file__).with_name("samples") / "motion.toml"), load_robot("rq-huno"))
    assert track.keeps_time and not track.note
    assert [move.x_m for move in track.walks.values()] == [0.05]
    np.testing.assert_allclose(onsets_s(track.soundtrack.samples()), [0.25, 0.75], atol=0.001)
