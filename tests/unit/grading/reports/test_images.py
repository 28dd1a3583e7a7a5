"""Tests of embedding a student's images in their feedback."""

from treewidgets.grading import limits
from treewidgets.grading.reports.images import ImageEmbedder


def test_repeated_image_is_embedded_up_to_page_limit(tmp_path):
    (tmp_path / "my plot.png").write_bytes(bytes(limits.MAX_NOTEBOOK_IMAGE_BYTES // 3))
    embedder = ImageEmbedder(tmp_path)
    urls = [embedder.resolve_image({}, "./my%20plot.png") for _ in range(3)]
    assert [url and url[:22] for url in urls] == ["data:image/png;base64,"] * 2 + [None]


def test_invalid_attachment_and_other_files_are_not_embedded(tmp_path):
    (tmp_path / "data.csv").write_text("1")
    embedder = ImageEmbedder(tmp_path)
    attachments = {"a.png": {"image/png": "\ud800"}, "b.html": {"text/html": "AAAA"}}
    for source in ["attachment:a.png", "attachment:b.html", "attachment:c.png", "data.csv", "\0"]:
        assert embedder.resolve_image(attachments, source) is None
