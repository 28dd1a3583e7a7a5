"""Downloads and grade sheets in the formats of Canvas and Moodle."""

import csv
import io
import zipfile
from dataclasses import dataclass

from support.grading_course import serialize_notebook

CANVAS_PATH = "diazana_7_901_hw1.ipynb"
MOODLE_PATH = "Ana Díaz_3_assignsubmission_file/hw1.ipynb"


@dataclass(frozen=True)
class Person:
    """A placeholder student, with a Canvas `user_id` and a Moodle `participant` number."""

    given: str
    family: str
    login: str
    user_id: int
    participant: int

    @property
    def full_name(self):
        return f"{self.given} {self.family}"

    @property
    def sortable_name(self):
        return f"{self.family}, {self.given}"


ANA = Person("Ana", "Díaz", "adiaz", 7, 3)
BO = Person("Bo", "Li", "bli", 9, 4)
CY = Person("Cy", "Wu", "cwu", 55, 5)
WEI_LI = Person("Wei", "Li", "wl1", 21, 6)
LI_WEI = Person("Li", "Wei", "lw1", 22, 7)
PEOPLE = [ANA, BO, CY, WEI_LI, LI_WEI]


def format_csv(lines, delimiter=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(lines)
    return buffer.getvalue()


def write_zip(path, files):
    """Write {member name: content} to a zip file. A list is the cells of a notebook."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            is_notebook = isinstance(content, list)
            archive.writestr(name, serialize_notebook(content) if is_notebook else content)
    return path


def read_csv_lines(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))
