"""Tests of the `treewidgets lab` command and its server, without a browser."""

import json
import re
import shutil

import psutil
import requests

from support.commands import LECTURES, ROOT, TOUR, get_command_error, read_files
from tools.jupyter_server import (
    TREEWIDGETS_EXECUTABLE,
    find_free_port,
    make_isolated_environment,
    run_server,
)


def test_invalid_directory_fails_with_one_line_error(tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert "is a file" in get_command_error("lab", tmp_path / "notes")
    assert "quotes" in get_command_error("lab", "my", "course", cwd=tmp_path)
    shutil.copytree(ROOT / "assignments" / "source", tmp_path / "assignments" / "source")
    assert "contains the solutions" in get_command_error("lab", tmp_path)
    assert not list(tmp_path.glob("*.ipynb"))


def test_server_requires_token_on_localhost_despite_user_config(tmp_path):
    config_directory = tmp_path / ".jupyter"
    config_directory.mkdir()
    insecure_config = {
        "ServerApp": {"allow_remote_access": True},
        "IdentityProvider": {"token": ""},
    }
    (config_directory / "jupyter_server_config.json").write_text(json.dumps(insecure_config))
    files_before = read_files(config_directory)
    url = f"http://localhost:{(port := find_free_port())}/"
    command = [TREEWIDGETS_EXECUTABLE, "lab", "--no-browser", "--port", str(port)]
    with run_server(command, url, env=make_isolated_environment(tmp_path), cwd=tmp_path) as server:
        connections = psutil.Process(server.process.pid).net_connections()
        listening_addresses = {
            connection.laddr.ip
            for connection in connections
            if connection.status == psutil.CONN_LISTEN
        }
        assert listening_addresses in ({"127.0.0.1"}, {"127.0.0.1", "::1"})
        assert requests.get(f"{url}api/contents").status_code == 403
        server.token = re.search(rf"{url}lab/tree/{TOUR}\?token=(\w+)", server.log)[1]
        listed_names = {
            entry["name"] for entry in server.request_api("GET", "api/contents").json()["content"]
        }
    assert listed_names == {*LECTURES, "assignments"}
    assert (tmp_path / "treewidgets-course" / TOUR).is_file()
    assert read_files(config_directory) == files_before
