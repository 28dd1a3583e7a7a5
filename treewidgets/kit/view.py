"""Views: directories of Jupyter configuration that set which JupyterLab features a student sees."""

import os
import sysconfig
from importlib.resources import files
from pathlib import Path

_VIEWS_DIRECTORY = Path(__file__).with_name("views")

# Opens the tour, limits the kernels' threads, and replaces nbgrader's interface by our Validate.
# It also turns off windowed rendering: a cell that is rendered while the saved widgets are being
# restored can fail to find its widget.
STUDENT_VIEW = _VIEWS_DIRECTORY / "student"
# Re-enables nbgrader's Assignment List, which needs a hub's exchange directory.
EXCHANGE_VIEW = _VIEWS_DIRECTORY / "exchange"
# The directory of released assignments, where that is not the bundled one, as on a hub.
RELEASES_VARIABLE = "TREEWIDGETS_RELEASES"


def activate_views(course_directory: Path, *views: Path) -> None:
    """Set this process's environment so that Jupyter loads `views`, earlier ones taking priority.

    Call this before importing the Jupyter application.
    """
    os.environ.update(
        JUPYTER_CONFIG_PATH=os.pathsep.join(map(str, views)),
        # Store settings and layout with the course. The user's own configuration is neither read
        # nor written, so it cannot disable the token or make the server listen on the network.
        JUPYTER_CONFIG_DIR=str(course_directory / ".jupyter"),
        # An editable install has a copy of the JupyterLab extension, which may be out of date.
        JUPYTER_PATH=os.pathsep.join(
            filter(None, [str(files("treewidgets") / "static"), os.environ.get("JUPYTER_PATH")])
        ),
        # A "python3" kernel registered from another environment would lack this package.
        JUPYTER_PREFER_ENV_PATH="1",
        # Let terminals and `!` cells find this environment's executables without activating it.
        PATH=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
    )
