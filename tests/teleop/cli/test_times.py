import json

import pytest
from typer.testing import CliRunner

from teleop.cli.app import build_app
from teleop.cli.options.times import typed_time_s


def inspect_demo(*words):
    return CliRunner().invoke(build_app(), ["inspect", "demo", "--json", *words])


@pytest.mark.parametrize(
    "typed, time_s", [("75.5", 75.5), ("1e1", 10), ("1:15.5", 75.5), ("0:05", 5), ("90:00", 5400), ("1:02:03", 3723)]
)
def test_a_time_is_in_seconds_or_as_a_player_shows_it(typed, time_s):
    assert typed_time_s(typed) == time_s


def test_such_times_cut_a_clip():
    assert json.loads(inspect_demo("--start", "0:02", "--end", "0:03.5").stdout)["seconds"] == 1.5


@pytest.mark.parametrize("typed", ["1:5", "1:75", "1:75:00", ":15", "-0:05", "-1", "nan", "inf", "soon", ""])
def test_what_is_no_time_in_a_clip_is_refused_with_the_option(typed):
    result = inspect_demo("--start", typed)
    assert result.exit_code == 2
    assert "--start" in result.stderr and "Give" in result.stderr
