"""`treewidgets validate`: a student's notebook against the released checks, by the grading code."""
