"""The JSON in `grades/.work/` survives a round trip through the dataclasses unchanged."""

import json
import tarfile
from pathlib import Path

from treewidgets.grading.result import GradingResult
from treewidgets.grading.submissions.serialization import (
    deserialize_record,
    deserialize_result,
    serialize_record,
    serialize_result,
)

STORED_COURSE = Path(__file__).parents[3] / "fixtures/course-0.2.0/course.tar.xz"


def read_stored_files(filename):
    with tarfile.open(STORED_COURSE) as archive:
        names = [name for name in archive.getnames() if name.endswith(filename)]
        assert len(names) == 6
        return [archive.extractfile(name).read().decode() for name in names]


def test_stored_result_round_trips_byte_for_byte():
    for text in read_stored_files("result.json"):
        assert json.dumps(serialize_result(deserialize_result(json.loads(text)))) == text


def test_stored_record_keeps_every_key_that_its_history_does_not_replace():
    for data in map(json.loads, read_stored_files("receipt.json")):
        written = json.loads(json.dumps(serialize_record(deserialize_record(data))))
        del data["source"], data["replaced"]
        assert written == data | {"seconds_late": None}


def test_result_without_cache_key_stores_only_withdrawn_marks():
    result = GradingResult(withdrawn_marks={"essay": 1.5})
    assert serialize_result(result) == {"withdrawn": {"essay": 1.5}}
    assert deserialize_result(serialize_result(result)) == result
