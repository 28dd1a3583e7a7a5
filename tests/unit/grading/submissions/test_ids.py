"""Creating student ids."""

import random

from treewidgets.grading.submissions.ids import create_student_ids


def test_ids_are_unique_and_valid_directory_names(tmp_path):
    rng = random.Random(0)
    fragments = [*'aA. /\\:*?"<>|[]\n=é', "..", "nul", "CON", "名" * 50]
    labels = {"".join(rng.choices(fragments, k=rng.randint(1, 4))) for _ in range(500)}
    ids = list(create_student_ids({label: label for label in sorted(labels)}, []).values())
    assert len({student.casefold() for student in ids}) == len(labels)
    for student in ids:
        (tmp_path / student).mkdir()
        assert not set(student) & set('/\\:*?"<>|[]\n') and student == student.strip(". ")
    assert len(list(tmp_path.iterdir())) == len(labels)
