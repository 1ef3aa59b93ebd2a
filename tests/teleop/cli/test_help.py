import json
import os
import re
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from teleop.cli.app import build_app
from teleop.cli.menu import SUMMARIES

APP = build_app()
HEAVY = ["av", "matplotlib", "mcap", "mujoco", "numpy", "PIL", "pydantic", "pygame", "rich", "scipy", "serial"]


def commands_under(group, path=()):
    for name, command in getattr(group, "commands", {}).items():
        yield " ".join((*path, name)), command
        yield from commands_under(command, (*path, name))


TOP = typer.main.get_command(APP)
COMMANDS = dict(commands_under(TOP))


def teleop(line):
    return CliRunner().invoke(build_app(line.split()[:1]), line.split(), prog_name="teleop", catch_exceptions=False)


def page(path):
    context = TOP.make_context("teleop", [], resilient_parsing=True)
    for name in path.split():
        context = typer.Context(context.command.commands[name], parent=context, info_name=name)
    return context.get_help()


def row(path, label):
    """What follows a label, on one line."""
    [text] = re.findall(rf"^  {re.escape(label)}\s(.*(?:\n   .*)*)", page(path), re.MULTILINE)
    return " ".join(text.split())


@pytest.fixture(autouse=True)
def usual_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


@pytest.mark.parametrize("path", COMMANDS)
def test_a_page_names_every_flag_and_no_python_type(path):
    text = page(path)
    assert text.startswith(f"Usage: teleop {path}")
    assert not re.search(r"<\w|[{}]|\.{4}|\.\.\.\]\.|\[\[|\b(None|True|False)\b|[─│\x1b\xa0]", text)
    for option in COMMANDS[path].params:
        if option.param_type_name == "option" and not option.hidden:
            assert all(re.search(rf"^  (\S+, )*{flag}\b", text, re.MULTILINE) for flag in option.opts)


@pytest.mark.parametrize("columns", [40, 60, 80, 200])
def test_pages_fit_the_terminal_and_lose_no_word(columns, monkeypatch):
    for path in ("", *COMMANDS):
        monkeypatch.setenv("COLUMNS", "80")
        words = page(path).split()
        monkeypatch.setenv("COLUMNS", str(columns))
        text = page(path)
        assert text.split() == words
        assert max(map(len, text.splitlines())) < columns


@pytest.mark.parametrize(
    "usage",
    [
        "doctor",
        "check CLIP... [OPTIONS]",
        "stream [CLIP] [OPTIONS]",
        "teach NAME [CLIP...] [OPTIONS]",
        "retarget CLIP... -o OUT.csv [OPTIONS]",
        "ik X Y Z [OPTIONS]",
        "servo COMMAND [OPTIONS]",
        "servo set SERVO SETTING VALUE [OPTIONS]",
    ],
)
@pytest.mark.parametrize("flag", ["-h", "--help"])
def test_the_usage_line_is_what_one_types(usage, flag):
    path = " ".join(word for word in usage.split() if re.fullmatch("[a-z]+", word))
    result = teleop(f"{path} {flag}")
    assert result.exit_code == 0
    assert result.stdout.splitlines()[0] == f"Usage: teleop {usage}"


def test_ranges_and_defaults_stand_only_where_they_help():
    assert row("replay", "--speed FACTOR").endswith("(0.05 to 8; default: 1)")
    assert row("replay", "--legs auto|on|off").endswith("(default: auto)")
    assert row("emulate", "--dead ID").endswith("(may be repeated)")
    assert row("fit", "--save, --no-save").endswith("(default: --save)")
    assert "(" not in row("convert", "--start TIME") + row("servo move", "--position N") + row("replay", "--loop")


def test_options_stand_under_their_heading_unless_alone_there():
    assert re.search(r"^Recording and ROS\n(  .*\n)*  --record ", page("replay"), re.MULTILINE)
    assert "Recording and ROS" not in page("convert")


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("replay", "Missing argument 'CLIP'."),
        ("replay demo --speed 99", "'--speed': give a number from 0.05 to 8."),
        ("motion trim part point --start inf", "'--start': give an ordinary number"),
        ("replay demo --legs both", "'--legs': give one of auto, on, off."),
        ("convert demo out.csv --start inf", "'--start': inf is not a time."),
        ("servo set 1 id two", "'VALUE': give a whole number."),
        ("replay demo --sped 2", "--speed"),
    ],
)
def test_a_usage_error_gives_the_usage_and_what_to_type(line, error):
    result = teleop(line)
    assert result.exit_code == 2
    assert result.stderr.startswith(f"Usage: teleop {line.split()[0]}")
    assert error in result.stderr.splitlines()[-1]


def test_overwrite_works_wherever_force_does(tmp_path, monkeypatch):
    forcing = [option for command in COMMANDS.values() for option in command.params if "--force" in option.opts]
    assert forcing
    assert all("--overwrite" in option.opts for option in forcing)

    monkeypatch.chdir(tmp_path)
    for flag in ("--force", "--overwrite"):
        (tmp_path / "arm.urdf").write_text("old")
        assert teleop(f"robot export so101 -o arm.urdf {flag}").exit_code == 0
        assert "<robot" in (tmp_path / "arm.urdf").read_text()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("re", ["replay", "retarget"]), ("servo se", ["settings", "set"]), ("replay demo --legs o", ["on", "off"])],
)
def test_tab_completes(typed, offered):
    shell = {
        "_TELEOP_COMPLETE": "complete_bash",
        "COMP_WORDS": f"teleop {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    result = subprocess.run([sys.executable, "-m", "teleop"], env=os.environ | shell, capture_output=True, text=True)
    assert result.stdout.split() == offered


_LOADED_BY_HELP = """
import contextlib, io, json, sys
from teleop.cli import main

loaded = {}
for line in sys.argv[1:]:
    sys.argv = ["teleop", *line.split()]
    before = set(sys.modules)
    with contextlib.redirect_stdout(io.StringIO()) as page, contextlib.suppress(SystemExit):
        main()
    assert page.getvalue().startswith("Usage: teleop"), line
    loaded[line] = sorted(set(sys.modules) - before)
print(json.dumps(loaded))
"""


@pytest.fixture(scope="module")
def loaded_by_help():
    """The modules that each page was the first to need, in one fresh process."""
    lines = [f"{path} --help" for path in COMMANDS]
    assert len(lines) > len(SUMMARIES)
    result = subprocess.run([sys.executable, "-c", _LOADED_BY_HELP, *lines], capture_output=True, text=True, check=True)
    return json.loads(result.stdout)


@pytest.mark.parametrize("library", HEAVY)
def test_help_imports_nothing_heavy(library, loaded_by_help):
    assert not [line for line, modules in loaded_by_help.items() if library in modules]
