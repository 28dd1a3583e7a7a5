"""Finding rows that may belong to one student, for a note. No row is merged on this evidence."""

from collections.abc import Collection

from treewidgets.grading.submissions.class_list import ClassList
from treewidgets.grading.submissions.identity import match_rows
from treewidgets.grading.submissions.names import NameIndex, NameOrder
from treewidgets.grading.submissions.records import SubmissionRecord
from treewidgets.grading.submissions.store import SubmissionStore


def find_possible_duplicates(
    student_ids: Collection[str], class_list: ClassList, store: SubmissionStore
) -> dict[str, list[str]]:
    """Return, for each of `student_ids`, the others that have its user id or, in any order, name.

    Two rows in the same layout with the same name are namesakes, and so are two rows that the
    platform's sheet has confirmed.
    """
    records = store.records
    students = [class_list.students[key] for key in student_ids if key in class_list.students]
    names = [(student.name or student.id, student.id) for student in students]
    names += [(record.sender.label_name, student_id) for student_id, record in records.items()]
    index = NameIndex(names)
    confirmed_ids = {key for key, match in match_rows(class_list, store).items() if match.students}
    pairs = {
        (student_id, other_id)
        for name, student_id in names
        for other_id in index.find_items(name, NameOrder.UNKNOWN)
        if _get_layout(records.get(student_id)) != _get_layout(records.get(other_id))
        if not {student_id, other_id} <= confirmed_ids
    }
    ids_by_user: dict[tuple[str, str], str] = {}
    for student_id, record in records.items():
        if record.sender.user_id:
            user = record.sender.platform, record.sender.user_id
            pairs.add((student_id, ids_by_user.setdefault(user, student_id)))
    duplicates: dict[str, list[str]] = {}
    for student_id, other_id in sorted(pairs | {(second, first) for first, second in pairs}):
        if student_id != other_id:
            duplicates.setdefault(student_id, []).append(other_id)
    return duplicates


def _get_layout(record: SubmissionRecord | None) -> str:
    if record is None:
        return "missing"
    return record.sender.platform or ("exchange" if record.timestamp else "files")
