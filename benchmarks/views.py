"""What drawn views cost the control loop, and how long a recording takes to finish after its last tick.

python -m benchmarks.views [--rounds 3]

Each run is one scripted pick-and-place episode on the twin, in real time. The runs take turns, so that whatever else
the computer is doing falls on all alike.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.pick_and_place import Operator
from robots import load_robot
from teleop.config import Config
from teleop.control.plant import Plant
from teleop.evaluation.score import LATE_S
from teleop.records.views import parse_views
from teleop.run import Outputs, run
from teleop.scenario import Scenario
from teleop.sources.manual import Manual

CHOICES = ((), ("front=twin",), ("front=twin", "top=twin"))


class Timing:
    """Of the ticks of any number of runs."""

    def __init__(self):
        self.late_s = []
        self.busy_s = []  # of the loop's own thread, from one tick to the next
        self.finishing_s = []
        self.last_tick_s = 0.0
        self._thread_s = 0.0

    def observe(self, tick):
        thread_s = time.thread_time()
        if tick.index:
            self.late_s.append(tick.late_s)
            self.busy_s.append(thread_s - self._thread_s)
        self._thread_s = thread_s
        self.last_tick_s = time.perf_counter()


def record(views, timing):
    robot = load_robot("so101")
    config = Config()
    operator = Operator(robot, episodes=1, rate_hz=config.rate_hz)
    with tempfile.TemporaryDirectory() as folder:
        run(
            Scenario(robot, config, [Manual(robot)]),
            Plant.simulated(robot, rate_hz=config.rate_hz, cube=True),
            Outputs(record=Path(folder) / "session.mcap", views=parse_views(views)),
            controls=[operator],
            observers=[operator, timing],
        )
    timing.finishing_s.append(time.perf_counter() - timing.last_tick_s)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    timings = {views: Timing() for views in CHOICES}
    for _ in range(parser.parse_args().rounds):
        for views, timing in timings.items():
            record(views, timing)
    for views, timing in timings.items():
        late = sum(late_s > LATE_S for late_s in timing.late_s)
        print(
            f"{len(views)} drawn views: {late} of {len(timing.late_s)} ticks late; "
            f"median work a tick {1000 * statistics.median(timing.busy_s):.2f} ms; "
            f"finished {statistics.median(timing.finishing_s):.1f} s after the last tick"
        )


if __name__ == "__main__":
    main()
