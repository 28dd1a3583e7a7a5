"""Grading of a whole class in an nbgrader course.

Each layer imports only those below it:

- `command` parses the arguments of `treewidgets grade`. `release`, `validation` and `gradescope`
  are the other commands, and `formgrader` connects nbgrader's own commands and buttons.
- `pipeline` runs the stages in order. Start reading at `pipeline.batch.grade_batch`.
- `reports` writes the grade sheet, the sheet for upload, the feedback pages and the summary.
- `submissions` finds each student's files in a download and stores them. Canvas, Moodle and any
  further learning platform are in `submissions.platforms`.
- `course` reads the course's settings and assignments and writes nbgrader's gradebook. `result`
  defines what is kept from grading one student.
- `execution` runs a notebook in confined kernels and scores its tests.
- `notebooks` merges a student's cells with the instructor's.
- `options`, `errors` and `limits` are shared by all of these.
"""
