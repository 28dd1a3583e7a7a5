"""The JSON formats of `attempts.json`, `receipt.json` and `result.json` in `grades/.work/`.

The keys are a stored format: instructors' courses contain files that earlier releases wrote. This
is the only module that knows them, so a field can be renamed without changing its key.
"""

from dataclasses import replace
from typing import Any

from treewidgets.grading.execution.hints import Hint
from treewidgets.grading.result import CacheKey, FeedbackCell, GradingResult, SectionTitle
from treewidgets.grading.submissions.attempts import AttemptHistory
from treewidgets.grading.submissions.records import StoredNotebook, SubmissionRecord
from treewidgets.grading.submissions.uploads import Sender

type JSONObject = dict[str, Any]


def serialize_record(record: SubmissionRecord) -> JSONObject:
    return {
        "student": record.student_id,
        "sender": _serialize_sender(record.sender),
        "digest": record.digest,
        "files": record.files,
        "notebooks": record.notebooks,
        "problems": record.problems,
        "attempt": record.attempt,
        "late": record.is_late,
        "timestamp": record.timestamp,
        "seconds_late": record.seconds_late,
        "aliases": [_serialize_sender(alias) for alias in record.aliases],
    }


def deserialize_record(data: JSONObject) -> SubmissionRecord:
    return SubmissionRecord(
        student_id=data["student"],
        sender=_deserialize_sender(data["sender"]),
        digest=data["digest"],
        files=data["files"],
        notebooks=[StoredNotebook(*values) for values in data["notebooks"]],
        problems=data["problems"],
        attempt=data["attempt"],
        is_late=data["late"],
        timestamp=data["timestamp"],
        # Files from earlier releases may not have the remaining keys.
        seconds_late=data.get("seconds_late"),
        aliases=[_deserialize_sender(alias) for alias in data.get("aliases", [])],
    )


def serialize_history(history: AttemptHistory) -> JSONObject:
    return {
        "attempts": [serialize_record(record) for record in history.attempts],
        "removed": sorted(history.removed_digests),
        "senders": [_serialize_sender(sender) for sender in history.senders],
        "sources": history.digests_by_source,
        "assigned": history.assigned_labels,
    }


def deserialize_history(data: JSONObject) -> AttemptHistory:
    return AttemptHistory(
        attempts=[deserialize_record(record) for record in data["attempts"]],
        removed_digests=set(data["removed"]),
        senders=[_deserialize_sender(sender) for sender in data["senders"]],
        digests_by_source=data["sources"],
        assigned_labels=data["assigned"],
    )


def deserialize_receipt_as_history(data: JSONObject) -> AttemptHistory:
    """Return the history in a `receipt.json` of release 0.1 or 0.2, which kept no other."""
    record = deserialize_record(data)
    return AttemptHistory(
        attempts=[replace(record, aliases=[])],
        senders=record.senders,
        digests_by_source={data["source"]: record.digest} if "source" in data else {},
    )


def serialize_result(result: GradingResult) -> JSONObject:
    if result.cache_key is None:
        return {"withdrawn": result.withdrawn_marks}
    outcome: JSONObject
    if result.error is None:
        outcome = {"notes": result.notes, "lacks": result.missing_packages}
    else:
        outcome = {"problem": result.error}
    return outcome | {
        "hints": {question_id: _serialize_hint(hint) for question_id, hint in result.hints.items()},
        "cells": [_serialize_cell(cell) for cell in result.feedback_cells],
        "doubts": result.reference_failures,
        "withdrawn": result.withdrawn_marks,
        "key": [result.cache_key.submission_digest, *result.cache_key.other_inputs],
    }


def deserialize_result(data: JSONObject) -> GradingResult:
    key, hints = data.get("key"), data.get("hints", {})
    return GradingResult(
        cache_key=CacheKey(key[0], key[1:]) if key else None,
        error=data.get("problem"),
        notes=data.get("notes", []),
        missing_packages=data.get("lacks", []),
        hints={question_id: _deserialize_hint(hint) for question_id, hint in hints.items()},
        feedback_cells=[_deserialize_cell(cell) for cell in data.get("cells", [])],
        reference_failures=data.get("doubts", []),
        withdrawn_marks=data.get("withdrawn", {}),
    )


def _serialize_sender(sender: Sender) -> JSONObject:
    return {
        "label": sender.label,
        "platform": sender.platform,
        "number": sender.user_id,
        "name": sender.full_name,
    }


def _deserialize_sender(data: JSONObject) -> Sender:
    return Sender(data["label"], data["platform"], user_id=data["number"], full_name=data["name"])


def _serialize_hint(hint: Hint | None) -> JSONObject | None:
    return {"text": hint.text, "line": hint.line} if hint else None


def _deserialize_hint(data: JSONObject | None) -> Hint | None:
    return Hint(data["text"], data["line"]) if data else None


def _serialize_cell(cell: SectionTitle | FeedbackCell) -> JSONObject:
    optional: JSONObject = {"notebook": cell.notebook_name} if cell.notebook_name else {}
    if isinstance(cell, SectionTitle):
        return {"title": cell.text} | optional
    if cell.attachments:
        optional["attachments"] = cell.attachments
    return {
        "source": cell.source,
        "is_code": cell.is_code,
        "figures": cell.figures,
        "hint": _serialize_hint(cell.hint),
    } | optional


def _deserialize_cell(data: JSONObject) -> SectionTitle | FeedbackCell:
    notebook_name, attachments = data.get("notebook", ""), data.get("attachments", {})
    if "title" in data:
        return SectionTitle(data["title"], notebook_name)
    hint = _deserialize_hint(data["hint"])
    return FeedbackCell(
        data["source"], data["is_code"], data["figures"], hint, notebook_name, attachments
    )
