"""Writing CSV files: for a spreadsheet, with no cell read as a formula, or for a platform."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from treewidgets.files import write_atomically
from treewidgets.grading.errors import GradingError
from treewidgets.grading.submissions.platforms.sheets import CSVTable

# A formula can also start inside a cell: in locales with a decimal comma, Excel splits at ";".
FORMULA_START_PATTERN = re.compile(r"(^|[;\t\r\n])(?=[ \"]*[=+\-@])")
NUMBER_PATTERN = re.compile(r"-?[\d.,]*")


def write_csv(path: Path, lines: Iterable[list[str]]) -> None:
    """Write `lines` for a spreadsheet, which needs a byte-order mark to detect UTF-8."""
    escaped_lines = [[_escape_formulas(cell) for cell in line] for line in lines]
    write_table(path, CSVTable(path.name, escaped_lines, ",", has_byte_order_mark=True))


def write_table(path: Path, table: CSVTable) -> None:
    """Write `table` with every cell unchanged, as a platform's import needs it."""
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=table.delimiter).writerows(table.lines)
    encoding = "utf-8-sig" if table.has_byte_order_mark else "utf-8"
    try:
        write_atomically(path, buffer.getvalue().encode(encoding, errors="replace"))
    except PermissionError as error:
        raise GradingError(
            f"{path} cannot be replaced. Close it in Excel, and run the command again."
        ) from error


def _escape_formulas(cell: str) -> str:
    """Insert an apostrophe, which marks text, wherever a spreadsheet would start a formula."""
    return cell if NUMBER_PATTERN.fullmatch(cell) else FORMULA_START_PATTERN.sub(r"\1'", cell)
