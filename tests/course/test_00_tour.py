"""Check the results and claims of the tour."""

import pytest

WIDGET_VIEW_MIME_TYPE = "application/vnd.jupyter.widget-view+json"


def test_tour_displays_five_widgets_with_static_images(lecture):
    bundles = [
        output.data for output in lecture.outputs if WIDGET_VIEW_MIME_TYPE in output.get("data", {})
    ]
    assert [data["text/plain"].partition("(")[0] for data in bundles] == [
        "PartitionViewer",
        "PruningPath",
        "OOBCurve",
        "BoostingStepper",
        "ICEExplorer",
    ]
    assert all("image/png" in data for data in bundles)


def test_boosting_validation_error_rises_after_minimum(lecture):
    error = lecture["tw.boosting_path(X[['lstat']], y).table['validation_error']"]
    assert error.iloc[-1] > 1.05 * error.min()


def test_run_cell_fails_on_warning(kernel):
    with pytest.raises(AssertionError, match="FutureWarning"):
        kernel.run_cell("import warnings; warnings.warn('going away', FutureWarning)")
