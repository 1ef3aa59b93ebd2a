"""From the twin to a policy: scripted pick-and-place episodes are recorded, exported, edited and trained on.

python -m benchmarks.learning NEW_FOLDER --lerobot PYTHON [--episodes 20] [--steps 60]

PYTHON is that of an environment of its own, with lerobot[training,serial-motors]==0.7.1. Nothing is fetched or
uploaded. What is already in the folder is not made again.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.pick_and_place import Operator
from recordings.lerobot.units import in_units
from robots import load_robot
from robots.calibration.lerobot import Motor
from robots.calibration.procedure import with_lerobot_joints
from robots.calibration.store import blank_calibration, with_calibration
from teleop.config import Config
from teleop.control.plant import Plant
from teleop.evaluation.score import Score
from teleop.records.codec import robot_record
from teleop.records.views import parse_views
from teleop.run import Outputs, run
from teleop.scenario import Scenario
from teleop.sources.manual import Manual

TASK = "Put the cube on the mat."
SESSIONS = ("monday", "tuesday")
INSIDE = Path(__file__).with_name("learning_in_lerobot.py")
# Made up, but like a real arm's: no range is centred on 2047, and the jaw opens farther than our model's.
RANGES = ((758, 3441), (812, 3220), (905, 3118), (866, 3190), (0, 4095), (2031, 3531))


def record(path, episodes):
    """In real time, as the panel would."""
    robot = load_robot("so101")
    config = Config()
    operator = Operator(robot, episodes=episodes, rate_hz=config.rate_hz)
    score = Score(robot)
    failures = run(
        Scenario(robot, config, [Manual(robot)]),
        Plant.simulated(robot, rate_hz=config.rate_hz, cube=True),
        Outputs(record=path, views=parse_views(["front=twin", "top=twin"])),
        controls=[operator],
        observers=[operator, score],
    )
    print(
        f"{path.name}: {sum(operator.placed)} of {len(operator.placed)} episodes placed the cube; "
        f"{score.late_ticks} of {score.ticks} ticks late; {path.stat().st_size / 1e6:.0f} MB",
        *failures,
    )


def export(sessions, folder, *options):
    if not folder.exists():
        command = ["export", *sessions, folder, "--task", TASK, "--size", "320x240", *options]
        subprocess.run([sys.executable, "-m", "teleop", *command], check=True)


def calibrated_poses():
    """A LeRobot calibration, and random poses of an arm that has it: as servo steps, and as we export them."""
    plain = load_robot("so101")
    motors = {
        name: Motor(id=joint + 1, drive_mode=0, homing_offset=0, range_min=low, range_max=high)
        for joint, (name, (low, high)) in enumerate(zip(plain.joint_names, RANGES, strict=True))
    }
    calibration = with_lerobot_joints(plain, blank_calibration(plain), motors)
    robot = with_calibration(plain, calibration)
    described = msgspec.structs.replace(robot_record(robot), calibration=msgspec.to_builtins(calibration))
    steps = np.rint(robot.to_steps(np.random.default_rng(0).uniform(robot.lower_rad, robot.upper_rad, (200, 6))))
    exported = in_units(robot.to_angles_rad(steps), described)
    return {"motors": msgspec.to_builtins(motors), "steps": steps.tolist(), "exported": exported.tolist()}


class LeRobot:
    def __init__(self, python, folder):
        self._python = python
        self._folder = folder

    def _run(self, *words, stdin=None):
        environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(self._folder / "cache"), "PYTHONPATH": ""}
        done = subprocess.run([self._python, *words], input=stdin, env=environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stdout + done.stderr)
        return done

    def check_units(self):
        print(self._run(INSIDE, "units", stdin=json.dumps(calibrated_poses())).stdout, end="")

    def load(self, *names):
        print(self._run(INSIDE, "load", *(self._folder / name for name in names)).stdout, end="")

    def edit(self, name, *options):
        if not (self._folder / name).exists():
            output = [f"--new_repo_id=local/{name}", f"--new_root={self._folder / name}"]
            self._run("-m", "lerobot.scripts.lerobot_edit_dataset", *output, *options)

    def train(self, name, steps):
        log = self._folder / f"{name}.log"
        if not log.exists():
            done = self._run(
                *("-m", "lerobot.scripts.lerobot_train"),
                *(f"--dataset.repo_id=local/{name}", f"--dataset.root={self._folder / name}"),
                *("--policy.type=act", "--policy.device=cpu", "--policy.pretrained_backbone_weights=null"),
                *("--policy.push_to_hub=false", "--trackio.enable=false", f"--output_dir={self._folder / name}-act"),
                *(f"--steps={steps}", "--batch_size=4", "--num_workers=0", "--log_freq=1"),
            )
            log.write_text(done.stdout + done.stderr)
        for figure in ("loss", "l1_loss"):
            values = [float(value) for value in re.findall(rf"\b{figure}:([\d.]+)", log.read_text())]
            means = [statistics.mean(values[start : start + 10]) for start in range(0, len(values), 10)]
            print(f"ACT on {name}, mean {figure} of each ten steps:", *(f"{mean:.2f}" for mean in means))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lerobot", metavar="PYTHON", required=True)
    parser.add_argument("--episodes", type=int, default=20)
    parser.add_argument("--steps", type=int, default=60)
    options = parser.parse_args()
    folder = options.folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    print("Simulated.")
    sessions = [folder / f"{name}.mcap" for name in SESSIONS]
    for session in sessions:
        if not session.exists():
            record(session, options.episodes // len(sessions))
        export([session], session.with_suffix(""))
    export(sessions, folder / "pictures", "--no-objects")

    lerobot = LeRobot(options.lerobot, folder)
    lerobot.check_units()
    first, second = SESSIONS
    source = (f"--repo_id=local/{first}", f"--root={folder / first}")
    lerobot.edit("fewer", *source, "--operation.type=delete_episodes", "--operation.episode_indices=[1]")
    parts = ("fewer", second)
    lerobot.edit(
        "merged",
        "--operation.type=merge",
        f"--operation.repo_ids={json.dumps([f'local/{name}' for name in parts])}",
        f"--operation.roots={json.dumps([str(folder / name) for name in parts])}",
    )
    lerobot.load("pictures", *SESSIONS, "fewer", "merged")
    lerobot.train("merged", options.steps)
    lerobot.train("pictures", options.steps)


if __name__ == "__main__":
    main()
