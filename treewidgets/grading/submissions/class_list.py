"""The class as nbgrader's student list and the platform's sheet describe it.

A submission gets a line of the sheet only if its id or name fits that line and no other.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from treewidgets.grading.course.roster import Student
from treewidgets.grading.submissions.names import NameIndex, NameOrder
from treewidgets.grading.submissions.platforms import PLATFORMS
from treewidgets.grading.submissions.platforms.sheets import LineMatch, PlatformSheet, SheetStudent
from treewidgets.grading.submissions.uploads import Sender


class ClassList:
    """nbgrader's `students`, each linked to their line of `sheet` where that is certain."""

    def __init__(self, students: Iterable[Student], sheet: PlatformSheet | None) -> None:
        self.students = {student.id: student for student in students}
        self.students_by_name = NameIndex((item.name, item) for item in self.students.values())
        self.sheet = sheet
        self._lines_by_login: dict[str, list[SheetStudent]] = defaultdict(list)
        for line in sheet.students if sheet else []:
            local_parts = [login.partition("@")[0] for login in line.logins]
            for login in set(map(_normalize_login, [line.label, *line.logins, *local_parts])):
                self._lines_by_login[login].append(line)
        self.lines_by_student_id = {
            student.id: linked_line
            for student in self.students.values()
            if (linked_line := self._find_line(student))
        }

    def match_sender(self, sender: Sender) -> LineMatch:
        """Return the lines that belong to `sender`, judged by the file name alone."""
        if not self.sheet:
            return LineMatch()
        if sender.platform == self.sheet.platform:
            return PLATFORMS[sender.platform].match_sender(sender, self.sheet)
        find_lines = self.sheet.students_by_name.find_items
        if sender.platform:
            lines = find_lines(sender.label_name, PLATFORMS[sender.platform].name_order)
        else:
            lines = self._lines_by_login.get(_normalize_login(sender.label), [])
            # "libo_9" is the id that the student's own download would give them.
            name, _, user_id = sender.label.rpartition("_")
            lines = (
                lines
                or [line for line in find_lines(name, NameOrder.UNKNOWN) if line.user_id == user_id]
                or find_lines(sender.label.partition("@")[0], NameOrder.UNKNOWN)
            )
        if lines[1:]:
            labels = " and ".join(line.label for line in lines)
            return LineMatch(remark=f"Its name fits {labels}.", is_conflict=True)
        return LineMatch(tuple(lines), "" if lines else "No line has its name or login.")

    def match_label(self, label: str) -> LineMatch:
        """Return the line of the student whom the instructor calls `label`."""
        return self.match_row(label, [Sender(label)])

    def match_row(
        self, student_id: str, senders: Sequence[Sender], assigned_labels: Sequence[str] = ()
    ) -> LineMatch:
        """Return the lines of a row, whose `senders` start with that of the attempt that counts."""
        if not self.sheet:
            return LineMatch()
        if assigned_labels:
            lines = [line for label in assigned_labels for line in self.match_label(label).students]
            remark = "" if lines else f"No line is {' or '.join(assigned_labels)}."
            return LineMatch(
                tuple(dict.fromkeys(lines)), remark, is_group=len(lines) > 1, is_assigned=True
            )
        linked_line = self.lines_by_student_id.get(student_id)
        if own_senders := [sender for sender in senders if sender.platform == self.sheet.platform]:
            match = self.match_sender(max(own_senders, key=lambda sender: bool(sender.user_id)))
            if not (linked_line and match.students) or linked_line in match.students:
                return match
            # Without the sheet, a student who is not on the list can take the id of a namesake.
            remark = (
                f"Its id belongs to {linked_line.label}, but its download to "
                f"{match.students[0].label}. Use --remove, and grade their files again."
            )
            if senders[0] in own_senders:
                return replace(match, remark=remark)
            return LineMatch(remark=remark, is_conflict=True)
        if linked_line:
            return LineMatch((linked_line,))
        student = self.students.get(student_id, Student(student_id))
        if (student.name or student.lms_user_id) and not senders[0].platform:
            # The list says who this is, so a resemblance of the id to a name proves nothing.
            return LineMatch(remark="Its entry on nbgrader's student list fits no single line.")
        matches = [self.match_sender(sender) for sender in senders]
        if len({match.students for match in matches if match.students}) > 1:
            return LineMatch(remark="Its attempts fit different lines.", is_conflict=True)
        return max(matches, key=lambda match: bool(match.students))

    def _find_line(self, student: Student) -> SheetStudent | None:
        """Link by account id, then by email address or login, and then by a unique name."""
        if not self.sheet:
            return None
        namesakes = self.sheet.students_by_name.find_items(student.name, NameOrder.GIVEN_FIRST)
        if PLATFORMS[self.sheet.platform].has_account_ids and student.lms_user_id.isdecimal():
            owner = self.sheet.students_by_user_id.get(student.lms_user_id)
            lines = [owner] if owner else []
            may_match_name = False
        else:
            lines = []
            may_match_name = True
        for login in filter(None, [student.email, student.id]):
            lines = lines or self._lines_by_login.get(_normalize_login(login), [])
        if not lines and may_match_name:
            listed = self.students_by_name.find_items(student.name, NameOrder.GIVEN_FIRST)
            lines = namesakes if len(listed) == 1 else []
        if len(lines) == 1 and (lines[0] in namesakes or not namesakes):
            return lines[0]
        return None


def _normalize_login(login: str) -> str:
    return unicodedata.normalize("NFC", login).casefold()
