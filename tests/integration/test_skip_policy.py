"""Tests of the hooks in tests/conftest.py that turn a skipped test into a failure."""

import os
import sys

import pytest

from support.commands import ROOT, run_command


@pytest.mark.parametrize(
    "test_source",
    [
        "def test(): pytest.skip('why')",
        "@pytest.mark.xfail\ndef test(): assert False",
        "pytest.importorskip('no_such_package')",
    ],
)
def test_skipped_or_xfailed_test_fails_the_suite(test_source, tmp_path):
    (tmp_path / "conftest.py").write_bytes((ROOT / "tests" / "conftest.py").read_bytes())
    (tmp_path / "test_skipped.py").write_text(f"import pytest\n{test_source}")
    (tmp_path / "test_passing.py").write_text("def test(): pass")
    env_overrides = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": str(ROOT / "tests")}
    process = run_command(
        sys.executable, "-m", "pytest", cwd=tmp_path, check=False, env=os.environ | env_overrides
    )
    assert process.returncode != 0
    assert "may not be skipped" in process.stdout
