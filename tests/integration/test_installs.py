"""Install the wheel, sdist and git URL on each Python, outside the checkout and without Node."""

import csv
import os
import shutil
import sys
from pathlib import Path

import nbformat
import pytest

from support.commands import LECTURES, TOUR, make_code_cell, run_command, write_notebook
from support.environments import SUPPORTED_PYTHONS, make_environment, run_uv
from support.interactions import move_by_keyboard
from support.sample_answers import get_model_answers, get_question_points, make_submission
from support.student_view import run_tour
from tools.browser import open_notebook
from tools.jupyter_server import make_isolated_environment, run_jupyter_server

pytestmark = pytest.mark.slow

LECTURE_SOURCE = """import treewidgets as tw
boston = tw.load_dataset("boston")
tw.PartitionViewer(boston[["lstat"]], boston["medv"], n_splits=2)"""


@pytest.fixture(scope="module", params=SUPPORTED_PYTHONS)
def scripts_directory(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp("install") / "mon environnement é"
    yield make_environment(directory, request.param)
    shutil.rmtree(directory)


@pytest.fixture
def path_without_node(scripts_directory, tmp_path):
    (tools_directory := tmp_path / "tools").mkdir()
    for program in Path(shutil.which("git")).parent.iterdir():
        if not program.name.startswith(("node", "npm", "npx")):
            (tools_directory / program.name).symlink_to(program)
    return f"{scripts_directory}{os.pathsep}{tools_directory}"


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_installed_commands_run_without_node(
    source, scripts_directory, path_without_node, distributions, checkout, browser, tmp_path
):
    package = distributions.get(source, f"git+{checkout.as_uri()}")
    install = ["pip", "install", "--reinstall-package", "treewidgets"]
    path_override = {"PATH": path_without_node}
    run_uv(
        *install,
        "--python",
        scripts_directory / "python",
        package,
        cwd=tmp_path,
        env=os.environ | path_override,
    )
    (home := tmp_path / "Zoë Q").mkdir()
    program, process_options = (
        scripts_directory / "treewidgets",
        {"cwd": home, "env": make_isolated_environment(home) | path_override},
    )

    write_notebook(home / "mes leçons" / "short.ipynb", make_code_cell(LECTURE_SOURCE))
    with (
        run_jupyter_server([program, "lab", "mes leçons"], **process_options) as server,
        open_notebook(browser, server, "short.ipynb") as lab,
    ):
        lab.run_all()
        move_by_keyboard(lab.get_widget(0))
    assert all((home / "mes leçons" / name).exists() for name in LECTURES)

    # Only the wheel publishes the whole course, since the sdist and git build the same wheel.
    lecture_options = [] if source == "wheel" else ["--lectures", "brief"]
    write_notebook(home / "brief" / TOUR, make_code_cell(LECTURE_SOURCE))
    run_command(program, "publish", "mon site", *lecture_options, **process_options)
    assert "data-treewidgets-state" in (home / "mon site/00-tour.html").read_text(encoding="utf-8")

    course = shutil.copytree(checkout / "assignments", home / "mon cours")
    (home / "copies").mkdir()
    nbformat.write(
        make_submission("ps1-splits", get_model_answers("ps1-splits")), home / "copies/Zoë.ipynb"
    )
    run_command(program, "grade", "ps1-splits", "copies", "--course", course, **process_options)
    with (course / "grades" / "ps1-splits.csv").open(encoding="utf-8-sig") as sheet:
        [row] = csv.DictReader(sheet)
    assert float(row["score"]) == sum(get_question_points("ps1-splits").values())


def test_readme_lab_command_works_in_fresh_clone(checkout, browser, tmp_path):
    clone = tmp_path / "mon clone é"
    run_command("git", "clone", checkout, clone)
    command = [sys.executable, clone / "run.py", "lab", tmp_path / "course"]
    run_command(*command, "--help")
    with (
        run_jupyter_server(command, env=make_isolated_environment(tmp_path)) as server,
        open_notebook(browser, server) as lab,
    ):
        run_tour(lab)
    assert "Creating" not in server.log
    freeze = ["pip", "freeze", "--exclude-editable", "--exclude=pip", "--python", clone / ".venv"]
    installed = set(run_uv(*freeze).stdout.split())
    assert len(installed) > 100
    assert installed <= set((clone / "requirements.lock").read_text("utf-8").split())
    assert run_command("git", "status", "--porcelain", cwd=clone).stdout == ""


def test_run_script_rebuilds_moved_environment_then_needs_no_network(checkout, tmp_path):
    run_command("git", "clone", checkout, tmp_path / "before")
    run_command(sys.executable, tmp_path / "before/run.py", "lab", "--help")
    clone = (tmp_path / "before").rename(tmp_path / "after")
    command = [sys.executable, clone / "run.py", "lab", "--help"]
    assert "usage:" in run_command(*command).stdout

    offline = os.environ | {"UV_OFFLINE": "1", "UV_CACHE_DIR": str(tmp_path / "empty cache")}
    assert run_command(*command, env=offline).stdout.startswith("usage:")
