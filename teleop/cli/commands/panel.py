"""`teleop panel`."""

from dataclasses import replace

from teleop.cli.options.robot import RobotOptions
from teleop.cli.options.session import SessionOptions
from teleop.errors import InputError


def panel(machine: RobotOptions, session: SessionOptions) -> None:
    """Move the robot, or its twin, with sliders, buttons and a gamepad; record and play motions."""
    from teleop.cli.running import run_and_report
    from teleop.control.walking import walking_speeds
    from teleop.motions.library import motion_paths
    from teleop.scenario import Scenario
    from teleop.ui.panel.by_hand import ByHand
    from teleop.ui.panel.window import PanelWindow
    from teleop.ui.window import screen_available

    if session.headless or not screen_available():
        cause = "--headless forbids one" if session.headless else "there is no screen"
        raise InputError(f"The panel is a window, and {cause}. `teleop move` and `teleop gesture` need none.")
    robot, config = machine.load()
    outputs = session.outputs("Control panel", robot, reads=motion_paths().values())
    outputs = replace(outputs, window=False)  # the panel is the window
    plant = replace(session, cube=True).plant(robot, config)
    by_hand = ByHand(robot, plant)
    scenario = Scenario(robot, config, by_hand.sources)
    try:
        speeds = walking_speeds(robot, config)
    except InputError:
        speeds = None  # so the panel offers no keys for it
    with PanelWindow(robot, by_hand.manual, by_hand.motions, speeds, counts_episodes=bool(outputs.record)) as window:
        run_and_report(scenario, plant, outputs, controls=[window], observers=[by_hand, window])
