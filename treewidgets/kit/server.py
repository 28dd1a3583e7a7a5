"""The Jupyter Server extension behind the Validate button and the notices of updated files."""

import asyncio
import html
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from jupyter_server.base.handlers import APIHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado import web

from treewidgets import bundle
from treewidgets.kit.manifest import take_notices
from treewidgets.kit.view import RELEASES_VARIABLE


class ValidateHandler(APIHandler):
    """Responds with the output of `treewidgets validate --json`, or with `{"error": message}`."""

    @web.authenticated
    async def post(self) -> None:
        self.finish(json.dumps(await self.validate_notebook()))

    async def validate_notebook(self) -> dict[str, Any]:
        path = self.get_argument("path", None) or (self.get_json_body() or {})["path"]
        root = Path(self.contents_manager.root_dir)
        # Symbolic links are not resolved, since the file browser follows them too.
        notebook = Path(os.path.normpath(root / path))
        if not notebook.is_relative_to(root):
            raise web.HTTPError(403, f"{path} is outside the server's directory.")
        releases = os.environ.get(RELEASES_VARIABLE, bundle.STUDENT_ASSIGNMENTS_DIRECTORY)
        # With -P, a student's own module cannot shadow one that the command imports.
        command = [sys.executable, "-P", "-m", "treewidgets", "validate", "--json"]
        # The server's event loop does not support subprocesses on Windows.
        process = await asyncio.to_thread(
            subprocess.run,
            [*command, f"--releases={releases}", str(notebook)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
        )
        if not process.stdout:
            return {"error": process.stderr.strip().removeprefix("treewidgets validate: ")}
        return json.loads(process.stdout)


class AssignmentListValidateHandler(ValidateHandler):
    """Gives the same results in the format that the button in nbgrader's Assignment List shows."""

    @web.authenticated
    async def post(self) -> None:
        report = await self.validate_notebook()
        if "error" in report:
            self.finish(json.dumps({"success": False, "value": report["error"]}))
            return
        failures = [("The notebook", warning) for warning in report["warnings"]] + [
            (question["title"], "\n".join(question[key] for key in ("result", "hint", "code")))
            for question in report["questions"]
            if question["status"] == "failed"
        ]
        failed = [{"source": title, "error": html.escape(text.strip())} for title, text in failures]
        self.finish(json.dumps({"success": True, "value": {"failed": failed} if failed else {}}))


class NoticesHandler(APIHandler):
    """Responds with the notices of updated files that no browser has received yet."""

    @web.authenticated
    def post(self) -> None:
        self.finish(json.dumps(take_notices(Path(self.contents_manager.root_dir))))


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    handlers = {
        "api/treewidgets/validate": ValidateHandler,
        "api/treewidgets/notices": NoticesHandler,
        "assignments/validate": AssignmentListValidateHandler,
    }
    routes = [(url_path_join(server.base_url, url), handler) for url, handler in handlers.items()]
    server.web_app.add_handlers(".*$", routes)
    # The JupyterLab extension calls these handlers only if this option is set.
    server.web_app.settings.setdefault("page_config_data", {})["treewidgetsServer"] = "true"
