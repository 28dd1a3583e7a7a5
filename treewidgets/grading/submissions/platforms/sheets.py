"""The platform-independent form of a grade sheet that the instructor exported."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from treewidgets.grading.errors import GradingError
from treewidgets.grading.submissions.names import NameIndex

DECIMAL_PATTERN = re.compile(r"\d+([.,]\d+)?")


@dataclass(frozen=True)
class CSVTable:
    """A CSV file's non-blank lines, header first, each padded to the header's length."""

    filename: str
    lines: list[list[str]]
    delimiter: str
    has_byte_order_mark: bool

    @property
    def header(self) -> list[str]:
        return [cell.strip() for cell in self.lines[0]] if self.lines else []


@dataclass(frozen=True)
class Lateness:
    """Whether a submission was late, and by how many seconds if that is known."""

    is_late: bool
    seconds_late: float | None


@dataclass(frozen=True)
class SheetStudent:
    """The student on one line of a sheet."""

    line_index: int
    user_id: str
    name: str
    """As the sheet writes it, or empty if the sheet is anonymous."""
    full_name: str
    """With the given name first."""
    logins: tuple[str, ...] = ()
    """The login, email address and institution's id, where the sheet has them."""
    group_names: tuple[str, ...] = ()
    """The cells that may hold the name of the student's group."""
    lateness: Lateness | None = None
    is_test_student: bool = False

    @property
    def label(self) -> str:
        return f"{self.name}_{self.user_id}"


@dataclass(frozen=True)
class LineMatch:
    """The lines that get a submission's score. There are several only for a group."""

    students: tuple[SheetStudent, ...] = ()
    remark: str = ""
    """A sentence for the instructor: why there is no line, or what to check about them."""
    is_group: bool = False
    is_assigned: bool = False
    """Whether the instructor chose the lines with `--assign`."""
    is_conflict: bool = False
    """Whether the sheet contradicts the file name."""


@dataclass(frozen=True)
class PlatformSheet:
    """A grade sheet in which the column at `column_index` is to be filled in.

    `max_score_text` is that column's maximum score as the sheet writes it, or empty if unknown.
    """

    platform: str
    table: CSVTable
    students: list[SheetStudent]
    column_index: int
    max_score_text: str
    decimal_separator: str

    def __post_init__(self) -> None:
        for user_id, count in Counter(student.user_id for student in self.students).items():
            if count > 1:
                raise GradingError(
                    f"{self.table.filename} has {count} lines with the id {user_id}. Download it "
                    "again, and do not save it in a spreadsheet."
                )

    @property
    def column_title(self) -> str:
        return self.table.lines[0][self.column_index]

    @property
    def max_score(self) -> float | None:
        return parse_decimal(self.max_score_text) or None

    @cached_property
    def students_by_user_id(self) -> dict[str, SheetStudent]:
        return {student.user_id: student for student in self.students}

    @cached_property
    def students_by_name(self) -> NameIndex[SheetStudent]:
        return NameIndex((student.full_name, student) for student in self.students)

    def get_score_text(self, student: SheetStudent) -> str:
        """Return what the sheet already has in the column to fill in."""
        return self.table.lines[student.line_index][self.column_index].strip()


def parse_csv(filename: str, content: bytes) -> CSVTable:
    """Parse UTF-8 `content`, taking the most frequent delimiter in its first line."""
    try:
        text = content.decode("utf-8-sig")
        first_line = text.strip().partition("\n")[0]
        delimiter = Counter(re.findall("[,;\t]", first_line) or ",").most_common()[0][0]
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
        lines = [line for line in reader if any(cell.strip() for cell in line)]
    except UnicodeDecodeError:
        raise GradingError(
            f"{filename} is not a CSV file in UTF-8. Download it again, or save it as CSV UTF-8."
        ) from None
    except csv.Error as error:
        raise GradingError(f"{filename} is not valid CSV: {error}. Download it again.") from None
    padded_lines = [line + [""] * (len(lines[0]) - len(line)) for line in lines]
    return CSVTable(filename, padded_lines, delimiter, content.startswith(codecs.BOM_UTF8))


def validate_line_lengths(table: CSVTable) -> None:
    for line in table.lines:
        if any(cell.strip() for cell in line[len(table.header) :]):
            raise GradingError(
                f"{table.filename} has more cells than columns in the line that starts with "
                f"{line[0]!r}. Download it again."
            )


def parse_decimal(text: str) -> float | None:
    """Return the value of a number with a decimal point or comma, or None for other text."""
    return float(text.replace(",", ".")) if DECIMAL_PATTERN.fullmatch(text) else None


def find_decimal_separator(cells: Iterable[str]) -> str:
    """Return the separator of the first fraction in `cells`. Both platforms accept a point."""
    matches = (DECIMAL_PATTERN.fullmatch(cell.strip()) for cell in cells)
    return next((match[1][0] for match in matches if match and match[1]), ".")


def validate_max_score(filename: str, max_score_text: str) -> None:
    # "1,000" is a thousand in one locale and one in another.
    if parse_decimal(max_score_text) is None or re.fullmatch(r"\d[.,]000", max_score_text):
        raise GradingError(
            f"{filename} gives the maximum score as {max_score_text!r}. It must be one decimal "
            "number with no thousands separator, such as 20."
        )
