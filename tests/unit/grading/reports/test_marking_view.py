"""No cell or output of a graded notebook puts a script on the marker's page."""

from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from nbformat import v4

from treewidgets.grading.reports.marking_view import sanitize_notebook

SCRIPT_HTML = (
    '<script>run()</script>\n\n<img src="x" onerror="run()"><a href="javascript:run()">a</a>'
)
MEDIA_TYPES = ["text/html", "text/markdown", "text/latex", "text/plain", "image/svg+xml"]


def make_output_cell(bundle):
    return v4.new_code_cell(outputs=[v4.new_output("display_data", bundle)])


def render_cells(cells, directory):
    notebook = v4.new_notebook(cells=cells)
    sanitize_notebook(notebook, directory)
    page, _ = HTMLExporter(template_name="basic").from_notebook_node(notebook)
    return BeautifulSoup(page, "html.parser")


def test_cells_and_outputs_have_no_script(tmp_path):
    cells = [
        v4.new_markdown_cell(SCRIPT_HTML),
        v4.new_markdown_cell("```\n\n<script>run()</script>\n```\n\n[a](javascript:run())"),
        v4.new_raw_cell(SCRIPT_HTML, metadata={"raw_mimetype": "text/html"}),
        make_output_cell({"application/javascript": "run()"}),
        make_output_cell({"image/png": '" onerror="run()'}),
        *(make_output_cell({media_type: SCRIPT_HTML}) for media_type in MEDIA_TYPES),
    ]
    assert render_cells(cells, tmp_path).select("script, [onerror], [href^=javascript]") == []


def test_tables_figures_and_code_blocks_are_kept(tmp_path):
    cells = [
        make_output_cell({"text/html": "<table><tr><td>7</td></tr></table>"}),
        make_output_cell({"image/png": "AAAA", "text/plain": "<Figure>"}),
        v4.new_markdown_cell("```\na * b\n\nc * d\n```"),
    ]
    page = render_cells(cells, tmp_path)
    assert (page.td.get_text(), page.img["src"]) == ("7", "data:image/png;base64,AAAA")
    assert page.select_one(".tex2jax_ignore pre").get_text() == "a * b\n\nc * d\n"
