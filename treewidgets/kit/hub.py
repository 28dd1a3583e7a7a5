"""Entry point of a student's server on JupyterHub: `python -m treewidgets.kit.hub`."""

import os
from pathlib import Path

from treewidgets.kit.view import EXCHANGE_VIEW, RELEASES_VARIABLE, STUDENT_VIEW, activate_views
from treewidgets.kit.workspace import DEFAULT_COURSE_DIRECTORY, LECTURES, copy_course


def main() -> None:
    """Serve the student's copy of the lectures. Assignments come from nbgrader's exchange."""
    course_directory = DEFAULT_COURSE_DIRECTORY.expanduser()
    activate_views(course_directory, EXCHANGE_VIEW, STUDENT_VIEW)
    release_directory = _find_release_directory()
    os.environ[RELEASES_VARIABLE] = str(release_directory)
    fetched_assignments = {
        path.name: path
        for path in release_directory.glob("*/")
        if (course_directory / path.name).is_dir()
    }
    copy_course(course_directory, LECTURES | fetched_assignments)
    # The working directory is both the server's root and where nbgrader fetches assignments to.
    os.chdir(course_directory)

    # Imported last, because Jupyter reads the environment variables at import time.
    from jupyterhub.singleuser import main as run_single_user_server

    run_single_user_server()


def _find_release_directory() -> Path:
    """Return the directory of nbgrader's exchange that holds the released assignments."""
    from nbgrader.apps import NbGrader

    application = NbGrader()
    application.load_config_file()
    config = application.config
    return Path(config.Exchange.root, config.CourseDirectory.course_id, "outbound")


if __name__ == "__main__":
    main()
