"""`teleop panel`."""

from dataclasses import replace
from typing import Annotated

import typer

from teleop.cli.options.robot import RobotOptions
from teleop.cli.options.session import SessionOptions
from teleop.cli.options.sound import SoundOptions
from teleop.errors import InputError


def panel(
    machine: RobotOptions,
    session: SessionOptions,
    sound: SoundOptions,
    motion: Annotated[
        str | None, typer.Argument(metavar="[MOTION]", help="A motion's name or file, to edit on the timeline.")
    ] = None,
) -> None:
    """Move the robot, or its twin, with sliders, buttons and a gamepad; record, edit and play motions."""
    from teleop.cli.running import run_and_report
    from teleop.motions.library import files_of_motion, motion_paths, open_motion
    from teleop.motions.track import Track
    from teleop.motions.walks import is_typed_walk
    from teleop.scenario import Scenario
    from teleop.ui.panel.by_hand import ByHand
    from teleop.ui.panel.window import PanelWindow
    from teleop.ui.window import screen_available

    if session.headless or not screen_available():
        cause = "--headless forbids one" if session.headless else "there is no screen"
        raise InputError(f"The panel is a window, and {cause}. `teleop move` and `teleop gesture` need none.")
    robot, config = machine.load()
    if motion and is_typed_walk(motion):
        raise InputError(f"{motion}: the timeline edits a saved motion. Save this with `teleop motion save` first.")
    edited = [open_motion(motion, robot)] if motion else []
    reads = [*motion_paths().values(), *(files_of_motion(motion) if motion else ())]
    outputs = session.outputs("Control panel", robot, reads=reads)
    outputs = replace(outputs, window=False)  # the panel is the window
    plant = replace(session, cube=True).plant(robot, config)
    by_hand = ByHand(robot, plant)
    scenario = Scenario(robot, config, by_hand.sources)
    soundtracks = [track.soundtrack for track in (*edited, *by_hand.motions.values()) if isinstance(track, Track)]
    window = PanelWindow(robot, config, by_hand, counts_episodes=bool(outputs.record), edit=motion or "")
    with window, sound.loudspeaker(soundtracks, rate_hz=config.rate_hz, certain=False) as loudspeaker:
        run_and_report(scenario, plant, outputs, controls=[window], observers=[by_hand, window, *loudspeaker])
