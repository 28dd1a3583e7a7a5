"""`VarianceFloor` without a browser."""

import numpy as np
import pytest

import treewidgets as tw


def test_variance_matches_mean_of_covariance_matrix():
    widget = tw.VarianceFloor(rho=0.325, sigma2=4)
    for n_trees in (1, 7, 100):
        covariance = np.where(np.eye(n_trees), 4, 0.325 * 4)
        assert widget.result["variance"][n_trees - 1] == pytest.approx(covariance.mean())
    curve = widget.figure().axes[0].lines[1]
    np.testing.assert_array_equal(curve.get_ydata(), widget.result["variance"])
    floor, curve = widget.figure(figsize=(4, 3)).axes[0].lines
    np.testing.assert_array_equal(
        [floor.get_ydata(), curve.get_ydata()], widget.result[["floor", "variance"]].T
    )


@pytest.mark.parametrize("options", [{"rho": 1.2}, {"rho": "0.3"}, {"sigma2": 0}, {"n_trees": 0}])
def test_invalid_argument_is_named_in_error(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        tw.VarianceFloor(**options)
