"""Test deploy/hub on a real JupyterHub with real Unix accounts. Needs root and npm."""

import csv
import grp
import json
import os
import pwd
import secrets
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urljoin

import nbformat
import psutil
import pytest

from support.commands import run_command
from support.formgrader import enter_mark
from support.leaks import find_leaks
from support.sample_answers import (
    WRITTEN_QUESTION,
    get_model_answers,
    get_question_points,
    make_submission,
)
from support.student_view import assert_student_view, run_tour
from tools.browser import NotebookPage, open_offline_tab
from tools.jupyter_server import find_free_port, make_isolated_environment, run_server

pytestmark = pytest.mark.slow

GROUPS = {"tree-students", "tree-teachers"}
ASSIGNMENT = "ps1-splits"
PASSWORD = secrets.token_hex(16)
# The memory that docs/hub.md tells an administrator to allow for each student.
MAX_STUDENT_MEMORY_MB = 700


class Hub:
    """A hub installed in `directory`, which also holds its users' home directories."""

    def __init__(self, directory, cleanup):
        self.directory, self.cleanup = directory, cleanup
        self.bin_directory = directory / "hub" / "env" / "bin"

    def add_user(self, role, *useradd_options):
        username = f"tw-{role}-{secrets.token_hex(3)}"
        run_command(
            "useradd", "--create-home", "--base-dir", self.directory, *useradd_options, username
        )
        self.cleanup.callback(run_command, "userdel", "--force", username)
        run_command("chpasswd", input=f"{username}:{PASSWORD}")
        return username

    def run_as(self, username, program, *arguments, cwd="", **options):
        env = {
            "HOME": str(self.directory / username),
            "USER": username,
            "PATH": f"{self.bin_directory}:{os.defpath}",
        }
        identity = {"user": username, "group": pwd.getpwnam(username).pw_gid, "extra_groups": []}
        return run_command(
            program, *arguments, cwd=self.directory / username / cwd, env=env, **identity, **options
        )

    def start(self):
        port = find_free_port()
        self.url = f"http://127.0.0.1:{port}/"
        command = [
            self.bin_directory / "jupyterhub",
            f"--config={self.directory / 'hub' / 'jupyterhub_config.py'}",
            f"--port={port}",
            f"--JupyterHub.hub_port={find_free_port()}",
            f"--ConfigurableHTTPProxy.api_url=http://127.0.0.1:{find_free_port()}",
        ]
        env = make_isolated_environment(self.directory / "root")
        self.server = self.cleanup.enter_context(
            run_server(command, self.url, env=env, cwd=self.directory)
        )

    def log_in(self, browser, username):
        tab = self.cleanup.enter_context(open_offline_tab(browser))
        tab.page.goto(self.url)
        tab.page.get_by_label("Username").fill(username)
        tab.page.get_by_label("Password").fill(PASSWORD)
        tab.page.get_by_role("button", name="Sign in").click()
        return tab

    def measure_memory_mb(self, username):
        """Return the user's resident memory (including shared libraries) and private memory."""
        processes = psutil.Process(self.server.process.pid).children(recursive=True)
        usages = [
            process.memory_full_info() for process in processes if process.username() == username
        ]
        return sum(usage.rss for usage in usages) / 1e6, sum(usage.uss for usage in usages) / 1e6


@pytest.fixture(scope="module")
def hub(checkout):
    assert os.geteuid() == 0, "This test creates Unix accounts. Run it as root, in a container."
    assert not GROUPS & {group.gr_name for group in grp.getgrall()}, "A real hub is installed here."
    with ExitStack() as cleanup:
        # Other users cannot enter pytest's temporary directories.
        directory = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        directory.chmod(0o755)
        for group in GROUPS:
            cleanup.callback(run_command, "groupdel", group, check=False)
        # Resolve symbolic links, which may pass through a directory that only root can enter.
        env = os.environ | {"PYTHON": str(Path(sys.executable).resolve())}
        run_command(checkout / "deploy" / "hub" / "install.sh", directory / "hub", env=env)
        hub = Hub(directory, cleanup)
        hub.start()
        yield hub


def fetch_and_submit(lab, directory, answers):
    page = lab.page
    lab.click_menu("Nbgrader", "Assignment List")
    page.get_by_role("button", name="Fetch", exact=True).click()
    submit = page.get_by_role("button", name="Submit", exact=True)
    submit.wait_for()
    fetched_path = directory / ASSIGNMENT / f"{ASSIGNMENT}.ipynb"
    assert "BEGIN HIDDEN" not in fetched_path.read_text(encoding="utf-8")
    nbformat.write(make_submission(ASSIGNMENT, answers, "Because."), fetched_path)
    submit.click()
    page.locator("#submitted_assignments_list").get_by_text(ASSIGNMENT).first.wait_for()


def mark_written_answers(page, formgrader_url, submission_count):
    """Give each submission 3 points and a comment, and press Generate and Release Feedback."""
    page.goto(f"{formgrader_url}/gradebook/{ASSIGNMENT}/{ASSIGNMENT}")
    links = [
        page.get_by_role("link", name=f"Submission #{number}").get_attribute("href")
        for number in range(1, submission_count + 1)
    ]
    for link in links:
        url = formgrader_url + link.partition("/formgrader")[2]
        enter_mark(page, url, WRITTEN_QUESTION, "3", r"Report $\hat\beta$ too.")
    page.goto(f"{formgrader_url}/manage_assignments")
    row = page.get_by_role("row").filter(has_text=ASSIGNMENT)
    assert row.locator(".num-submissions").inner_text() == str(submission_count)
    for action in ("generate-feedback", "release-feedback"):
        row.locator(f".{action} a").click()
        page.locator(".modal").get_by_text("Successfully").wait_for()
        page.reload()


def validate_from_assignment_list(lab):
    """Send the request of that panel's Validate button, and return the failures."""
    config = json.loads(lab.page.locator("#jupyter-config-data").text_content())
    response = lab.page.request.post(
        urljoin(lab.page.url, f"{config['baseUrl']}assignments/validate"),
        headers={"Authorization": f"token {config['token']}"},
        data={"path": f"{ASSIGNMENT}/{ASSIGNMENT}.ipynb"},
    ).json()
    assert response["success"], response
    return response["value"].get("failed", [])


def test_teacher_grades_and_marks_and_students_fetch_feedback(hub, browser, checkout):
    teacher = hub.add_user("teacher", "--gid", "tree-teachers")
    course = hub.directory / teacher / "assignments"
    shutil.copytree(checkout / "assignments", course)
    run_command("chown", "-R", f"{teacher}:", course)
    teacher_tab = hub.log_in(browser, teacher)
    teacher_tab.page.locator(".lm-MenuBar").get_by_text("Nbgrader").click()
    teacher_tab.page.locator(".lm-Menu").get_by_text("Formgrader", exact=True).wait_for()
    formgrader_url = f"{hub.url}user/{teacher}/formgrader"
    teacher_tab.page.goto(formgrader_url)
    teacher_tab.page.get_by_role("link", name=ASSIGNMENT).wait_for()
    hub.run_as(teacher, "treewidgets", "release", ASSIGNMENT)
    hub.run_as(teacher, "nbgrader", "release_assignment", ASSIGNMENT, cwd="assignments")

    model_answers, points = get_model_answers(ASSIGNMENT), get_question_points(ASSIGNMENT)
    first_question = next(iter(model_answers))
    expected_scores, labs = {}, {}
    for answers in (model_answers, {first_question: model_answers[first_question]}):
        student = hub.add_user("student", "--groups", "tree-students")
        lab = labs[student] = NotebookPage(hub.log_in(browser, student))
        assert_student_view(lab, exchange=True)
        run_tour(lab)
        resident_mb, private_mb = hub.measure_memory_mb(student)
        print(f"Student after the tour: {resident_mb:.0f} MB resident, {private_mb:.0f} MB private")
        assert resident_mb < MAX_STUDENT_MEMORY_MB
        fetch_and_submit(lab, hub.directory / student / "treewidgets-course", answers)
        failures = validate_from_assignment_list(lab)
        # Only the unanswered questions: the released copy was found in the exchange.
        assert len(failures) == len(model_answers) - len(answers), failures
        assert "denied" in hub.run_as(student, "ls", course, check=False).stderr
        expected_scores[student] = sum(points[question] for question in answers) + 3

    hub.run_as(teacher, "nbgrader", "collect", ASSIGNMENT, cwd="assignments")
    hub.run_as(teacher, "treewidgets", "grade", ASSIGNMENT, "assignments/submitted")
    mark_written_answers(teacher_tab.page, formgrader_url, len(labs))

    for student, lab in labs.items():
        lab.page.get_by_role("button", name="Fetch Feedback").click()
        lab.page.get_by_text("view feedback").wait_for()
        directory = hub.directory / student / "treewidgets-course" / ASSIGNMENT
        (path,) = directory.glob("feedback/*/*.html")
        feedback = path.read_text(encoding="utf-8")
        assert f"<b>{expected_scores[student]:g}</b> of 20 points" in feedback
        assert "Report <math>" in feedback
        assert find_leaks({path.name: feedback.partition("Your work")[0].encode()}) == []

    hub.run_as(teacher, "treewidgets", "grade", ASSIGNMENT, "assignments/submitted")
    with (course / "grades" / f"{ASSIGNMENT}.csv").open(encoding="utf-8-sig") as sheet:
        assert {
            row["student"]: float(row["score"]) for row in csv.DictReader(sheet)
        } == expected_scores


def test_login_rejects_account_in_neither_group(hub, browser):
    tab = hub.log_in(browser, hub.add_user("visitor"))
    tab.page.get_by_text("Invalid username or password").wait_for()
