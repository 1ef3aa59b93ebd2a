import os
import shutil
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.windows.wine import PATIENCE_S, Console, pythons, windows_path

ROOT = Path(__file__).resolve().parents[2]
# Wine's desktop keeps the pipes of whichever process first needs it, so that must be a process of no account.
HOLD_DESKTOP = "import ctypes, time; ctypes.windll.user32.GetDesktopWindow(); print('up', flush=True); time.sleep(3600)"


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A copy of the project in an awkwardly named folder, which run.py has set up."""
    python = os.environ["WINE_PYTHON"]
    scratch = tmp_path_factory.mktemp("windows")
    folder = scratch / "Zoë proj [1]"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    with Console(python, "-c", HOLD_DESKTOP, folder=scratch) as desktop:
        desktop.until(lambda: "up" in desktop.output)
        _unlink_real_ports()
        # The dependencies are beside python.exe already, as pip would take five minutes over them.
        environment = ("-m", "venv", "--without-pip", "--system-site-packages", ".venv")
        with Console(python, *environment, folder=folder) as console:
            console.ends_with(0)
        shutil.copy(Path(python).with_name("ucrtbase.dll"), folder / ".venv" / "Scripts")
        offline = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}  # pip reads this 0 as "do not isolate"
        with Console(python, "run.py", "--version", folder=folder, **offline) as console:
            assert "\nkinect-teleop 0" in console.ends_with(0)
        yield folder


def _unlink_real_ports():
    """Wine offers this machine's own serial ports, which no test may open."""
    for link in Path(os.environ["WINEPREFIX"], "dosdevices").glob("com*"):
        if link.name != "com5":
            link.unlink()


@pytest.fixture
def work(tmp_path):
    folder = tmp_path / "Zoë's takes [2]"
    folder.mkdir()
    return folder


@pytest.fixture
def windows(project, work, tmp_path):
    """Starts a Windows program in `work`. Afterwards, nothing that it started may be left."""
    home = windows_path(tmp_path / "home")
    before = pythons()
    with ExitStack() as stack:

        def start(*command, folder=work, **variables):
            return stack.enter_context(Console(*command, folder=folder, TELEOP_HOME=home, **variables))

        yield start
    give_up_s = time.monotonic() + PATIENCE_S / 10
    while (orphans := pythons() - before) and time.monotonic() < give_up_s:
        time.sleep(0.2)
    if orphans:
        subprocess.run(["kill", "-KILL", *map(str, orphans)], check=False, timeout=PATIENCE_S)
        pytest.fail(f"{len(orphans)} processes were left running")


@pytest.fixture
def teleop(windows, project):
    """`python run.py ...`, as the README has it."""
    run_py = (os.environ["WINE_PYTHON"], project / "run.py")
    return lambda *arguments, **variables: windows(*run_py, *arguments, **variables)
