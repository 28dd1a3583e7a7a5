"""What Canvas writes and reads, following the named files of instructure/canvas-lms."""

import csv
import io
import re
import zipfile
from pathlib import PurePath

from support.grading_inputs import format_csv


def format_submission_name(sortable_name, user_id, attachment_id, filename, is_late=False):
    """`get_filename` and `sanitize_user_name` in lib/content_zipper.rb."""
    name = re.sub(r"_(\d+)_", r"\1", sortable_name).lower()
    prefix = "_".join([name, *["LATE"] * is_late, str(user_id)])
    return f"{re.sub(r'\W', '', prefix)}_{attachment_id}_{filename}"


def format_anonymous_name(anonymous_id, attachment_id, filename, is_late=False):
    """`get_filename` in lib/content_zipper.rb, with an id from lib/anonymity.rb."""
    return f"{'LATE_' * is_late}anon_{anonymous_id}_{attachment_id}_{filename}"


def format_quiz_name(sortable_name, user_id, attachment_id, filename, question_id=55):
    """`question_attachment_filename` in app/models/quizzes/quiz_submission_zipper.rb."""
    name = re.sub(r"_(\d+)_", r"-\1-", sortable_name) + str(user_id)
    name = re.sub(r"[^-\w]", "", name.replace(" ", "_"), flags=re.ASCII).lower()
    return f"{name}_question_{question_id}_{attachment_id}_{filename}"


def export_gradebook(people, assignments, grades=None, has_split_names=False, delimiter=","):
    """`csv_data` in lib/gradebook_exporter.rb.

    `assignments` maps a column's title to its points, and `grades` maps (user id, title) to a cell.
    """
    name_titles = ["LastName", "FirstName"] if has_split_names else ["Student"]
    identity_titles = [*name_titles, "ID", "SIS User ID", "SIS Login ID", "Section"]
    padding = [""] * (len(identity_titles) - 1)
    lines = [
        [*identity_titles, "Notes", *assignments, "Current Score"],
        ["", *padding, "", *["Manual Posting"] * len(assignments), ""],
        ["    Points Possible", *padding, "", *assignments.values(), "(read only)"],
    ]
    for person in people:
        names = [person.family, person.given] if has_split_names else [person.sortable_name]
        cells = [(grades or {}).get((person.user_id, title), "") for title in assignments]
        identity = [person.user_id, f"00{person.user_id}0", person.login, "Section 1"]
        lines.append([*names, *identity, "", *cells, ""])
    return format_csv(lines, delimiter)


def import_gradebook(path, grades=None):
    """`parse!` in lib/gradebook_importer.rb. Return `grades` after every cell has been applied."""
    text = path.read_text(encoding="utf-8-sig")
    first_line = text.partition("\n")[0]
    delimiter = ";" if first_line.count(";") > first_line.count(",") else ","
    header, *lines = csv.reader(io.StringIO(text), delimiter=delimiter)
    id_index = 2 if header[:2] == ["LastName", "FirstName"] else 1
    assert (id_index == 2 or "Student" in header[0]) and "ID" in header[id_index]
    first_assignment_index = header.index("Section") + 1
    assert len(header) > first_assignment_index
    grades = dict(grades or {})
    for line in lines:
        if "Points Possible" not in line[0] and line[id_index]:
            for title, cell in list(zip(header, line, strict=True))[first_assignment_index:]:
                grades[int(line[id_index]), title] = cell.strip().replace(",", ".")
    return {key: cell for key, cell in grades.items() if cell}


def reupload_submissions(path, attachment_ids):
    """`infer_comment_context_from_filename` in app/models/abstract_assignment.rb.

    `attachment_ids` has the attachments of each latest attempt, by user id or anonymous id. Return
    the content that each of those users receives. Canvas ignores any other file.
    """
    received = {}
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            fields = [field for field in PurePath(name).name.split("_") if field != "LATE"]
            if fields[0] == "anon":
                user, attachment_id = fields[1], int(fields[2])
            else:
                user, attachment_id = [int(field) for field in fields if field.isdecimal()][:2]
            if attachment_id in attachment_ids.get(user, ()) and not fields[-1].startswith("link"):
                received[user] = archive.read(name).decode()
    return received
