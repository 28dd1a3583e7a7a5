"""ICE curves of functions, statsmodels results, CatBoost and treatment-effect models."""

import copy

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import treewidgets as tw


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    n_rows = 330
    table = pd.DataFrame(
        {
            "age": rng.integers(20, 30, n_rows),
            "score": rng.integers(0, 8, n_rows) / 2,
            "code": 100 + 3 * (np.arange(n_rows) % 110),
            "group": rng.choice(list("abc"), n_rows),
        },
        index=np.arange(n_rows) // 2,
    )
    table["wage"] = table["age"] + table["score"] + table["code"] % 2 + rng.normal(size=n_rows)
    table["owns"] = (table["wage"] + rng.normal(0, 3, n_rows) > 27).astype(int)
    return table


def predict_curves(predict, X, feature, grid):
    X = X.reset_index(drop=True)
    return np.column_stack([predict(X.assign(**{feature: value})) for value in grid])


def get_y_label(widget):
    return widget.figure(average_only=True).axes[0].get_ylabel()


def predict_wage(X):
    return 2 * X["age"] + X["score"] * (X["group"] == "b")


def test_function_needs_no_y_and_may_ignore_columns(table):
    X = table[["age", "score", "group"]].assign(date=pd.Timestamp("2020"))
    widget = tw.ICEExplorer(X, model=predict_wage, quantity="eBay price")
    assert widget.model is predict_wage
    assert list(widget.result) == ["age", "score", "group"]
    for feature, entry in widget.result.items():
        np.testing.assert_allclose(
            entry.curves, predict_curves(predict_wage, X, feature, entry.grid)
        )
    assert get_y_label(widget) == "eBay price"
    assert get_y_label(tw.ICEExplorer(X, model=predict_wage)) == "Prediction"


def test_function_gets_the_table_type_of_x():
    X = pl.DataFrame({"a": [1.0, 2], "b": [0.0, 4]})
    result = tw.ice_curves(X, model=lambda X: X.select(pl.col("a") + pl.col("b")))
    assert result["a"].average.tolist() == [3, 4]
    assert tw.ice_curves(X.to_numpy(), model=lambda X: X[:, [0]])[0].average.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "`y` is needed"),
        ({"model": LinearRegression()}, "`y` is needed"),
        ({"model": predict_wage, "ols": True}, "needs `y`"),
        ({"model": predict_wage, "quantity": 1}, "`quantity` must be"),
        ({"model": lambda X: X[["age", "score"]]}, "one number for each row"),
        ({"model": lambda X: X["age"] * np.nan}, "no finite prediction"),
        ({"model": lambda X: X["age"].where(X["age"] > 6 * X["score"])}, "as 'age' varies"),
        ({"model": sm.OLS([1, 2], [1, 3])}, r"result of `model.fit\(\)`"),
    ],
)
def test_invalid_model_or_option_names_the_remedy(table, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tw.ICEExplorer(table[["age", "score", "group"]], **options)


def test_formula_excludes_rows_with_missing_values(table):
    table = table.assign(score=table["score"].mask(np.arange(len(table)) % 10 == 0))
    model, X = smf.ols("wage ~ age * score", table.reset_index()).fit(), table[["age", "score"]]
    entry = tw.ice_curves(X, model=model)["age"]
    expected = predict_curves(model.predict, X, "age", entry.grid)
    np.testing.assert_allclose(entry.curves, expected)
    np.testing.assert_allclose(entry.average, np.nanmean(expected, axis=0))
    assert entry.n_rows == model.nobs
    widget = tw.ICEExplorer(X, table["wage"], model=model, feature="score", ols=True)
    assert widget.rows.equals(X.dropna())
    np.testing.assert_allclose(widget.result["age"].average, entry.average)
    assert "no prediction for 33 other rows" in widget.figure().get_supxlabel().replace("\n", " ")
    with pytest.raises(ValueError, match="no prediction for the row at position 10"):
        widget.row = 10
    with pytest.raises(ValueError, match=r"cannot be evaluated on X.*score"):
        tw.ice_curves(X[["age"]], model=model)


@pytest.mark.parametrize(
    ("engine", "term"), [("patsy", "C(Q('code'), Treatment(103))"), ("formulaic", "C(code)")]
)
def test_formula_factor_is_varied_over_its_own_levels(table, engine, term, monkeypatch):
    monkeypatch.setattr(statsmodels.formula.options, "formula_engine", engine)
    is_known = table["code"] != 100
    model = smf.ols(f"np.log(wage) ~ {term} + age", table[is_known].reset_index()).fit()
    X = table[["code", "age"]]
    entry = tw.ice_curves(X[:5], model=model)["code"]
    assert entry.grid.tolist() == [103, 106, 109, 112]
    np.testing.assert_allclose(
        entry.curves, predict_curves(model.predict, X[:5], "code", entry.grid)
    )
    widget = tw.ICEExplorer(X, model=model, feature="age")
    assert widget.rows.equals(X[is_known])
    assert set(widget.result["code"].grid) < set(X["code"][is_known])
    np.testing.assert_allclose(np.diff(widget.result["age"].average), model.params["age"])
    assert get_y_label(widget) == "Predicted np.log(wage)"


@pytest.mark.parametrize("has_y", [False, True])
def test_logit_is_linear_in_log_odds(table, has_y):
    X, y = table[["age", "score"]], table["owns"]
    for model in (
        smf.logit("owns ~ age + score", table.reset_index()).fit(disp=0),
        sm.GLM(y, sm.add_constant(X[["score", "age"]]), sm.families.Binomial()).fit(),
    ):
        widget = tw.ICEExplorer(X, y if has_y else None, model=model, feature="age", log_odds=True)
        ax = widget.figure(average_only=True).axes[0]
        np.testing.assert_allclose(np.diff(ax.lines[0].get_ydata()), model.params["age"])
        assert ax.get_ylabel() == "Log-odds of owns = 1"


def test_multinomial_logit_has_the_classes_of_its_outcome(table):
    table = table.assign(band=pd.qcut(table["score"] + table["wage"] % 3, 3, labels=False) * 5)
    model, X = smf.mnlogit("band ~ age", table.reset_index()).fit(disp=0), table[["age"]]
    entry = tw.ice_curves(X, model=model, target_class=5)["age"]
    expected = predict_curves(lambda X: model.predict(X)[1], X, "age", entry.grid)
    np.testing.assert_allclose(entry.curves, expected)


class EffectModel:
    """Like an EconML estimator, it records its columns and reads them by position."""

    _input_names = {"feature_names": ["age", "score"]}  # noqa: RUF012

    def effect(self, X):
        return np.asarray(X) @ [[3], [1]]


class CausalForest:
    """Like EconML's forests, it counts a nuisance parameter as an output and predicts a column."""

    n_outputs_ = 2

    def predict(self, X):
        return 3 * X[["age"]].to_numpy()


def test_treatment_effects_are_matched_by_name_and_have_no_ols_line(table):
    X = table[["score", "age"]]
    for model in (CausalForest(), EffectModel()):
        np.testing.assert_allclose(np.diff(tw.ice_curves(X, model=model)["age"].average), 3)
    widget = tw.ICEExplorer(X, table["wage"], model=EffectModel())
    assert get_y_label(widget) == "Treatment effect"
    with pytest.raises(ValueError, match="a model that predicts it"):
        widget.ols = True


class CatBoostRegressor:
    """A least-squares model with the interface of CatBoost 1.2, which has no Python 3.15 build."""

    __module__ = "catboost.core"
    classes_ = feature_names_ = None

    def __init__(self, **params):
        self._params = params

    def get_params(self, deep=True):
        # Since this copies lists, `sklearn.base.clone` fails.
        return copy.deepcopy(self._params)

    def set_params(self, **params):
        self._params |= params

    def __sklearn_tags__(self):
        return LinearRegression().__sklearn_tags__()

    def __sklearn_is_fitted__(self):
        return self.is_fitted()

    def is_fitted(self):
        return self.feature_names_ is not None

    def get_cat_feature_indices(self):
        return [self.feature_names_.index(name) for name in self._params.get("cat_features", [])]

    def fit(self, X, y, sample_weight=None):
        self.feature_names_ = [str(name) for name in pd.DataFrame(X)]
        self.classes_ = np.array([])
        self._regression = LinearRegression().fit(self._encode(X), y, sample_weight)
        return self

    def predict(self, X):
        return self._regression.predict(self._encode(X))

    def _encode(self, X):
        frame = pd.DataFrame(X).copy()
        for index in self.get_cat_feature_indices():
            if frame.dtypes.iloc[index].kind == "f":
                raise TypeError("cat_features must be integer or string")
            frame.isetitem(index, frame.iloc[:, index] % 2)
        return frame.to_numpy(dtype=float)


def test_fitted_catboost_regressor_keeps_integer_levels_and_column_order(table):
    X = table[["age", "code"]]
    model = CatBoostRegressor(cat_features=["code"]).fit(X, table["wage"])
    for grid in (100, {"code": [100, 103]}):
        result = tw.ice_curves(X[["code", "age"]], model=model, grid=grid)
        assert result.target_class is None
        entry = result["code"]
        np.testing.assert_allclose(
            entry.curves, predict_curves(model.predict, X, "code", entry.grid)
        )


@pytest.mark.parametrize(
    ("columns", "model"),
    [
        (["age", "code"], CatBoostRegressor(cat_features=["code"])),
        (["age", "group"], CatBoostRegressor()),
        (["age", "score"], make_pipeline(StandardScaler(), CatBoostRegressor())),
    ],
)
def test_unfitted_catboost_is_copied_and_fitted_with_weights(table, columns, model):
    X, y, weights = table[columns], table["wage"], np.arange(len(table))
    widget = tw.ICEExplorer(X, y, model=model, sample_weight=weights)
    design = pd.get_dummies(X.assign(code=X.get("code", 0) % 2))
    slope = LinearRegression().fit(design, y, weights).coef_[0]
    np.testing.assert_allclose(np.diff(widget.result["age"].average), slope)
    with pytest.raises(ValueError, match="CatBoostRegressor is not fitted"):
        tw.ice_curves(X, model=model)
