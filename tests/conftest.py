"""Fixtures and hooks for the whole test suite."""

import os
import signal

# Test workers already use every core, so more threads would oversubscribe them.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest

import treewidgets as tw

# A shell starts a background job with SIGINT ignored, and some tests send that signal.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def browser():
    """One Chromium for the session, since Playwright cannot be started twice in a thread."""
    # Imported here so that tests without a browser do not import Playwright.
    from playwright.sync_api import sync_playwright

    from tools.browser import launch_chromium

    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="module")
def boston():
    table = tw.load_dataset("boston")
    return table.drop(columns="medv"), table["medv"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _convert_skip_to_failure((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _convert_skip_to_failure((yield))


def _convert_skip_to_failure(report):
    """Report a skipped or xfailed test as a failure, so that a passing run has run everything."""
    if report.skipped:
        report.outcome = "failed"
        report.longrepr = f"Tests here may not be skipped: {report.longrepr}"
        # pytest does not count a report that has `wasxfail` as a failure.
        vars(report).pop("wasxfail", None)
    return report
