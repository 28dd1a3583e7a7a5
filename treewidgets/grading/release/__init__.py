"""`treewidgets release`: checking an assignment, and then regenerating the students' copy."""
