"""Turn a student's notebook files into an execution plan, without running any code.

1. `cells` reads a submitted notebook, and `template` describes the instructor's.
2. `selection` picks the file to grade for each notebook of the assignment.
3. `matching` pairs the student's cells with the template's slots.
4. `merging` combines both into a list of steps, with the `misplaced_text` of blank answers.
5. `planning` orders the steps by their dependencies, and `notes` reports the changes.

`parsing`, `names`, `imports`, `statements` and `dependencies` are the static analysis that these
stages use.
"""
