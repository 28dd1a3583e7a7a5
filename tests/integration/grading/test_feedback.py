"""The content of feedback pages, which must never include a hidden test."""

import base64
import html
import re
import shutil

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from nbgrader.api import Gradebook

from support import sample_answers as answers
from support.canvas_platform import format_submission_name
from support.formgrader import SQUARE_SVG
from support.grading_course import (
    SECRET_STRINGS,
    grade_notebooks,
    make_homework,
    make_submission,
    make_test_cell,
    run_grade_command,
    set_manual_score,
    wrap_hidden_tests,
    write_file,
)
from support.grading_scenarios import (
    WRONG_DOUBLE,
    insert_after,
    make_submission_running,
    replace_source,
)

INJECTED_HTML = "<svg onload=\"document.title='run'\"></svg>"
# An expression for the constants of the calling hidden test, as one string.
READ_TEST_CONSTANTS = "str(__import__('sys')._getframe(1).f_code.co_consts)"
WRITTEN_ANSWER = rf"""Pay of **$20,000 and $35,000** gives $\frac{{1}}{{2}}$, not $\oops$.

![pasted](attachment:image.svg) ![beside](plot.svg) ![](../../../source/hw1/secret.svg)

{INJECTED_HTML} <img src=x onerror="document.title='run'"> <script>document.title='run'</script>
"""


def make_essay_cell():
    attachment = {"image/svg+xml": base64.b64encode(SQUARE_SVG.encode()).decode()}
    cell = make_submission(essay=WRITTEN_ANSWER)[-1]
    return cell | {"attachments": {"image.svg": attachment}}


SUBMISSIONS = {
    "fails-visible": make_submission(double="def double(x):\n    return x"),
    "fails-hidden": make_submission(double=WRONG_DOUBLE),
    "raises-in-hidden": make_submission_running("assert x < 10, f'too big: {x}'"),
    "bad-key-in-hidden": make_submission(double="def double(x):\n    return {2: 4}[x]"),
    "misspelt": make_submission(double="def dubble(x):\n    return 2 * x"),
    "prints-its-input": make_submission_running(f"print(x, {READ_TEST_CONSTANTS})"),
    "raises-test-constants": make_submission_running(
        f"raise type({READ_TEST_CONSTANTS}, (Exception,), {{}})({READ_TEST_CONSTANTS})"
    ),
    "inspects-state-after-test": insert_after(
        make_submission(double="seen = []\ndef double(x):\n    seen.append(x)\n    return 2 * x"),
        "double",
        "print(seen, In)",
        "raise ValueError(seen)",
        "eval(f'name_{seen[-1]}')",
    ),
    "plots": insert_after(
        [*make_submission()[:-1], make_essay_cell()],
        "double",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
        f"from IPython.display import HTML\nHTML({INJECTED_HTML!r})",
        "assert 'secret' + '_input' not in globals()",
    ),
}


@pytest.fixture(scope="module")
def class_run(tmp_path_factory):
    plotting_test = wrap_hidden_tests("import matplotlib.pyplot as plt\nplt.plot([7919, 15838]);")
    source = insert_after(
        make_homework(), "double", make_test_cell("hidden_figure", 0, plotting_test)
    )
    directory = tmp_path_factory.mktemp("feedback")
    for student, cells in SUBMISSIONS.items():
        write_file(directory / "in" / student / "hw1.ipynb", cells)
    write_file(directory / "in/plots/plot.svg", SQUARE_SVG)
    write_file(directory / "course/source/hw1/secret.svg", SQUARE_SVG)
    course = grade_notebooks(directory, {}, source=source).course
    set_manual_score(course, "fails-visible", "double", 0.5)
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        comment = gradebook.find_comment("double-answer", "hw1", "hw1", "fails-visible")
        comment.manual_comment = "Use $2x$."
        gradebook.db.commit()
    return grade_notebooks(directory, {}, source=source)


@pytest.mark.parametrize("student", SUBMISSIONS)
def test_feedback_contains_no_hidden_test_content(class_run, student):
    page = re.sub(r"base64,[^\"]*", "", class_run.read_feedback(student))
    assert [secret for secret in SECRET_STRINGS if secret in page] == []


@pytest.mark.parametrize(
    ("student", "hints"),
    [
        ("fails-hidden", ["A hidden check failed."]),
        ("fails-visible", ["Two doubled is four."]),
        ("bad-key-in-hidden", ["Your code raised KeyError.", "<pre>return {2: 4}[x]</pre>"]),
        ("misspelt", ["name 'double' is not defined"]),
    ],
)
def test_feedback_hint_describes_failure(class_run, student, hints):
    for hint in hints:
        assert hint in html.unescape(class_run.read_feedback(student))


def test_part_mark_keeps_hint_and_comment_has_question_title(class_run):
    page = BeautifulSoup(class_run.read_feedback("fails-visible"), "html.parser")
    row = page.select_one(".questions tbody tr")
    assert row.th.contents[0] == "Doubling" and "0.5 / 2" in row.get_text()
    assert "Two doubled is four." in row.get_text()
    assert row.select_one(".comment math").get_text() == "2x"


def test_feedback_is_typeset_offline_and_runs_no_script(class_run, browser):
    with browser.new_context(offline=True) as context:
        page, requested_urls = context.new_page(), []
        page.on("request", lambda request: requested_urls.append(request.url))
        page.goto((class_run.course / "feedback/plots/hw1/hw1.html").as_uri())
        assert [url for url in requested_urls if not url.startswith("data:")] == [page.url]
        figure_width, *widths = page.evaluate("[...document.images].map((i) => i.naturalWidth)")
        assert figure_width > 300 and widths == [40, 40]
        assert page.inner_text(".answer strong") == "$20,000 and $35,000"
        assert page.locator(".answer math mfrac").is_visible()
        assert page.evaluate("document.fonts.ready.then(([font]) => font.status)") == "loaded"
        text = page.inner_text("body")
        assert INJECTED_HTML in text and r"$\oops$" in text and "raised" not in text
        # The security policy stops a script even if one were to pass the sanitizer.
        page.evaluate(
            "(html) => document.body.append(document.createRange().createContextualFragment(html))",
            "<script>document.title = 'run'</script>",
        )
        assert page.title() == "hw1: plots"
    notebook = (class_run.course / "autograded/plots/hw1/hw1.ipynb").read_text()
    assert "text/html" not in notebook


def test_feedback_notebook_has_same_content_as_page(tmp_path):
    cells = [*make_submission(double=WRONG_DOUBLE)[:-1], make_essay_cell()]
    cells = insert_after(cells, "even", "import matplotlib.pyplot as plt\nplt.plot([1, 2]);")
    write_file(tmp_path / "in" / format_submission_name("Li, Bo", 9, 901, "hw1.ipynb"), cells)
    write_file(tmp_path / "in" / format_submission_name("Li, Bo", 9, 902, "plot.svg"), SQUARE_SVG)
    course = grade_notebooks(tmp_path, {}).course
    set_manual_score(course, "libo_9", "essay", 1.5, "Use $2x$,\n\nnot $5 or $6.")
    page = BeautifulSoup(grade_notebooks(tmp_path, {}).read_feedback("libo_9"), "html.parser")

    notebook_html, _ = HTMLExporter(template_name="basic").from_filename(
        str(course / "feedback/libo_9/hw1/hw1.ipynb")
    )

    notebook = BeautifulSoup(notebook_html, "html.parser")
    text = notebook.get_text()
    for element in page.select(".score, p.muted, h3, .questions .numeric, .questions td > p, pre"):
        assert element.get_text() in text
    assert notebook.blockquote.get_text().split() == ["Use", "$2x$,", "not", "$5", "or", "$6."]
    selector = "img[src^='data:']"
    assert len(page.select(selector)) == 3
    assert [image["src"] for image in notebook.select(selector)] == [
        image["src"] for image in page.select(selector)
    ]
    text = re.sub(r"base64,[^\"]*", "", notebook_html)
    assert [secret for secret in SECRET_STRINGS if secret in text] == []


def test_summary_reports_score_distribution_and_pass_rates(class_run):
    assert "lowest 6, median 6, mean 6.7, highest 8" in class_run.stdout
    assert "33%  (3 of 9)" in class_run.stdout
    assert "awaits marking" in class_run.stdout
    assert "3 of 9" in (class_run.course / "grades/hw1.html").read_text(encoding="utf-8")


def test_show_hidden_hints_reveals_only_assert_messages(tmp_path):
    assertions = (
        "assert double(3) == 6, 'Is it a product?'\nnp.testing.assert_equal(double(7919), 15838)"
    )
    source = replace_source(make_homework(), "double", wrap_hidden_tests(assertions))
    notebooks = {
        "a": make_submission(double=WRONG_DOUBLE),
        "b": make_submission(double="double = lambda x: x + 3"),
    }
    run = grade_notebooks(
        tmp_path, notebooks, source=source, treewidgets={"show_hidden_hints": True}
    )
    assert "Is it a product?" in run.read_feedback("a")
    assert "A hidden check failed" in run.read_feedback("b")
    assert "15838" not in run.read_feedback("b")


@pytest.mark.parametrize(
    "assignment",
    [
        name if name == "ps1-splits" else pytest.param(name, marks=pytest.mark.slow)
        for name in answers.ASSIGNMENTS
    ],
)
def test_bundled_assignment_is_graded_with_widget_figures(tmp_path, assignment):
    shutil.copytree(answers.COURSE_DIRECTORY / "source", tmp_path / "course/source")
    points = answers.get_question_points(assignment)
    wrong_answers = answers.read_samples(assignment, "wrong")
    other_assignment = next(name for name in answers.ASSIGNMENTS if name != assignment)
    notebooks = {
        "correct": answers.make_submission(
            assignment, answers.get_alternative_answers(assignment), "Because."
        ),
        "wrong": answers.make_submission(
            assignment,
            {question: next(iter(wrong_answers[question].values())) for question in points},
        ),
        "other": answers.make_submission(
            other_assignment, answers.get_alternative_answers(other_assignment)
        ),
    }
    for student, notebook in notebooks.items():
        write_file(tmp_path / "in" / f"{student}.ipynb", nbformat.writes(notebook))

    run = run_grade_command(tmp_path / "course", tmp_path / "in", assignment=assignment)

    assert run.get_points("correct", points) == points
    assert run.rows["wrong"]["score"] == "0"
    assert f"looks like {other_assignment}" in run.rows["other"]["note"]
    assert "data:image/png;base64," in run.read_feedback("correct")
    assert "A hidden check failed" not in run.read_feedback("wrong")
