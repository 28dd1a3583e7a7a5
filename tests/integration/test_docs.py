"""Check the manual and the public docstrings against the code."""

import ast
import doctest
import inspect
import re

import pytest

import treewidgets as tw
from support.commands import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
REFERENCE_PAGES = [ROOT / "docs/api.md", *(ROOT / "docs/widgets").glob("*.md")]
PUBLIC_OBJECTS = {name: getattr(tw, name) for name in tw.__all__}
PUBLIC_METHODS = {
    f"{class_name}.{name}": method
    for class_name, cls in PUBLIC_OBJECTS.items()
    if inspect.isclass(cls)
    for name, method in inspect.getmembers_static(cls, inspect.isfunction)
    if not name.startswith("_") and method.__module__.startswith("treewidgets")
}


def find_examples(page):
    """Return the blocks fenced as `python`. A fragment that cannot run alone is fenced as `py`."""
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def find_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def list_documented_parameters(docstring):
    """Return the names in the Parameters section of a numpydoc docstring, in order."""
    _, *sections = re.split(r"^(\w[\w ]*)\n-{3,}\n", docstring, flags=re.MULTILINE)
    body = dict(zip(sections[::2], sections[1::2], strict=True)).get("Parameters", "")
    entries = re.findall(r"^(\S.*?) : \S.*\n +\S", body, re.MULTILINE)
    return [name.lstrip("*") for entry in entries for name in entry.split(", ")]


def normalize_signature(text):
    return ast.unparse(ast.parse(f"def {text}: ...")).splitlines()[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("page", list(filter(find_examples, PAGES)), ids=lambda page: page.name)
def test_manual_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for example in find_examples(page):
        exec(compile(example, page.name, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in find_anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("name", PUBLIC_OBJECTS)
def test_manual_gives_real_signature(name):
    signature = inspect.signature(PUBLIC_OBJECTS[name])
    parameters = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    expected = normalize_signature(f"{name}{inspect.Signature(parameters)}")
    text = "".join(page.read_text("utf-8") for page in REFERENCE_PAGES)
    # A signature starts a line or a code span. A call in an example starts with `tw.`.
    documented = re.findall(rf"(?:^|`)({name}\((?:[^()]|\([^()]*\))*\))", text, re.MULTILINE)
    assert documented
    assert {normalize_signature(each) for each in documented} == {expected}


@pytest.mark.parametrize("name", PUBLIC_OBJECTS | PUBLIC_METHODS)
def test_docstring_lists_every_parameter_in_order(name):
    public_object = (PUBLIC_OBJECTS | PUBLIC_METHODS)[name]
    expected = [each for each in inspect.signature(public_object).parameters if each != "self"]
    assert list_documented_parameters(inspect.getdoc(public_object)) == expected


@pytest.mark.parametrize("name", PUBLIC_OBJECTS)
def test_docstring_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    docstring = inspect.getdoc(PUBLIC_OBJECTS[name])
    examples = doctest.DocTestParser().get_doctest(docstring, {}, name, None, None)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    results = doctest.DocTestRunner(optionflags=flags).run(examples)
    assert results.attempted > 0
    assert results.failed == 0


def test_architecture_page_names_existing_paths():
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    paths = re.findall(r"`([\w./-]+(?:/|\.py|\.pyi|\.js|\.json))`", text)
    bases = [ROOT / base for base in ("", "treewidgets", "treewidgets/grading", "js/src")]
    assert len(paths) > 20
    assert [path for path in paths if not any((base / path).exists() for base in bases)] == []
