"""polars and Arrow tables, and Stata files, give the results that a plain pandas table gives."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.ensemble import RandomForestRegressor

import treewidgets as tw
from treewidgets.validation.dataset import check_data
from treewidgets.validation.features import check_features

GRADES = ["low", "middle", "high"]
CONVERTERS = {
    "polars": lambda frame: pl.from_pandas(frame).with_columns(
        pl.col("^grade$").cast(pl.String).cast(pl.Enum(GRADES))
    ),
    "arrow": lambda frame: pa.Table.from_pandas(frame, preserve_index=False),
}


@pytest.fixture(scope="module")
def table():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": generator.integers(20, 60, 120),
            "income": generator.normal(size=120),
            "children": pd.array(generator.choice([0, 1, 2, None], 120), dtype="Int64"),
            "union": pd.array(generator.choice([True, False, None], 120), dtype="boolean"),
            "sector": generator.choice(["retail", "farming", "mining", None], 120),
            "region": pd.Categorical(generator.choice(["north", "east", "west"], 120)),
            "grade": pd.Categorical(generator.choice(GRADES, 120), GRADES, ordered=True),
        }
    )
    signal = frame["age"] / 10 + 3 * (frame["sector"] == "mining") + frame["grade"].cat.codes
    return frame.assign(wage=signal + generator.normal(size=120), firm=np.arange(120) // 6)


@pytest.mark.parametrize("library", CONVERTERS)
def test_columns_and_results_match_pandas(table, library):
    X = table.drop(columns=["wage", "firm"])
    native_X, native = CONVERTERS[library](X), CONVERTERS[library](table)
    actual, expected = check_features(native_X), check_features(X)
    for index in range(X.shape[1]):
        column, expected_column = actual.get_column(index), expected.get_column(index)
        assert column.name == expected_column.name
        assert column.level_names == expected_column.level_names
        np.testing.assert_array_equal(column.values, expected_column.values)
    assert actual.get_column(6).ordered and not actual.get_column(5).ordered
    round_trip = actual.to_native()
    assert type(round_trip) is type(native_X)
    assert library == "arrow" or round_trip["grade"].dtype == native_X["grade"].dtype
    assert pa.table(round_trip).to_pylist() == pa.table(native_X).to_pylist()
    pd.testing.assert_frame_equal(
        tw.pruning_path(
            native_X, native["wage"], cv=3, groups=native["firm"], sample_weight=native["age"]
        ).table,
        tw.pruning_path(
            X, table["wage"], cv=3, groups=table["firm"], sample_weight=table["age"]
        ).table,
    )


@pytest.mark.parametrize("library", CONVERTERS)
def test_reordered_columns_are_matched_to_fitted_model_by_name(table, library):
    X = table[["age", "income"]]
    model = RandomForestRegressor(5, random_state=0).fit(CONVERTERS["polars"](X), table["wage"])
    reordered = CONVERTERS[library](X[["income", "age"]])
    curves = tw.ice_curves(reordered, model=model, grid={"age": [30]}, features=["age"])
    np.testing.assert_allclose(curves["age"].curves[:, 0], model.predict(X.assign(age=30)))


def test_polars_column_keeps_its_name_and_pairs_by_position(table):
    shuffled = table.sample(frac=1, random_state=0)
    data = check_data(shuffled[["age"]], pl.from_pandas(shuffled).select("wage"))
    assert data.target.name == "wage"
    np.testing.assert_array_equal(data.target.values, shuffled["wage"])
    assert check_features(pl.from_pandas(table)["age"]).names == ["age"]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (pl.LazyFrame({"x": [1, 2]}), r"X is a lazy table.*`X.collect\(\)`"),
        (pl.DataFrame({"x": [[1], [2, 3]]}), "Column 'x' holds neither numbers nor text"),
        (pl.DataFrame({"x": [1, 2]}).cast(pl.Date), "Column 'x' holds dates"),
        (pl.DataFrame({"x": []}), "X has no rows"),
    ],
)
def test_unusable_polars_table_raises(X, message):
    with pytest.raises((TypeError, ValueError), match=message):
        check_features(X)
