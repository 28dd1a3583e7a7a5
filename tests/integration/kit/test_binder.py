"""Binder's image, rebuilt without Docker from the Dockerfile that repo2docker writes."""

import os
import re
import shlex
import shutil
import sys
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from support.commands import ASSIGNMENTS, LECTURES, read_files, run_command
from support.environments import SUPPORTED_PYTHONS, make_environment, run_uv
from support.leaks import find_leaks
from support.student_view import assert_student_view, run_tour
from tools.browser import open_notebook
from tools.jupyter_server import make_isolated_environment, run_jupyter_server

pytestmark = pytest.mark.slow

# mybinder.org stops a session at 2 GB, and promises it 1 GB.
MAX_MEMORY_MB = 1000
# The packages of the base conda environment that the course uses. PyPI has the same versions.
PREINSTALLED_PACKAGES = (
    "ipykernel|ipywidgets|jupyterlab|nbclient|nbformat|notebook"
    "|jupyter[-_](client|offlinenotebook|resource-usage|server)"
)


@pytest.fixture(scope="module")
def image(checkout, tmp_path_factory):
    user = ["--user-name", "jovyan", "--user-id", "1000"]
    dockerfile = run_command(
        sys.executable, "-m", "repo2docker", "--no-build", *user, checkout
    ).stdout
    dockerfile = dockerfile.replace("\\\n", " ")
    version = re.search(r"environment-2epy-2d3-2e(\d+)", dockerfile).expand(r"3.\1")
    assert version == SUPPORTED_PYTHONS[0]
    lock = files("repo2docker.buildpacks.conda") / f"environment.py-{version}-linux-64.lock"
    pins = [
        f"{m[1]}=={m['v']}"
        for m in re.finditer(rf"/({PREINSTALLED_PACKAGES})-(?P<v>\d[^-]*)-", lock.read_text())
    ]
    assert any(pin.startswith("jupyterlab==") for pin in pins)

    root = tmp_path_factory.mktemp("binder")
    home, scripts_directory = (
        root / "jovyan",
        make_environment(root / "notebook", version, "--seed"),
    )
    home.mkdir()
    run_uv("pip", "install", "--python", scripts_directory / "python", *pins)
    env = make_isolated_environment(home) | {
        "REPO_DIR": str(home),
        "NB_PYTHON_PREFIX": str(scripts_directory.parent),
        "KERNEL_PYTHON_PREFIX": str(scripts_directory.parent),
        "PATH": f"{scripts_directory}:{os.defpath}",
    }
    replay_dockerfile(
        dockerfile[dockerfile.index("COPY --chown=1000:1000 src/") :], checkout, home, env
    )
    return SimpleNamespace(
        home=home, scripts_directory=scripts_directory, env=env, files=read_files(home)
    )


def replay_dockerfile(steps, checkout, home, env):
    """Execute each RUN instruction and each COPY from the repository, in order."""
    for instruction, _, arguments in (line.partition(" ") for line in steps.splitlines()):
        if instruction == "RUN":
            run_command("sh", "-c", arguments, cwd=home, env=env)
        elif instruction == "COPY" and (source := shlex.split(arguments)[-2]).startswith("src/"):
            name = source.removeprefix("src/")
            if (checkout / name).is_dir():
                shutil.copytree(checkout / name, home / name, dirs_exist_ok=True)
            else:
                (home / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(checkout / name, home / name)


@pytest.fixture(scope="module")
def server(image):
    command = [image.scripts_directory / "jupyter-lab", "--allow-root"]
    with run_jupyter_server(
        command, env=image.env, prefix="/user/a-b-c/", cwd=image.home
    ) as server:
        yield server


def test_working_tree_holds_only_student_files(image):
    assert set(image.files) - {".treewidgets/manifest.json"} == {
        *LECTURES,
        *(f"assignments/{id}/{id}.ipynb" for id in ASSIGNMENTS),
    }
    assert find_leaks(image.files) == []


def test_server_opens_tour_in_student_view(browser, server):
    with open_notebook(browser, server) as lab:
        assert_student_view(lab)
        run_tour(lab)


def read_peak_memory_mb(process):
    """Return the sum of the peak resident memory of `process` and its descendants."""
    processes = [process, *process.children(recursive=True)]
    statuses = (Path(f"/proc/{each.pid}/status").read_text() for each in processes)
    return sum(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) for status in statuses) * 1024 / 1e6


@pytest.mark.parametrize("lecture", LECTURES)
def test_lecture_and_server_fit_in_memory_limit(browser, server, lecture):
    server.stop_kernels()
    with open_notebook(browser, server, lecture) as lab:
        lab.run_all()
        peak = read_peak_memory_mb(psutil.Process(server.process.pid))
    print(f"{lecture}: {peak:.0f} MB")
    assert peak < MAX_MEMORY_MB


def test_post_build_refuses_to_run_outside_image(checkout):
    process = run_command(sys.executable, ".binder/postBuild", cwd=checkout, check=False)
    assert "Only repo2docker" in process.stderr
    assert (checkout / "pyproject.toml").exists()
