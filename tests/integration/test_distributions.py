"""Tests of the files in the wheel and the sdist."""

import tarfile
import zipfile

import pytest

from support.commands import ASSIGNMENTS, LECTURES, ROOT, read_files, run_command
from support.leaks import find_leaks


@pytest.fixture(scope="module")
def archive_files(distributions):
    with zipfile.ZipFile(distributions["wheel"]) as wheel:
        wheel_files = {name: wheel.read(name) for name in wheel.namelist()}
    with tarfile.open(distributions["sdist"]) as sdist:
        sdist_files = {
            member.name.partition("/")[2]: sdist.extractfile(member).read() for member in sdist
        }
    return {"wheel": wheel_files, "sdist": sdist_files}


def test_find_leaks_detects_every_source_notebook():
    assert find_leaks(read_files(ROOT / "assignments" / "source")) == [
        f"{name}/{name}.ipynb" for name in ASSIGNMENTS
    ]


@pytest.mark.parametrize("kind", ["wheel", "sdist"])
def test_distribution_excludes_solutions_and_student_data(archive_files, kind):
    files = archive_files[kind]
    assert find_leaks(files) == []
    assert b"student data" not in files.values()
    assert not [name for name in files if "assignments/source" in name or name.startswith("tests")]


@pytest.mark.parametrize(
    ("kind", "bundle_prefix"), [("wheel", "treewidgets/bundled/"), ("sdist", "")]
)
def test_distribution_includes_package_lectures_data_and_assignments(
    archive_files, kind, bundle_prefix
):
    expected = {
        *run_command("git", "ls-files", "treewidgets", cwd=ROOT).stdout.splitlines(),
        *(f"{bundle_prefix}course/{name}" for name in LECTURES),
        *(f"{bundle_prefix}data/{path.name}" for path in (ROOT / "data").iterdir()),
        *(f"{bundle_prefix}assignments/release/{name}/{name}.ipynb" for name in ASSIGNMENTS),
    }
    assert expected - set(archive_files[kind]) == set()
