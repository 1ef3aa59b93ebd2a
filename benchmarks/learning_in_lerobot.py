"""The part of `benchmarks.learning` that runs in LeRobot's environment, where nothing of ours can be imported."""

import json
import sys
from pathlib import Path

import numpy as np


def check_units():
    """LeRobot's own follower turns our exported numbers back into servo steps. No port is opened."""
    from lerobot.motors import MotorCalibration
    from lerobot.robots.so_follower import SO101Follower, SO101FollowerConfig

    poses = json.load(sys.stdin)
    follower = SO101Follower(SO101FollowerConfig(port=""))
    follower.bus.calibration = {name: MotorCalibration(**motor) for name, motor in poses["motors"].items()}
    steps = [list(follower.bus._unnormalize(dict(enumerate(row, 1))).values()) for row in poses["exported"]]
    worst = np.abs(np.subtract(steps, poses["steps"])).max(axis=0)
    print(f"{follower.robot_type}: the most servo steps by which it misreads each joint: {worst.astype(int).tolist()}")


def load(root):
    """Decodes the first and last frame of every episode, and holds the stored statistics to the rows themselves."""
    from lerobot.datasets.lerobot_dataset import LeRobotDataset

    dataset = LeRobotDataset(f"local/{root.name}", root=root)
    meta = dataset.meta
    for number, episode in enumerate(meta.episodes):
        for index in (episode["dataset_from_index"], episode["dataset_to_index"] - 1):
            frame = dataset[index]
            assert frame["episode_index"] == number
            assert all(frame[camera].std() > 0.05 for camera in meta.camera_keys)
    assert meta.stats.keys() == meta.features.keys()
    for key in meta.features.keys() & {"action", "observation.state", "observation.environment_state"}:
        rows = np.array(dataset.hf_dataset.with_format("numpy")[key], float)
        np.testing.assert_allclose(meta.stats[key]["mean"], rows.mean(axis=0), atol=1e-4)
        np.testing.assert_allclose(meta.stats[key]["std"], rows.std(axis=0), atol=1e-4)
    print(
        f"{root.name}: {meta.robot_type}, {meta.total_episodes} episodes, {len(dataset)} frames, "
        f"statistics of all {len(meta.stats)} features, task {frame['task']!r}"
    )


if __name__ == "__main__":
    job, *roots = sys.argv[1:]
    if job == "units":
        check_units()
    for root in roots:
        load(Path(root))
