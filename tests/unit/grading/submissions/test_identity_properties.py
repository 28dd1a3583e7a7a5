"""In generated classes, no score or feedback reaches another student, and clear cases get theirs.

Each person's work has a score of its own, so any misdelivery is visible.
"""

import random
import re
from collections import Counter

import pytest

from support import canvas_platform as canvas
from support import moodle_platform as moodle
from support.grading_inputs import Person
from support.grading_intake import KernelFreeCourse
from treewidgets.grading.course.roster import Student

# Few names, so that namesakes and reversed names are common.
NAMES = ["Wei", "Li", "Ana", "Díaz", "Diaz", "van der Berg", "O'Neil", "李", "Kim 2", "Kim"]
GROUP_NAMES = ["Team A", "Team_B", "team_9", "team_3", "R&D", "7"]
COLUMN = "HW1 (12)"
SEEDS = [range(50), pytest.param(range(50, 1000), marks=pytest.mark.slow)]


def generate_people(rng):
    """Draw all ids from one small range, so that those of different kinds collide."""
    count = rng.randint(3, 9)
    user_ids, participants = rng.sample(range(1, 25), count), rng.sample(range(1, 25), count)
    return [
        Person(rng.choice(NAMES), rng.choice(NAMES), f"login{index}", user_ids[index], number)
        for index, number in enumerate(participants)
    ]


def generate_student_list(rng, people):
    """List some of `people`, under their login, another id, or a number that may be a user id."""
    numbers = rng.sample(range(1, 25), len(people))
    return {
        person: Student(
            rng.choice([person.login, f"s{number}", str(number)]),
            person.full_name,
            rng.choice(["", str(person.user_id), f"lti-{number}"]),
        )
        for person, number in zip(people, numbers, strict=True)
        if rng.random() < 0.6
    }


def generate_plain_path(rng, person, student):
    """Return a label that names `person` outside any platform, and a path with that label."""
    labels = [person.login, person.full_name, f"{person.family}.{person.given}"]
    label = rng.choice([*labels, student.id] if student else labels)
    layout = rng.choice(["{}.ipynb", "{}/hw1.ipynb", "{}/hw1/hw1.ipynb"])
    return label, layout.format(label)


class GeneratedClass:
    """Grades several batches, and records what each person sent."""

    def __init__(self, directory, seed):
        self.rng = random.Random(seed)
        self.people = generate_people(self.rng)
        self.listed = generate_student_list(self.rng, self.people)
        self.course = KernelFreeCourse(directory / str(seed), self.listed.values())
        self.scores = iter(self.rng.sample(range(1, 1000), 100))
        self.sent_scores = {person: [] for person in self.people}
        self.unclear_people = set()
        self.people_by_label = {}
        self.sheet_index = self.rng.choice([0, 0, 1, 2])

    def submit(self, members):
        score = next(self.scores) / 100
        for person in members:
            self.sent_scores[person].append(score)
        return str(score)

    def find_namesakes(self, person):
        name = person.full_name.replace("í", "i")
        return [other for other in self.people if other.full_name.replace("í", "i") == name]

    def grade_batches(self, sheet, add_platform_file, senders, has_plain_files):
        """Grade three batches. `senders` are lists of people, and the sheet may come late."""
        for index in range(3):
            files = {}
            is_plain = has_plain_files and index >= self.sheet_index and self.rng.random() < 0.3
            for members in self.rng.sample(senders, self.rng.randint(1, len(senders))):
                if not is_plain:
                    add_platform_file(files, members)
                    continue
                (person,) = members
                label, path = generate_plain_path(self.rng, person, self.listed.get(person))
                # Nothing could tell two people apart who use the same label.
                if self.people_by_label.setdefault(label, person) is person:
                    files[path] = self.submit(members)
                    if label != person.login:
                        self.unclear_people.add(person)
                    if self.sheet_index:
                        # Before the sheet came, a namesake may have taken this person's id.
                        self.unclear_people.update(self.find_namesakes(person))
            self.course.grade(files, sheet=sheet if index == self.sheet_index else None)

    def check_delivery(self, delivered, expected_people):
        """Check {person: score}: each score is that person's, and the latest where it is clear."""
        for person, score in delivered.items():
            assert float(score) in self.sent_scores[person]
        for person in set(expected_people) - self.unclear_people:
            if self.sent_scores[person]:
                assert float(delivered[person]) == self.sent_scores[person][-1]


def partition_into_groups(rng, people):
    groups = {}
    for person in people:
        groups.setdefault(rng.choice(GROUP_NAMES), []).append(person)
    return groups


def check_canvas_class(generated):
    rng, people = generated.rng, generated.people
    kind = rng.choice(["assignment", "assignment", "quiz", "group"])
    groups = partition_into_groups(rng, people)
    group_names = {members[0]: name for name, members in groups.items()}
    attachment_ids, next_attachment_ids = {}, iter(range(100, 200))

    def add_platform_file(files, members):
        (person,) = members
        attachment_id = next(next_attachment_ids)
        attachment_ids[person.user_id] = [attachment_id]
        filename = rng.choice(
            ["hw1.ipynb", "hw1-1.ipynb"] + ["2026_3_hw1.ipynb"] * (kind != "group")
        )
        name = group_names[person] if kind == "group" else person.sortable_name
        if kind == "quiz":
            path = canvas.format_quiz_name(name, person.user_id, attachment_id, filename)
        else:
            is_late = rng.random() < 0.2
            path = canvas.format_submission_name(
                name, person.user_id, attachment_id, filename, is_late
            )
        files[path] = generated.submit(members)

    sheet = canvas.export_gradebook(people, {COLUMN: "10.00"}, has_split_names=rng.random() < 0.3)
    senders = [[person] for person in (group_names if kind == "group" else people)]
    generated.grade_batches(sheet, add_platform_file, senders, has_plain_files=kind != "group")

    by_user_id = {person.user_id: person for person in people}
    if kind == "quiz":
        # "Kim 2" with the id 1 and "Kim" with the id 21 give the same file name.
        prefixes = {
            person: re.sub(r"\W", "", f"{person.sortable_name}{person.user_id}").replace("í", "i")
            for person in people
        }
        counts = Counter(prefixes.values())
        generated.unclear_people |= {person for person in people if counts[prefixes[person]] > 1}
    if kind == "group" and generated.sheet_index:
        # Without the sheet, the number at the end of a group's name is read as a user id.
        generated.unclear_people |= {key for key, name in group_names.items() if "team_" in name}
    grades = canvas.import_gradebook(generated.course.upload_path)
    generated.check_delivery({by_user_id[key]: cell for (key, _), cell in grades.items()}, people)
    if generated.course.feedback_path.exists():
        pages = canvas.reupload_submissions(generated.course.feedback_path, attachment_ids)
        expected = [] if kind == "quiz" else [by_user_id[key] for key in attachment_ids]
        generated.check_delivery({by_user_id[key]: page for key, page in pages.items()}, expected)


def check_moodle_class(generated):
    rng, people = generated.rng, generated.people
    language = rng.choice([moodle.ENGLISH, moodle.GERMAN, moodle.JAPANESE])
    kind = rng.choice(["individual", "individual", "blind", "group"])
    groups = partition_into_groups(rng, people)
    group_names = {p.participant: name for name, members in groups.items() for p in members}
    if kind == "group":
        participants = dict(
            zip(rng.sample(range(1, 25), len(groups)), groups.values(), strict=True)
        )
    else:
        participants = {person.participant: [person] for person in people}
    downloaded = set()

    def add_platform_file(files, members):
        number = next(key for key, value in participants.items() if value == members)
        names = {
            "group": group_names[members[0].participant],
            "blind": language.hidden_user.strip(),
        }
        name = names.get(kind, members[0].full_name)
        path = moodle.format_submission_path(name, number, "hw1.ipynb", rng.random() < 0.3)
        files[path] = generated.submit(members)
        downloaded.update(members)

    sheet = moodle.export_worksheet(
        people, language, group_names if kind == "group" else None, is_blind=kind == "blind"
    )
    senders = list(participants.values())
    generated.grade_batches(sheet, add_platform_file, senders, kind == "individual")

    by_number = {person.participant: person for person in people}
    grades, _ = moodle.import_worksheet(generated.course.upload_path, language)
    generated.check_delivery({by_number[key]: grade for key, grade in grades.items()}, people)
    if downloaded:
        pages = moodle.upload_feedback_files(generated.course.feedback_path, participants)
        generated.check_delivery(pages, downloaded)


@pytest.mark.parametrize("seeds", SEEDS, ids=["quick", "wide"])
@pytest.mark.parametrize("check_class", [check_canvas_class, check_moodle_class])
def test_scores_and_feedback_reach_only_their_students(tmp_path, check_class, seeds, subtests):
    for seed in seeds:
        with subtests.test(seed=seed):
            check_class(GeneratedClass(tmp_path, seed))
