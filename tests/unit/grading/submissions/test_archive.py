"""Decoding the member names of a zip file."""

import pytest

from support.grading_inputs import write_zip
from treewidgets.grading.errors import GradingError
from treewidgets.grading.submissions.archive import open_archive


def write_zip_without_utf8_flag(path, encoded_name):
    placeholder = "x" * len(encoded_name)
    write_zip(path, {placeholder: "content"})
    path.write_bytes(path.read_bytes().replace(placeholder.encode(), encoded_name))
    return path


def test_utf8_name_without_flag_is_decoded(tmp_path):
    path = write_zip_without_utf8_flag(tmp_path / "in.zip", "Zoë.ipynb".encode())
    with open_archive(path) as (entry,), entry.open() as file:
        assert (entry.parts, file.read()) == (("Zoë.ipynb",), b"content")


@pytest.mark.parametrize("encoding", ["cp437", "cp1252"])
def test_name_in_legacy_code_page_is_refused_with_remedy(tmp_path, encoding):
    path = write_zip_without_utf8_flag(tmp_path / "in.zip", "Zoë.ipynb".encode(encoding))
    message = r"not UTF-8: 'Zo.\.ipynb'\. Extract the zip file, and pass the extracted directory"
    with pytest.raises(GradingError, match=message), open_archive(path):
        pass
