"""Settings for nbgrader's commands and Formgrader. Run them from this directory."""

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "treewidgets"

# The same time for a cell as `treewidgets grade` allows.
c.Execute.timeout = 60

# Without this, `nbgrader autograde` gives 0 to a right answer whose check was deleted.
c.OverwriteCells.add_missing_cells = True

# `nbgrader collect` takes a resubmission too, as Formgrader's Collect button does.
c.ExchangeCollect.update = True

# Generate Feedback writes pages without hidden tests, Generate keeps the marks of a graded
# assignment, and the Autograde button confines students' code. See docs/grading.md.
c.GenerateFeedback.exporter_class = "treewidgets.grading.formgrader.FeedbackExporter"
c.GenerateAssignment.exporter_class = "treewidgets.grading.formgrader.AssignmentExporter"
c.Autograde.exporter_class = "treewidgets.grading.formgrader.AutogradeExporter"

# Without this, a script in a student's answer runs on the marker's page in Formgrader.
c.HTMLExporter.preprocessors = ["treewidgets.grading.formgrader.MarkingPreprocessor"]
