"""What Moodle writes and reads, following the named files of moodle/moodle."""

import csv
import io
import re
import zipfile
from dataclasses import dataclass

from support.grading_inputs import format_csv


@dataclass(frozen=True)
class Language:
    """The strings of a language pack that a worksheet contains."""

    titles: str
    hidden_user: str
    submitted: str
    not_submitted: str
    max_grade: str


ENGLISH = Language(
    "Identifier|Full name|Email address|Status|Group|Grade|Maximum grade|Grade can be changed|"
    "Last modified (submission)|Last modified (grade)|Feedback comments",
    "Participant ",
    "Submitted for grading",
    "No submission - Assignment is overdue by: 2 days 1 hour",
    "10.00",
)
GERMAN = Language(
    "ID|Vollständiger Name|E-Mail-Adresse|Status|Gruppe|Bewertung|Bestwertung|"
    "Bewertung kann geändert werden|Zuletzt geändert (Abgabe)|Zuletzt geändert (Bewertung)|"
    "Feedback als Kommentar",
    "Teilnehmer/in",
    "Zur Bewertung abgegeben",
    "Keine Abgabe - Abgabe ist überfällig seit: 2 Tage 1 Stunde",
    "10,00",
)
JAPANESE = Language(
    "ID|フルネーム|メールアドレス|ステータス|グループ|評点|最大評点|評定は変更可能です。|"
    "最終更新日時 (提出)|最終更新日時 (評定)|フィードバックコメント",
    "参加者",
    "評定のために提出済み",
    "提出なし",
    "10.00",
)


def format_submission_path(name, number, filename, is_flat=False):
    """`get_student_prefix` in mod/assign/classes/downloader.php.

    `number` is the participant's or, with a group's name, the group's. The default group has none.
    """
    prefix = name.replace("_", " ") + (f"_{number}" if number else "")
    prefix = re.sub(r"""[&<>"`|':\\/]""", "", prefix)
    return f"{prefix}_assignsubmission_file{'_' if is_flat else '/'}{filename}"


def export_worksheet(
    people, language=ENGLISH, groups=None, details=None, comments=None, is_blind=False
):
    """The download of `assign_grading_table` in mod/assign/gradingtable.php.

    The other arguments are by participant number. `details` has what follows the status of a
    submission, such as its lateness, or None for no submission.
    """
    lines = [language.titles.split("|")]
    for person in people:
        number = person.participant
        detail = (details or {}).get(number, "")
        status = " - ".join(filter(None, [language.submitted, detail]))
        lines.append(
            [
                f"{language.hidden_user}{number}",
                person.full_name,
                f"{person.login}@example.org",
                language.not_submitted if detail is None else status,
                (groups or {}).get(number, ""),
                "",
                language.max_grade,
                "Yes",
                "-" if detail is None else "Monday, 2 March 2026, 10:00 AM",
                "-",
                (comments or {}).get(number, ""),
            ]
        )
    omitted_indices = [1, 2] * is_blind + [4] * (groups is None)
    return format_csv(
        [[cell for i, cell in enumerate(line) if i not in omitted_indices] for line in lines]
    )


def import_worksheet(path, language=ENGLISH, delimiter=","):
    """`process_import_grades` in mod/assign/feedback/offline/locallib.php.

    Return the grades that it sets, and the comments that it sets, by participant number.
    """
    titles = language.titles.split("|")
    text = path.read_text(encoding="utf-8-sig")
    reader = csv.DictReader(io.StringIO(text), delimiter=delimiter)
    # `init` in importgradeslib.php requires these three columns.
    assert {titles[0], titles[5], titles[9]} <= set(reader.fieldnames)
    grades, comments = {}, {}
    for line in reader:
        number = int(line[titles[0]][len(language.hidden_user) :])
        comments[number] = line[titles[10]]
        # `unformat_float` accepts a point and the language's own decimal separator.
        if (text := line[titles[5]].replace(language.max_grade[2], ".")) and float(text) <= 10:
            grades[number] = float(text)
    return grades, comments


def upload_feedback_files(path, participants):
    """`is_valid_filename_for_import` in mod/assign/feedback/file/importziplib.php.

    `participants` is `get_participant_mapping`: the users of each participant number or, in a
    group assignment, of each group id. Return the content that each user receives.
    """
    received = {}
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            for part in name.split("/"):
                fields = part.split("_", 4)
                if fields[2:4] == ["assignsubmission", "file"] and fields[1].isdecimal():
                    users = participants.get(int(fields[1]), [])
                    received |= dict.fromkeys(users, archive.read(name).decode())
    return received
