"""Sets the project up in an environment of its own, then runs it. Needs nothing but Python 3.11 or newer.

python run.py demo           any `teleop` command, with its options
python run.py test           the tests, with any pytest options
python run.py add webcam     install extras: webcam, net, voice, ros, lerobot
"""

import hashlib
import os
import runpy
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = ("webcam", "net", "voice", "ros", "lerobot")


def set_up(extras):
    """Install the locked versions, unless that has been done for these very files."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + (ROOT / "requirements.lock").read_bytes())
    stamp = ENVIRONMENT / f"installed-{'-'.join([*extras, wanted.hexdigest()[:12]])}"
    if stamp.exists() and PYTHON.exists():
        return
    print(f"Setting up in {ENVIRONMENT}. This takes a minute or two, once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, symlinks=os.name != "nt")
    make_project_path_relative()
    if not runs("-m", "pip", "--version") and not runs("-m", "ensurepip"):
        sys.exit("This Python has no pip to install with. On Debian or Ubuntu, run: sudo apt install python3-venv")
    project = f".[{','.join(extras)}]" if extras else "."
    command = [PYTHON, "-m", "pip", "install", "--constraint", "requirements.lock", "--editable", project]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed, as pip says above. Put that right, then run this again.")
    make_project_path_relative()
    stamp.touch()


def make_project_path_relative():
    """pip writes this folder's path in UTF-8, but Python 3.11 reads it in the locale's encoding, spoiling accents."""
    for site_packages in ("Lib/site-packages", "lib/python*/site-packages"):
        for path_file in ENVIRONMENT.glob(f"{site_packages}/*kinect_teleop.pth"):
            path_file.write_text(os.path.relpath(ROOT, path_file.parent), encoding="ascii")


def add(extras):
    """Install those that this computer can have, and say why it cannot have the others."""
    if not extras or set(extras) - {*EXTRAS, "dev"}:
        sys.exit(f"Name the extras to add, from: {', '.join(EXTRAS)}.")
    why_left_out = runpy.run_path(str(ROOT / "skeleton" / "sensors" / "extras.py"))["why_left_out"]
    set_up([extra for extra in extras if not why_left_out(extra)])
    reasons = [f"The {extra} extra is left out: {why_left_out(extra)}" for extra in extras if why_left_out(extra)]
    if reasons:
        sys.exit("\n".join(reasons))


def runs(*arguments):
    return subprocess.run([PYTHON, *arguments], capture_output=True, check=False).returncode == 0


def become(*arguments):
    """Hand over to the environment's Python, so that Ctrl-C reaches only the program that puts the robot down."""
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    for key_press in (signal.SIGINT, signal.SIGBREAK):
        signal.signal(key_press, lambda *_: None)
    sys.exit(subprocess.call(command))


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"This is Python {sys.version.split()[0]}. Install 3.11 or newer, and run this with it.")
    if arguments[:1] == ["test"]:
        set_up(["dev"])
        os.chdir(ROOT)
        become("-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal", *arguments[1:])
    elif arguments[:1] == ["add"]:
        add(sorted(arguments[1:]))
    else:
        set_up([])
        become("-P", "-m", "teleop", *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("Stopped while setting up. Run this again to finish.")
