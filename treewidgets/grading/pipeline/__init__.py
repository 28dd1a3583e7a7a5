"""The stages of grading in order: `batch` for one run of the command, `grader` for one student."""
