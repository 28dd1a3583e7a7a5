"""nbgrader's exchange and Formgrader work on a course that the command has graded."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import sysconfig

import nbformat
import pytest
from nbgrader.api import Gradebook
from nbgrader.apps import NbGraderAPI
from nbgrader.auth import Authenticator
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import default as exchange
from nbgrader.nbgraderformat import MetadataValidator
from traitlets.config import Config

from support.formgrader import KIT_CONFIG, SQUARE_SVG, enter_mark
from support.grading_course import (
    CORRECT_ANSWERS,
    SECRET_STRINGS,
    get_grade_id,
    grade_notebooks,
    make_answer_cell,
    make_course,
    make_homework,
    make_submission,
    make_test_cell,
    run_grade_command,
    set_manual_score,
    wait_until,
    write_file,
)
from support.grading_scenarios import ESSAY, WRONG_DOUBLE, duplicate_cell
from treewidgets.grading.course.settings import Course


def test_exchange_round_trip_delivers_feedback_and_late_penalty(tmp_path, monkeypatch):
    course = make_course(tmp_path / "course")
    second_source = [
        make_answer_cell("half", "half = 0.5"),
        make_test_cell("half", 0, "half == 0.5"),
    ]
    write_file(course / "source/hw1/part2.ipynb", second_source)
    policy = "c.CourseDirectory.course_id = 'econ'\nc.LateSubmissionPlugin.penalty_method = 'zero'"
    write_file(course / "nbgrader_config.py", policy)
    config = Config()
    config.CourseDirectory.update(root=str(course), course_id="econ", assignment_id="hw1")
    config.Exchange.update(root=str(tmp_path / "exchange"), cache=str(tmp_path / "cache"))
    for name in ("exchange", "student-home"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "student-home")
    monkeypatch.setenv("PATH", os.pathsep.join([sysconfig.get_path("scripts"), os.defpath]))

    def run_exchange_step(step):
        return step(CourseDirectory(config=config), Authenticator(), config=config).start()

    GenerateAssignment(CourseDirectory(config=config), config=config).start()
    run_exchange_step(exchange.ExchangeReleaseAssignment)
    run_exchange_step(exchange.ExchangeFetchAssignment)
    fetched = nbformat.read("hw1/hw1.ipynb", as_version=4)
    for cell in fetched.cells:
        if (get_grade_id(cell) or "").endswith("-answer"):
            cell.source = CORRECT_ANSWERS[get_grade_id(cell).removesuffix("-answer")]
    nbformat.write(fetched, "hw1/hw1.ipynb")
    write_file(tmp_path / "student-home/hw1/scratch.ipynb", [])
    run_exchange_step(exchange.ExchangeSubmit)
    run_exchange_step(exchange.ExchangeCollect)
    (student,) = (path.name for path in (course / "submitted").iterdir())
    write_file(course / "submitted/absent/hw2/hw2.ipynb", make_submission())
    with Gradebook(f"sqlite:///{course}/gradebook.db", "econ") as gradebook:
        gradebook.add_student("absent")

    emailed_path = write_file(tmp_path / "emailed.ipynb", make_submission(total="result = 8"))
    run_grade_command(course, course / "submitted")

    rows = run_grade_command(course, emailed_path).rows

    assert rows[student]["score"] == rows["emailed"]["score"] == "8"
    assert (rows["absent"]["score"], rows["absent"]["status"]) == ("", "missing")
    run_exchange_step(exchange.ExchangeReleaseFeedback)
    config.ExchangeList.cached = True
    (listing,) = run_exchange_step(exchange.ExchangeList)
    assert [item["has_exchange_feedback"] for item in listing["submissions"]] == [True]
    run_exchange_step(exchange.ExchangeFetchFeedback)
    (page,) = (tmp_path / "student-home/hw1/feedback").glob("*/hw1.html")
    first_page, second_page = (
        page.with_stem(name).read_text(encoding="utf-8") for name in ("hw1", "part2")
    )
    assert "<b>8</b> of 10" in first_page and "<b>8</b> of 10" in second_page
    assert ("Doubling" in first_page, "Doubling" in second_page) == (True, False)

    with Gradebook(f"sqlite:///{course}/gradebook.db", "econ") as gradebook:
        gradebook.update_or_create_assignment("hw1", duedate="2001-01-01 12:00:00 UTC")
    late_rows = run_grade_command(course, course / "submitted").rows
    # The emailed notebook's placeholder in submitted/ is not another attempt.
    assert late_rows["emailed"] == rows["emailed"]
    late_row = late_rows[student]
    assert late_row["score"] == "0" and "late penalty of 8" in late_row["note"]


@contextlib.contextmanager
def serve_formgrader(course, tmp_path):
    """Run a Jupyter server in `course`, and yield Formgrader's URL."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    options = ["--allow-root", f"--port={port}", "--ip=127.0.0.1", "--IdentityProvider.token=t"]
    jupyter_directories = {
        f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "RUNTIME", "DATA")
    }
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyter_server", *options],
        cwd=course,
        env=os.environ | jupyter_directories,
    )

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(is_listening)
        yield f"http://127.0.0.1:{port}/formgrader"
    finally:
        server.kill()
        server.wait()


@pytest.mark.filterwarnings("ignore:datetime.datetime.utcnow")
def test_formgrader_shows_submission_and_its_marks_reach_feedback_and_sheet(tmp_path, browser):
    student = "Zoë O'Neil, Jr"
    literal_text = "If x<y and y>z, pay $5 or $6. <script>window.hasRun = true</script>"
    essay = f"{ESSAY}\n\n![](plot.svg) $\\frac12$\n\n{literal_text}"
    cells = make_submission(double=WRONG_DOUBLE, essay=essay)
    write_file(tmp_path / "in" / student / "hw1.ipynb", duplicate_cell(cells, "double", "essay"))
    write_file(tmp_path / "in" / student / "plot.svg", SQUARE_SVG)
    write_file(tmp_path / "course/nbgrader_config.py", KIT_CONFIG)
    run = grade_notebooks(tmp_path, {})
    assert run.rows[student]["status"] == "awaiting marking"
    saved = json.loads((run.course / "autograded" / student / "hw1/hw1.ipynb").read_bytes())
    nbformat.validate(saved)
    MetadataValidator().validate_nb(nbformat.from_dict(saved))

    with serve_formgrader(run.course, tmp_path) as url, browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.set_extra_http_headers({"Authorization": "token t"})
        page.route(lambda address: "127.0.0.1" not in address, lambda route: route.abort())
        page.goto(f"{url}/gradebook/hw1/hw1")
        link = page.get_by_role("link", name="Submission #1").get_attribute("href")
        enter_mark(page, url + link.partition("/formgrader")[2], "essay", "1.5", "Good.")
        assert ESSAY in page.content() and "the oracle disagrees" in page.content()
        answer = page.locator(".nbgrader_cell", has_text=ESSAY)
        assert answer.locator("img").first.evaluate("(image) => image.naturalWidth") == 40
        assert literal_text in answer.inner_text() and answer.locator("mfrac").first.is_visible()
        assert page.evaluate("window.hasRun") is None

        page.goto(f"{url}/manage_assignments")
        row = page.get_by_role("row").filter(has_text="hw1")
        assert row.locator(".num-submissions").inner_text() == "1"
        row.locator(".generate-feedback a").click()
        page.locator(".modal").get_by_text("Successfully").wait_for()
        feedback = run.read_feedback(student)
        assert "Good." in feedback and "<b>7.5</b>" in feedback
        assert [secret for secret in SECRET_STRINGS if secret in feedback] == []

    run = grade_notebooks(tmp_path, {})
    assert (run.rows[student]["score"], run.rows[student]["status"]) == ("7.5", "graded")
    assert "Good." in run.read_feedback(student)


@pytest.fixture
def formgrader_api(tmp_path):
    """The object behind Formgrader's buttons, for the course in `tmp_path`."""
    course = make_course(tmp_path / "course")
    write_file(course / "nbgrader_config.py", KIT_CONFIG)
    config = Course(course).config
    config.Exchange.root = str(tmp_path / "no-exchange")
    return NbGraderAPI(config=config)


@pytest.mark.slow
def test_autograde_and_generate_buttons_keep_marks_and_release(tmp_path, formgrader_api):
    course = tmp_path / "course"
    reads_source = f"result = open({str(course / 'source/hw1/hw1.ipynb')!r}) and 8"
    write_file(
        course / "submitted/ana/hw1/hw1.ipynb", make_submission(total=reads_source, essay=ESSAY)
    )
    assert formgrader_api.autograde("hw1", "ana")["success"]
    set_manual_score(course, "ana", "essay", 2)

    make_course(course, [*make_homework(), make_test_cell("more", 5, "assert sign(2) == 1")])
    assert formgrader_api.generate_assignment("hw1")["success"]
    # The confined code could not read the source, and lost that point.
    assert formgrader_api.get_submission("hw1", "ana")["score"] == 9

    released = (course / "release/hw1/hw1.ipynb").read_bytes()
    assert b"sign(2)" in released
    make_course(course, [*make_homework(), make_test_cell("sign", 1, "# A duplicate id")])
    result = formgrader_api.generate_assignment("hw1")
    assert not result["success"] and "Duplicate grade id" in result["log"]
    assert (course / "release/hw1/hw1.ipynb").read_bytes() == released
