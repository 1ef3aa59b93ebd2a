"""`teleop live`."""

from dataclasses import replace

from teleop.cli.options.copying import WalkingCopyOptions
from teleop.cli.options.robot import RobotOptions
from teleop.cli.options.sensor import SensorFlags
from teleop.cli.options.session import SessionOptions
from teleop.errors import InputError


def live(sensing: SensorFlags, machine: RobotOptions, session: SessionOptions, copying: WalkingCopyOptions) -> None:
    """Stand in front of a Kinect or a webcam, and the robot, or its twin, follows."""
    from teleop.cli.running import run_and_report
    from teleop.records.views import Webcam
    from teleop.runtime.sensor import SensorFeed
    from teleop.scenario import live_scenario

    robot, config = machine.load()
    sensor = SensorFeed(sensing.options())
    scenario = live_scenario(robot, copying.applied_to(config), sensor)
    outputs = session.outputs("live", robot, reads=sensing.files())
    plant = session.plant(robot, config)
    with sensor:
        for view in outputs.views:
            if sensor.sensor == "webcam" and view.camera == Webcam(sensing.camera):
                raise InputError(
                    f"--view {view.name}: {view.camera} is the one that tracks you, and is recorded anyway. Give the "
                    "number of the one that sees the robot, or change --camera."
                )
        outputs = replace(outputs, title=sensor.sensor or outputs.title, picture=sensor.picture)
        run_and_report(scenario, plant, outputs)
