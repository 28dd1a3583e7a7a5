"""The OLS line is the partial dependence of statsmodels' regression."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from support.synthetic import make_mixed_table, to_numpy_dtypes
from treewidgets.stats.ice.feature_grid import build_feature_grids
from treewidgets.stats.ice.least_squares import LeastSquares
from treewidgets.validation.dataset import check_data

SAMPLE_ROWS = np.arange(0, 120, 3)


def fit_least_squares(X, y, weights=None, **options):
    data = check_data(X, y, weights)
    grids = build_feature_grids(data.features, SAMPLE_ROWS)
    return LeastSquares(data, grids, SAMPLE_ROWS, **options), grids


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("feature", ["tenths", "region", "flag"])
def test_line_matches_statsmodels_weighted_partial_dependence(feature, classes):
    X, y = make_mixed_table(0, classes=classes, missing=False, levels="text")
    X, weights = to_numpy_dtypes(X), np.random.default_rng(0).uniform(0.2, 3, len(X))
    output = classes // 2
    target = (y == output).astype(float) if classes else y
    formula = "y ~ " + " + ".join(X.columns.drop("constant"))
    reference = smf.wls(formula, X.assign(y=target), weights=weights).fit()
    regression, grids = fit_least_squares(X, y.astype("category") if classes else y, weights)
    index = X.columns.get_loc(feature)
    expected = [
        np.average(
            reference.predict(X.iloc[SAMPLE_ROWS].assign(**{feature: value})),
            0,
            weights[SAMPLE_ROWS],
        )
        for value in grids[index].values
    ]
    line = regression.compute_line(index, output)
    np.testing.assert_allclose(line.values, expected, atol=1e-10)
    assert line.slope == (pytest.approx(reference.params[feature]) if feature == "tenths" else None)


def test_missing_value_gets_its_own_dummy():
    X, y = make_mixed_table(1)
    X = X[["smooth", "count"]]
    table = X.fillna(0).assign(is_missing=X["smooth"].isna(), y=y)
    reference = smf.ols("y ~ smooth + is_missing + count", table).fit()
    line = fit_least_squares(X, y)[0].compute_line(0, 0)
    assert line.slope == pytest.approx(reference.params["smooth"])
    missing = table.iloc[SAMPLE_ROWS].assign(smooth=0, is_missing=True)
    assert line.values[0] == pytest.approx(reference.predict(missing).mean())


def test_only_unidentified_features_have_no_line():
    X, y = make_mixed_table(2, missing=False, levels="text")
    X = pd.get_dummies(X[["smooth", "constant", "sex"]])
    regression, _ = fit_least_squares(X, y)
    assert [regression.compute_line(index, 0) is None for index in range(4)] == [
        False,
        True,
        True,
        True,
    ]


def test_levels_keep_their_contrasts_if_their_missing_dummy_is_collinear():
    X, y = make_mixed_table(5, missing=False, levels="text")
    is_missing = np.arange(len(X)) % 7 == 0
    X = X[["region", "smooth"]].mask(pd.Series(is_missing, X.index), axis=0)
    regression, grids = fit_least_squares(X, y)
    reference = smf.ols("y ~ region + smooth", X.assign(y=y)).fit()
    expected = reference.predict(pd.DataFrame({"region": grids[0].values, "smooth": 0})).to_numpy()
    missing_value, *values = regression.compute_line(0, 0).values
    assert np.isnan(missing_value)
    np.testing.assert_allclose(np.diff(values), np.diff(expected), atol=1e-10)
    fitted = reference.fittedvalues.reindex(X.index).fillna(y[is_missing].mean()).iloc[SAMPLE_ROWS]
    at_observed = X["region"].iloc[SAMPLE_ROWS].map(dict(zip(grids[0].values, values, strict=True)))
    assert at_observed.mean() == pytest.approx(fitted.mean())
    assert regression.compute_line(1, 0).slope == pytest.approx(reference.params["smooth"])


def test_only_the_collinear_level_has_no_value():
    X, y = make_mixed_table(5, missing=False, levels="text")
    X = X[["region"]].assign(is_first=X["region"] == "Ost")
    regression, grids = fit_least_squares(X, y)
    line = pd.Series(regression.compute_line(0, 0).values, grids[0].values)
    assert line.index[line.isna()].tolist() == ["Ost"]
    means = y.groupby(X["region"]).mean().drop("Ost")
    np.testing.assert_allclose(np.diff(line[means.index]), np.diff(means), atol=1e-10)
    assert regression.compute_line(1, 0) is None


def test_slope_keeps_precision_under_large_offsets():
    X, y = make_mixed_table(3, missing=False)
    X = X[["smooth", "count"]]
    expected = fit_least_squares(X, y)[0].compute_line(0, 0).slope
    assert fit_least_squares(X + 1e8, y + 1e8)[0].compute_line(0, 0).slope == pytest.approx(
        expected, abs=1e-6
    )


def test_design_over_cell_limit_is_sampled():
    X, y = make_mixed_table(4, missing=False)
    assert fit_least_squares(X[["smooth", "count"]], y, max_design_cells=100)[0].n_rows == 50
