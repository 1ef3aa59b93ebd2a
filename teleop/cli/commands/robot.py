"""`teleop robot`: add, check, list and export robots."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teleop.cli.options.output import file_or_usual
from teleop.cli.quoting import quoted

if TYPE_CHECKING:
    from robots.description.robot import Robot
    from robots.importing.validate import RobotFinding

robot = typer.Typer(help="Add your own robot, check it, or export one.", no_args_is_help=True)

_USUAL_PROTOCOL = "dynamixel2"

RobotArgument = Annotated[str, typer.Argument(metavar="ROBOT", help="A built-in robot's name, or a robot file.")]
Force = Annotated[bool, typer.Option("--force", "--overwrite", help="Replace files that exist.")]


@robot.command()
def new(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A URDF, xacro or MJCF file, meshes or none.")],
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            parser=str,
            help="The robot file to write; by default, MODEL's name, here.",
        ),
    ] = None,
    protocol: Annotated[
        str, typer.Option(help="The servos' bus, as `teleop scan` names it. --make brings its own.")
    ] = _USUAL_PROTOCOL,
    make: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="ainex, darwin-op or op3: fill in that robot's bus, servos, ids and zeros."),
    ] = None,
    role: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ROLE=JOINT",
            help="Correct a guess: shoulder, elbow, wrist, gripper, hip_yaw, knee, head or fixed.",
        ),
    ] = None,
    force: Force = False,
) -> None:
    """Find a model's limbs and soles, and write its robot file, a simplified model and a sheet of poses."""
    from robots.importing.draft import draft_robot, meshes_path_for, model_path_for
    from robots.importing.make import make_named, make_with_joints
    from robots.user_files import legible
    from teleop.errors import InputError
    from teleop.records.destinations import Destinations
    from teleop.records.input_files import model_files
    from teleop.records.output_kinds import MODEL, ROBOT_FILE

    known = make_named(make.lower()) if make else None
    if known and protocol.lower() not in (_USUAL_PROTOCOL, known.bus.protocol):
        raise InputError(f"--make {make} brings its own bus, {known.bus.protocol}. Leave out --protocol.")
    path = file_or_usual(output, f"{model.stem.removesuffix('.urdf')}.toml")
    if legible(path.name) != path.name:
        raise InputError(f"{path}: a robot is named after its file, and this name is not UTF-8. Give -o another.")
    destinations = Destinations(model_files(model), overwrite=force)
    destinations.claim(path, ROBOT_FILE)
    destinations.claim(model_path_for(path), MODEL)
    destinations.claim(meshes_path_for(path), MODEL)
    sheet = path.with_suffix(".poses.png")
    destinations.claim(sheet, MODEL)
    draft = draft_robot(model, path, protocol.lower(), roles=role or (), make=known)
    draft.save()
    print(f"Wrote {path}, with {', '.join(other.name for other in draft.files if other != path)}.")
    _describe(draft.robot)
    print("Guessed:")
    for guess in draft.guesses:
        print(f"  - {guess}")
    for doubt in draft.doubts:
        print(f"Unsure: {doubt}")
    is_fit = _report_findings(draft.robot, sheet=sheet)
    if not known and (likely := make_with_joints(draft.robot.joint_names)):
        print(f"These are the joints of the {make_named(likely).title}. For its real servos, add: --make {likely}")
    if not is_fit:
        print("Next: look through the joints above, and any --role.")
        return
    if known:
        print(f"Before the real one moves, run: teleop calibrate --robot {quoted(path)}")
    print(f"Next: teleop demo --robot {quoted(path)}")


@robot.command()
def check(name: RobotArgument) -> None:
    """Find the mistakes in a robot file and its model. Exits with 2 if there is one."""
    from robots.description.load import load_robot

    loaded = load_robot(name)
    _describe(loaded)
    if not _report_findings(loaded):
        raise typer.Exit(2)


@robot.command("list")
def list_robots() -> None:
    """Name the built-in robots."""
    from robots.description.load import built_in_robots, load_robot
    from robots.description.summary import summary

    for name in built_in_robots():
        print(f"{name:23}{summary(load_robot(name))}")


@robot.command()
def export(
    name: RobotArgument,
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="FILE", parser=str, help="The URDF to write; by default, the robot's name, here."
        ),
    ] = None,
    force: Force = False,
) -> None:
    """Write a robot as URDF."""
    from robots.description.load import load_robot
    from robots.description.urdf_export import to_urdf
    from robots.user_files import write_together
    from teleop.records.destinations import Destinations
    from teleop.records.input_files import robot_files
    from teleop.records.output_kinds import MODEL

    loaded = load_robot(name)
    path = file_or_usual(output, f"{loaded.path.stem}.urdf")
    Destinations(robot_files(loaded), overwrite=force).claim(path, MODEL)
    write_together({path: to_urdf(loaded).encode()})
    print(f"Wrote {path}.")


def _describe(loaded: "Robot") -> None:
    from robots.description.summary import parts, summary

    print(f"{loaded.name}: {summary(loaded)}")
    for label, text in parts(loaded).items():
        print(f"  {label:10} {text}")


def _report_findings(loaded: "Robot", *, sheet: Path | None = None) -> bool:
    """Whether the robot is fit to use."""
    from robots.importing.validate import validate

    findings = validate(loaded)
    if not any(finding.serious for finding in findings):
        findings += _try_poses(loaded, sheet)
    for finding in findings:
        kind = "Mistake" if finding.serious else "Warning"
        print(f"{kind}: {loaded.path}: {finding.field}: {finding.message}")
    if any(finding.serious for finding in findings):
        return False
    verdict = "It works, but mind the warnings." if findings else "No mistakes found."
    print(f"{verdict} It holds its stand in the twin (simulated).")
    return True


def _try_poses(loaded: "Robot", sheet: Path | None) -> list["RobotFinding"]:
    from robots.user_files import write_together
    from teleop.evaluation.known_poses import copy_known_poses, pose_findings
    from teleop.ui.window import hide_pygame_banner

    copies = copy_known_poses(loaded)
    if not copies:
        return []
    misses = ", ".join(f"{copy.name} {max(copy.misses_deg.values()):.0f}" for copy in copies)
    print(f"Worst hand or foot in known poses, in degrees from the person's: {misses}.")
    if sheet:
        hide_pygame_banner()
        from teleop.ui.pose_sheet import pose_sheet_png

        write_together({sheet: pose_sheet_png(loaded, [(copy.name, copy.person, copy.qpos) for copy in copies])})
        print(f"Look at {sheet}: the robot should stand as the person above it does.")
    return pose_findings(loaded, copies)
