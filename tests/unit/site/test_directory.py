"""Tests of writing a site into a directory that has a previous build and the user's files."""

import json

import pytest

from support.commands import (
    read_files,
)
from support.sites import PREVIOUS_FILES, write_previous_site
from treewidgets.errors import CommandError
from treewidgets.site.directory import MANIFEST_FILENAME, SiteDirectory


@pytest.fixture
def site(tmp_path):
    return write_previous_site(tmp_path / "site")


def test_write_files_replaces_previous_build_and_keeps_user_files(site):
    SiteDirectory(site).write_files({"new.html": b"new", "index.html": b"new"})
    files = read_files(site)
    assert json.loads(files.pop(MANIFEST_FILENAME)) == ["index.html", "new.html"]
    mine, new = b"mine", b"new"
    assert files == {"CNAME": mine, "assets/logo.png": mine, "new.html": new, "index.html": new}


def test_write_files_rejects_output_path_that_is_a_file(site):
    with pytest.raises(
        CommandError, match="CNAME already exists, and was not written by this command"
    ):
        SiteDirectory(site / "CNAME").write_files(PREVIOUS_FILES)


def test_manifest_cannot_remove_files_outside_site(site, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    (site / MANIFEST_FILENAME).write_text(json.dumps(["../thesis.txt", *PREVIOUS_FILES]))
    SiteDirectory(site).write_files(PREVIOUS_FILES)
    assert (tmp_path / "thesis.txt").exists()


def test_write_files_removes_directory_of_stale_download(site):
    SiteDirectory(site).write_files({"assets/0123/data.csv": b"x,y"})
    SiteDirectory(site).write_files(PREVIOUS_FILES)
    assert sorted(path.name for path in (site / "assets").iterdir()) == ["logo.png", "old.png"]
