"""nbgrader configuration for every user of the hub: the exchange and the teachers' course."""

import sys
from pathlib import Path

c = get_config()  # noqa: F821

c.Exchange.root = str(Path(sys.prefix).parent / "exchange")
c.CourseDirectory.course_id = "treewidgets"
c.ExchangeCollect.update = True

# A teacher's server starts in their home directory, and Formgrader must find the course below it.
# A command that is run in any other directory uses that directory, as usual.
course_directory = Path.cwd() / "assignments"
if Path.cwd() == Path.home().resolve() and (course_directory / "source").is_dir():
    c.CourseDirectory.root = str(course_directory)

# As in the kit's course, so that no copy of it can send students a page with the hidden tests.
c.GenerateFeedback.exporter_class = "treewidgets.grading.formgrader.FeedbackExporter"
c.GenerateAssignment.exporter_class = "treewidgets.grading.formgrader.AssignmentExporter"
c.Autograde.exporter_class = "treewidgets.grading.formgrader.AutogradeExporter"

# Without this, a script in a student's answer runs on the marker's page in Formgrader.
c.HTMLExporter.preprocessors = ["treewidgets.grading.formgrader.MarkingPreprocessor"]
