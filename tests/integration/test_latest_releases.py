"""Run the tests of library-dependent code on the latest releases, ignoring requirements.lock."""

import pytest

from support.commands import run_command
from support.environments import SUPPORTED_PYTHONS, make_environment, run_uv

pytestmark = pytest.mark.slow

TEST_PATHS = ["tests/unit", "tests/integration/grading/test_stored_formats.py"]


def test_suite_passes_on_latest_releases(checkout, tmp_path):
    scripts = make_environment(tmp_path / "env", SUPPORTED_PYTHONS[-1])
    python = ["--python", scripts / "python"]
    run_uv("pip", "install", *python, "--upgrade", "--editable", ".[test]", cwd=checkout)
    # macOS installs the full XGBoost distribution, which can be a release ahead of the CPU build.
    run_uv("pip", "uninstall", *python, "xgboost-cpu")
    run_uv("pip", "install", *python, "--no-deps", "xgboost")
    run_command(scripts / "pytest", "-q", *TEST_PATHS, cwd=checkout)
