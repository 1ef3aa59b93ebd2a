"""The options that say which sensor to use, and how."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from skeleton.sensors.options import DEFAULT_ADDRESS, SENSOR_NAMES, SensorOptions
from teleop.cli.progress_bar import draw_progress
from teleop.errors import InputError

_PANEL = "Sensor"

ModelDir = Annotated[
    Path | None,
    typer.Option("--model", metavar="DIR", help="A folder with the pose model for webcam and video, to work offline."),
]
HeavyModel = Annotated[
    bool, typer.Option("--heavy", help="Webcam and video: the heavy pose model. Truer in depth, and 3 times as slow.")
]


def pose_model_files(folder: Path | None) -> list[Path]:
    return list(folder.glob("*.tflite")) if folder else []


@dataclass(frozen=True)
class SensorFlags:
    sensor: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"One of {', '.join(SENSOR_NAMES)}. Without it, the one that is plugged in.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    camera: Annotated[
        int, typer.Option(min=0, max=99, help="Which webcam or Azure Kinect, from 0.", rich_help_panel=_PANEL)
    ] = 0
    model: ModelDir = None
    heavy: HeavyModel = False
    seated: Annotated[
        bool, typer.Option("--seated", help="Kinect v1: track the upper body only.", rich_help_panel=_PANEL)
    ] = False
    address: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="net: where `teleop stream` runs.", rich_help_panel=_PANEL)
    ] = DEFAULT_ADDRESS
    k4a: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="azure: the camera's library (Orbbec's, for a Femto).", rich_help_panel=_PANEL
        ),
    ] = None
    k4abt: Annotated[
        Path | None, typer.Option(metavar="FILE", help="azure: the body tracker's library.", rich_help_panel=_PANEL)
    ] = None

    def options(self) -> SensorOptions:
        if self.sensor and self.sensor.lower() not in SENSOR_NAMES:
            raise InputError(
                f"--sensor {self.sensor}: there is no such sensor. Choose one of {', '.join(SENSOR_NAMES)}. "
                "To copy a video or another recording, use `teleop replay`."
            )
        # Whoever gives an address means the network, not the laptop's own camera.
        implied = "net" if self.address != DEFAULT_ADDRESS else None
        return SensorOptions(
            sensor=self.sensor.lower() if self.sensor else implied,
            camera=self.camera,
            model_dir=self.model,
            heavy_model=self.heavy,
            seated=self.seated,
            address=self.address,
            k4a_library=self.k4a,
            k4abt_library=self.k4abt,
            on_progress=draw_progress,
        )

    def files(self) -> list[Path]:
        """Those of the user's that a sensor is opened with."""
        return [*pose_model_files(self.model), *filter(None, [self.k4a, self.k4abt])]

    def refuse_beside(self, clip: Path | None) -> None:
        if clip and self.options().sensor:
            raise InputError(f"{clip}: a recording takes the place of a sensor. Give it or --sensor, not both.")
