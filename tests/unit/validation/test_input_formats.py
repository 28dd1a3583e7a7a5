"""The same data in another container, dtype or file format gives the same results."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

import treewidgets as tw
from support.synthetic import MODELS, SPECIAL_NAMES, make_mixed_table, to_numpy_dtypes

X, y = make_mixed_table(0, 60, levels="text")
X = to_numpy_dtypes(X)
X_NUMERIC = X.drop(columns=["region", "sex"])


def compute_results(X, y):
    """Return the results of pruning, out-of-bag error, boosting and ICE as one vector."""
    boosting = tw.boosting_path(X, y, model=MODELS["xgboost"](enable_categorical=False))
    oob = tw.oob_curve(X, y, model=MODELS["forest"]())
    curves = tw.ice_curves(X, model=oob.model, grid=5).values()
    tables = [tw.pruning_path(X, y, cv=2).table, oob.table, boosting.table]
    return np.concatenate([*map(np.ravel, tables), *(np.sort(curve.average) for curve in curves)])


CONVERTERS = {
    "nullable": lambda X: X.convert_dtypes(),
    "arrow": lambda X: X.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda X: X.astype(object),
    "array": lambda X: X.to_numpy(),
    "lists": lambda X: X.to_numpy().tolist(),
    "numbered columns": lambda X: X.set_axis(range(5, 5 + X.shape[1]), axis=1),
    "mixed labels": lambda X: X.rename(columns={"smooth": 1990, "count": 2.5}),
    "two-level labels": lambda X: pd.concat({"wave 1": X}, axis=1),
    "special characters": lambda X: X.rename(columns=dict(zip(X, SPECIAL_NAMES, strict=False))),
    "repeated index": lambda X: X.set_axis([0] * len(X)),
}


@pytest.mark.parametrize("format_name", CONVERTERS)
@pytest.mark.parametrize("table", [X, X_NUMERIC], ids=["with text", "numbers"])
def test_results_are_independent_of_x_format(format_name, table):
    converted = CONVERTERS[format_name](table)
    original = pd.DataFrame(converted).copy()
    np.testing.assert_allclose(compute_results(converted, y.to_numpy()), compute_results(table, y))
    pd.testing.assert_frame_equal(pd.DataFrame(converted), original)


def test_float32_columns_with_missing_values_match_float64():
    X_float32 = X_NUMERIC.astype(np.float32)
    np.testing.assert_allclose(
        compute_results(X_float32, y), compute_results(X_float32.astype(float), y)
    )


@pytest.mark.parametrize("order", [sorted, lambda levels: sorted(levels)[::-1]])
def test_results_are_independent_of_category_order(order):
    region = pd.Categorical(X["region"], ["unused", *order(X["region"].dropna().unique())])
    np.testing.assert_allclose(compute_results(X.assign(region=region), y), compute_results(X, y))


@pytest.mark.parametrize(
    "converted",
    [y.to_frame(), y.to_numpy()[:, None], y.tolist(), y.astype("Float64"), y.astype(object)],
)
def test_results_are_independent_of_y_format(converted):
    assert tw.pruning_path(X, converted, cv=2).table.equals(tw.pruning_path(X, y, cv=2).table)


IS_HIGH = y > y.median()


@pytest.mark.parametrize(
    "converted",
    [
        IS_HIGH.astype(int),
        IS_HIGH.astype(float),
        IS_HIGH.astype("boolean"),
        IS_HIGH.astype("bool[pyarrow]"),
        IS_HIGH.astype("category"),
        IS_HIGH.map({False: "no", True: "yes"}),
        IS_HIGH.map({False: "no", True: "yes"}).astype("string[pyarrow]"),
        pd.qcut(y, 2),
    ],
)
def test_binary_target_is_classified_in_every_dtype(converted):
    for function in (tw.pruning_path, tw.oob_curve, tw.boosting_path):
        result = function(X[["tenths", "sex"]], converted)
        assert result.fit.model.name.endswith("Classifier")
        data = result.fit.data
        assert data.target.values.tolist() == IS_HIGH[data.features.frame.index].tolist()


def test_columns_are_aligned_with_fitted_model_by_name_or_index():
    model = RandomForestRegressor(3, random_state=0).fit(X_NUMERIC, y)
    expected = tw.ice_curves(X_NUMERIC, model=model)["tenths"].curves
    for converted in (X_NUMERIC.iloc[:, ::-1], X_NUMERIC.to_numpy(dtype=float)):
        np.testing.assert_array_equal(
            tw.ice_curves(converted, model=model)["tenths"].curves, expected
        )


CSV_FRAME = X[["tenths", "smooth", "region"]].assign(y=y).round(3).reset_index(drop=True)
CSV_TEXT = CSV_FRAME.to_csv(index=False)


def prune_from_csv(text, **options):
    data = pd.read_csv(io.BytesIO(text.encode()), **options)
    return tw.pruning_path(data.drop(columns="y"), data["y"], cv=2).table


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CSV_TEXT.replace("\n", "\r\n"),
        CSV_FRAME.to_csv(index=False, quoting=1),
        CSV_FRAME.to_csv(index=False, na_rep="NA"),
        CSV_TEXT + "\n\n",
    ],
)
def test_results_are_independent_of_csv_dialect(text):
    assert prune_from_csv(text).equals(prune_from_csv(CSV_TEXT))


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (CSV_FRAME.to_csv(), {}, "index_col=0"),
        (CSV_TEXT.replace("\n", ",\n"), {}, "empty column"),
        (CSV_TEXT + ",,,\n", {}, "1 missing value"),
        (CSV_TEXT + CSV_TEXT, {}, "reads as numbers.*mixed with 'tenths'"),
        (CSV_FRAME.to_csv(index=False, sep=";", decimal=","), {"sep": ";"}, 'decimal=","'),
        (CSV_FRAME.to_csv(index=False, na_rep="."), {}, r"'smooth'.*na_values=\['.'\]"),
        *(
            (CSV_TEXT.replace("west", spelling, 1), {}, f"{spelling!r}.* differ only by")
            for spelling in ["west ", "West", "west.", "ｗｅｓｔ"]
        ),
    ],
)
def test_malformed_csv_raises_error_with_cause(text, options, cause):
    with pytest.raises(ValueError, match=cause):
        prune_from_csv(text, **options)
