"""Marking in Formgrader with a real browser."""

from support.commands import ROOT

KIT_CONFIG = (ROOT / "assignments" / "nbgrader_config.py").read_text(encoding="utf-8")
SQUARE_SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40">'
    '<rect width="40" height="40"/></svg>'
)


def enter_mark(page, submission_url, question_id, points, comment):
    """Open a submission, type a mark and a comment, and wait until each is saved."""
    with page.expect_response("**/api/grades?*"), page.expect_response("**/api/comments?*"):
        page.goto(submission_url)
    page.wait_for_load_state("networkidle")
    fields = {f"input#{question_id}": points, f"textarea#{question_id}-comment": comment}
    for selector, text in fields.items():
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(selector, text)
            page.locator(selector).blur()
