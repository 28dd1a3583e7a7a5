"""The configuration of an nbgrader course and the directories that it defines."""

import math
import os
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from traitlets.config.loader import Config, PyFileConfigLoader

from treewidgets.grading import limits
from treewidgets.grading.course.plugins import use_course_directory
from treewidgets.grading.errors import GradingError

CONFIG_FILENAME = "nbgrader_config.py"
DEFAULT_EXCHANGE_DIRECTORY = "/usr/local/share/nbgrader/exchange"
# The classes from which nbgrader's `Execute` inherits its `timeout`, most specific first.
EXECUTE_SECTIONS = ("Execute", "ExecutePreprocessor", "NotebookClient")


class Course:
    """The course at `root`, configured as nbgrader's own commands would be in that directory."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.config = _load_config(self.root)
        self.config.CourseDirectory.root = str(self.root)
        self.layout = CourseDirectory(config=self.config)
        self.grades_directory = self.root / "grades"
        self.work_directory = self.grades_directory / ".work"

    @property
    def cell_timeout(self) -> int:
        """The time limit for one cell in seconds: `c.Execute.timeout`, if the course sets it."""
        sections = (self.config[name] for name in EXECUTE_SECTIONS)
        timeouts = (section["timeout"] for section in sections if "timeout" in section)
        timeout = next(timeouts, limits.DEFAULT_CELL_TIMEOUT)
        if not isinstance(timeout, int | float | None):
            raise GradingError(
                f"c.Execute.timeout in {CONFIG_FILENAME} must be a number of seconds, "
                f"got {timeout!r}."
            )
        return math.ceil(timeout) if timeout and timeout > 0 else limits.UNLIMITED_CELL_TIMEOUT

    @property
    def excluded_student_ids(self) -> frozenset[str]:
        """The ids in `c.CourseDirectory.student_id_exclude`."""
        return frozenset(map(str.strip, self.layout.student_id_exclude.split(","))) - {""}

    def get_source_directory(self, assignment_name: str) -> Path:
        return self._format_path(self.layout.source_directory, ".", assignment_name)

    def get_autograded_directory(self, student_id: str, assignment_name: str) -> Path:
        return self._format_path(self.layout.autograded_directory, student_id, assignment_name)

    def get_feedback_directory(self, student_id: str, assignment_name: str) -> Path:
        return self._format_path(self.layout.feedback_directory, student_id, assignment_name)

    def list_assignments(self) -> list[str]:
        """Return the sorted names of the assignments that have a source notebook."""
        pattern = os.path.relpath(self.get_source_directory("*") / "*.ipynb", self.root)
        name_index = Path(pattern).parts.index("*")
        names = {path.relative_to(self.root).parts[name_index] for path in self.root.glob(pattern)}
        return sorted(name for name in names if not name.startswith("."))

    def get_private_paths(self) -> list[Path]:
        """Return the directories that may hold solutions, grades or students' work."""
        exchange_directory = Path(self.config.Exchange.get("root", DEFAULT_EXCHANGE_DIRECTORY))
        return [self.root, exchange_directory, Path.home()]

    def _format_path(self, nbgrader_step: str, student_id: str, assignment_name: str) -> Path:
        return Path(self.layout.format_path(nbgrader_step, student_id, assignment_name))


def _load_config(root: Path) -> Config:
    """Merge the configuration files on Jupyter's path. The one in `root` takes precedence."""
    config = Config()
    for directory in [*reversed(jupyter_config_path()), str(root)]:
        path = Path(directory, CONFIG_FILENAME).absolute()
        if path.is_file():
            try:
                with use_course_directory(root):
                    config.merge(PyFileConfigLoader(str(path)).load_config())
            except Exception as error:
                raise GradingError(f"{path} does not run: {error!r}. Correct it.") from error
    return config
