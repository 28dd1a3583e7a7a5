"""Read the cells of a submitted notebook, which need not be valid under nbformat's schema."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from treewidgets.grading import limits
from treewidgets.grading.errors import UngradableError

# Any other cell type makes the notebook unreadable.
IS_CODE_BY_CELL_TYPE = {"code": True, "markdown": False, "raw": False}

# File name -> media type -> data.
type Attachments = dict[str, dict[str, str]]


@dataclass(frozen=True, eq=False)
class Cell:
    """A cell of a submitted notebook. `number` is its 1-based index."""

    number: int
    is_code: bool
    source: str
    grade_id: str | None = None
    attachments: Attachments = field(default_factory=dict)

    @cached_property
    def normalized_source(self) -> str:
        """The source without whitespace, by which cells are compared."""
        return remove_whitespace(self.source)


def read_cells(path: Path) -> list[Cell]:
    """Return the cells of the notebook at `path`, or raise `UngradableError`."""
    try:
        raw_cells = json.loads(path.read_bytes())["cells"]
        if len(raw_cells) > limits.MAX_CELLS:
            raise UngradableError(f"{path.name} has more than {limits.MAX_CELLS:,} cells.")
        return [_parse_cell(number, raw) for number, raw in enumerate(raw_cells, start=1)]
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        problem = "is not a readable notebook" if path.stat().st_size else "is empty"
        raise UngradableError(f"{path.name} {problem}.") from None


def remove_whitespace(source: str) -> str:
    """Return `source` without any whitespace, because editors change it when they save."""
    return "".join(source.split())


def _parse_cell(number: int, raw_cell: dict[str, Any]) -> Cell:
    # JSON allows lone surrogates, which cannot be encoded later.
    source = "".join(raw_cell.get("source") or "").encode(errors="replace").decode()
    metadata = _coerce_to_dict(raw_cell.get("metadata"))
    grade_id = _coerce_to_dict(metadata.get("nbgrader")).get("grade_id")
    return Cell(
        number,
        is_code=IS_CODE_BY_CELL_TYPE[raw_cell["cell_type"]],
        source=re.sub(r"\r\n?", "\n", source),
        grade_id=grade_id if isinstance(grade_id, str) else None,
        attachments={
            name: {media_type: "".join(data) for media_type, data in bundle.items()}
            for name, bundle in _coerce_to_dict(raw_cell.get("attachments")).items()
        },
    )


def _coerce_to_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
