"""The options that say where a session goes."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from teleop.cli.options import common as o
from teleop.cli.options.output import file_to_write
from teleop.cli.options.robot import chosen_port
from teleop.config import Config
from teleop.errors import InputError

if TYPE_CHECKING:
    from robots.description.robot import Robot, Steps
    from teleop.control.plant import Plant
    from teleop.records.output_kinds import OutputKind
    from teleop.records.views import View
    from teleop.run import Outputs

_PANEL = "Recording and ROS"

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a file that exists.", rich_help_panel=_PANEL)]


@dataclass(frozen=True)
class SessionOptions:
    port: o.Port = None
    headless: o.Headless = False
    video: Annotated[
        Path | None, typer.Option(metavar="OUT.mp4", parser=file_to_write, help="Film the window, as .mp4 or .gif.")
    ] = None
    cube: Annotated[
        bool, typer.Option("--cube", help="Give a twin that has a gripper a cube to pick up, and a mat.")
    ] = False
    record: Annotated[
        Path | None,
        typer.Option(
            metavar="OUT.mcap",
            parser=file_to_write,
            help="Record the session, to replay, plot or export.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    view: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=CAMERA",
            help="Record a camera too: a webcam's number, a video file, or a drawing of the twin, as twin:front, "
            "twin:side or twin:top.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    overwrite: Overwrite = False
    ros: Annotated[
        bool,
        typer.Option(
            "--ros",
            help="Publish to ROS 2 on this machine, and obey trajectories and /cmd_vel.",
            rich_help_panel=_PANEL,
        ),
    ] = False
    ros_network: Annotated[
        bool,
        typer.Option(
            "--ros-network", help="Like --ros, but anyone on the network can move the robot.", rich_help_panel=_PANEL
        ),
    ] = False
    compare: Annotated[
        bool, typer.Option("--compare", help="Show a second twin beside the first, with no balance control.")
    ] = False

    def plant(self, robot: "Robot", config: Config, *, start_steps: "Steps | None" = None) -> "Plant":
        from teleop.control.plant import Plant

        if self.compare and config.balance == "off":
            raise InputError("--compare sets a twin with balance beside one without. Leave out --balance off.")
        port = chosen_port(self.port, robot)
        if port is None:
            return Plant.simulated(robot, rate_hz=config.rate_hz, start_steps=start_steps, cube=self.cube)
        return Plant.on_port(robot, port, rate_hz=config.rate_hz)

    def files(self) -> list[tuple[Path, "OutputKind"]]:
        """What is to be written."""
        from teleop.records.output_kinds import SESSION, VIDEO

        return [(path, kind) for path, kind in ((self.record, SESSION), (self.video, VIDEO)) if path]

    def outputs(
        self, title: str, robot: "Robot", *, reads: Iterable[Path] = (), saves: Path | None = None
    ) -> "Outputs":
        """Refuses a bad destination. Besides the robot's files, the command `reads` these, and `saves` a motion."""
        from robots.user_files import legible
        from teleop.records.destinations import Destinations
        from teleop.records.input_files import robot_files
        from teleop.records.output_kinds import SAVED
        from teleop.records.views import VideoFile
        from teleop.run import Outputs

        if self.compare and self.port is not None:
            raise InputError("--compare shows two simulated twins, and drives no real robot. Leave out --port.")
        if self.compare and not robot.soles:
            raise InputError(f"--compare is for a robot that stands, and {robot.name} cannot fall. Leave it out.")
        views = self._views()
        videos = [view.camera.path for view in views if isinstance(view.camera, VideoFile)]
        files = self.files()
        if saves:
            files.append((saves, SAVED))
        if files:
            destinations = Destinations([*robot_files(robot), *reads, *videos], overwrite=self.overwrite)
            for path, kind in files:
                destinations.claim(path, kind)
        return Outputs(
            window=not self.headless,
            video=self.video,
            title=legible(title),
            record=self.record,
            views=views,
            overwrite=self.overwrite,
            ros=self._ros_reach(),
            compare=self.compare,
        )

    def _views(self) -> tuple["View", ...]:
        from teleop.records.views import Drawn, parse_views

        views = parse_views(self.view or ())
        if views and not self.record:
            raise InputError("--view puts a camera's pictures in a session's file. Add --record OUT.mcap.")
        for view in views:
            if isinstance(view.camera, Drawn) and self.port is not None:
                raise InputError(
                    f"--view {view.name}: with --port there is no twin to draw. Name a webcam that sees the robot, "
                    f"as in --view {view.name}=1."
                )
        return views

    def _ros_reach(self) -> Literal["loopback", "network"] | None:
        if self.ros_network:
            return "network"
        return "loopback" if self.ros else None
