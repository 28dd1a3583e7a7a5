"""The figures and hints that a student sees: complete, and untouched by any hidden test."""

import base64
import copy
import html
import re

import pytest

from support.grading_course import (
    fill_answers,
    grade_notebooks,
    make_answer_cell,
    make_cell,
    make_course,
    make_setup_cell,
    make_test_cell,
    run_grade_command,
    wrap_hidden_tests,
    write_file,
)
from support.grading_scenarios import insert_after, remove_cells

HIDDEN_INPUT = "7919"
# An SVG figure keeps its text, so a page can be searched for what was drawn.
DEFINE_DRAW = """from IPython.display import SVG
def draw(value):
    display(SVG(f'<svg xmlns="http://www.w3.org/2000/svg"><text>drawn {value}</text></svg>'))"""
SOURCE_CELLS = [
    make_setup_cell(DEFINE_DRAW),
    make_answer_cell("double", "def double(x):\n    return 2 * x"),
    make_test_cell(
        "double", 1, "assert double(2) == 4\n" + wrap_hidden_tests(f"double({HIDDEN_INPUT});")
    ),
    make_cell("draw(double(50))"),
    make_answer_cell("halve", "def halve(x):\n    return x / 2"),
    make_test_cell(
        "halve",
        1,
        "assert halve(4) == 2, f'Got {halve(4)}.'\n" + wrap_hidden_tests("assert halve(6) == 3"),
    ),
]
# Name -> a statement that stores `x`, and an expression that reads the stored values.
CHANNELS = {
    "global": ("seen.append(x)", "seen"),
    "attribute": ("double.last = [x]", "double.last"),
    "module": ("__import__('math').last = [x]", "__import__('math').last"),
    "file": ("open('log', 'w').write(f'[{x}]')", "open('log').read()"),
}


def make_solution(**answers):
    correct = {"double": "double = lambda x: 2 * x", "halve": "halve = lambda x: x / 2"}
    return fill_answers(copy.deepcopy(SOURCE_CELLS), **correct | answers)


def make_recording_solution(statement, expression):
    double = f"seen = []\ndef double(x):\n    {statement}\n    return 2 * x"
    cells = make_solution(double=double, halve=f"halve = lambda x: {expression}")
    return insert_after(cells, "double", f"draw({expression})", f"raise ValueError({expression})")


# Student id -> the submitted cells, and texts that their page must have.
SUBMISSIONS = {
    **{
        name: (make_recording_solution(*channel), ["drawn [2]", "ValueError: [2]", "Got ["])
        for name, channel in CHANNELS.items()
    },
    "correct": (make_solution(), ["drawn 100"]),
    "other-figure": (make_solution(double="double = lambda x: x + 2"), ["drawn 52"]),
    "crash": (
        make_solution(halve="def halve(x):\n    return x.half"),
        ["AttributeError: 'int' object has no attribute 'half'", "return x.half"],
    ),
    "hidden-crash": (
        make_solution(halve="def halve(x):\n    return {4: 2}[x]"),
        ["Your code raised KeyError."],
    ),
    "syntax-error": (
        make_solution(halve="\ndef halve(x):\n    return x / 2)"),
        ["should define halve raised SyntaxError: unmatched ')' (line 3)"],
    ),
    "missing-module": (
        make_solution(halve="import absent\ndef halve(x):\n    return absent.halve(x)"),
        ["should define absent raised ModuleNotFoundError: No module named 'absent'"],
    ),
    "earlier-version": (
        remove_cells(make_solution(), "halve-answer", "halve"),
        ["does not have this question", "earlier version"],
    ),
}


def read_page_text(graded, student):
    """Return a student's feedback pages without markup, and the source of their SVG figures."""
    paths = (graded.course / "feedback" / student).rglob("*.html")
    page = "".join(path.read_text(encoding="utf-8") for path in paths)
    figures = re.findall(r"data:image/svg\+xml;base64,([^\"]+)", page)
    text = html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", "", page))
    return " ".join([text, *(base64.b64decode(figure).decode() for figure in figures)])


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    notebooks = {student: cells for student, (cells, _) in SUBMISSIONS.items()}
    return grade_notebooks(tmp_path_factory.mktemp("disclosure"), notebooks, source=SOURCE_CELLS)


@pytest.mark.parametrize("student", SUBMISSIONS)
def test_page_has_public_results_and_no_hidden_input(graded, student):
    text = read_page_text(graded, student)
    assert [expected for expected in SUBMISSIONS[student][1] if expected not in text] == []
    assert HIDDEN_INPUT not in text


def test_show_hidden_hints_leaves_released_messages_public(tmp_path):
    notebooks = {"ana": SUBMISSIONS["global"][0]}
    options = {"source": SOURCE_CELLS, "treewidgets": {"show_hidden_hints": True}}
    text = read_page_text(grade_notebooks(tmp_path, notebooks, **options), "ana")
    assert "Got [2, 50]." in text and HIDDEN_INPUT not in text


def test_page_of_earlier_version_has_no_stub(graded):
    assert "YOUR CODE HERE" not in read_page_text(graded, "earlier-version")


def test_next_notebook_reads_saved_file_without_showing_hidden_input(tmp_path):
    second_cells = [
        make_setup_cell(f"{DEFINE_DRAW}\ndraw(open('log').read())", "second-setup"),
        make_answer_cell("read", "size = len(open('log').read())"),
        make_test_cell("read", 1, "assert size > 0"),
    ]
    double = f"def double(x):\n    {CHANNELS['file'][0]}\n    return 2 * x"
    first_cells = [SOURCE_CELLS[0], make_answer_cell("double", double), SOURCE_CELLS[2]]
    course = make_course(tmp_path / "course", first_cells)
    write_file(course / "source/hw1/part2.ipynb", second_cells)
    link = f"{double}\nimport os\nos.symlink({str(course / 'source/hw1/hw1.ipynb')!r}, 'link')"
    read = "import os\nsize = not os.path.lexists('link') and len(open('log').read())"
    write_file(tmp_path / "in/ana/hw1.ipynb", fill_answers(copy.deepcopy(first_cells), double=link))
    write_file(
        tmp_path / "in/ana/part2.ipynb", fill_answers(copy.deepcopy(second_cells), read=read)
    )

    graded = run_grade_command(course, tmp_path / "in")

    assert graded.rows["ana"]["score"] == "2"
    text = read_page_text(graded, "ana")
    assert "drawn [2]" in text and HIDDEN_INPUT not in text
