"""The nbgrader course: its settings, assignments, roster and gradebook."""
