"""ICEExplorer's figures for a paper: single panels, overlaid models, levels and long tails."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.tree import DecisionTreeRegressor

import treewidgets as tw

INDUSTRIES = ["Agriculture and forestry", "Construction", "Public administration", "Trade"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "age": rng.integers(20, 60, 200),
            "annual income of the household in dollars": rng.lognormal(11, 1.2, 200),
            "industry": rng.choice(INDUSTRIES, 200),
        }
    )


def predict_linear(X):
    return X["age"] + X.iloc[:, 1] / 1e4 + X["industry"].str.len()


def predict_squared(X):
    return predict_linear(X) ** 2 / 60


def list_texts(artists):
    return [" ".join(artist.get_text().split()) for artist in artists]


def test_main_panel_has_curves_but_no_cursor_or_title(table):
    widget = tw.ICEExplorer(table, model=predict_linear, feature="age")
    ax = Figure().subplots()
    assert widget.figure(ax) is ax.figure
    assert len(ax.collections[0].get_paths()) == len(table)
    assert not any(ax.get_title(location) for location in ("left", "center"))
    assert len(ax.lines) == len(widget.figure().axes[0].lines) - 1


def test_main_panels_of_features_and_row_tabs_are_bars(table):
    model = DecisionTreeRegressor(max_depth=3)
    widget = tw.ICEExplorer(table, predict_linear(table), model=model, view="features")
    ax = widget.figure(figsize=(6, 3)).axes[0]
    assert sorted(list_texts(ax.get_yticklabels())) == list(table)
    widths = [bar.get_width() for bar in ax.patches]
    assert widths == sorted(widths, reverse=True)
    widget.row, widget.view = 3, "row"
    bars = widget.figure(figsize=(6, 3)).axes[0].patches
    assert sum(bar.get_width() for bar in bars) == pytest.approx(widget.shap_values().iloc[3].sum())


def test_two_averages_are_overlaid_with_a_legend_and_distinct_styles(table):
    first, second = (
        tw.ICEExplorer(table, model=model, feature="age")
        for model in (predict_linear, predict_squared)
    )
    ax = first.figure(average_only=True, ylabel=r"$\hat y$").axes[0]
    assert not ax.collections and not ax.texts and ax.get_legend() is None
    second.figure(ax, average_only=True, label="Squared")
    assert list_texts(ax.get_legend().get_texts()) == ["function predict_linear", "Squared"]
    for line, widget in zip(ax.lines, (first, second), strict=True):
        np.testing.assert_allclose(line.get_ydata(), widget.result["age"].average)
    assert len({line.get_color() for line in ax.lines}) == 2
    assert len({line.get_linestyle() for line in ax.lines}) == 2
    assert ax.get_ylabel() == r"$\hat y$" and ax.yaxis.label.get_parse_math()
    first.figure(ax, average_only=True, color="red", linestyle=":")
    assert (ax.lines[-1].get_color(), ax.lines[-1].get_linestyle()) == ("red", ":")
    first.feature = "industry"
    with pytest.raises(ValueError, match="Pass another `ax`"):
        first.figure(ax)


def test_overlaid_levels_are_matched_by_label_and_not_connected(table):
    ax = Figure().subplots()
    widgets = [
        tw.ICEExplorer(X, model=predict_linear, feature="industry")
        for X in (table[table["industry"] != INDUSTRIES[0]], table)
    ]
    for widget in widgets:
        widget.figure(ax, average_only=True)
    labels = np.array(list_texts(ax.get_xticklabels()))
    for line, widget in zip(ax.lines, widgets, strict=True):
        assert line.get_linestyle() == "None"
        drawn_labels = labels[np.round(line.get_xdata()).astype(int)]
        assert drawn_labels.tolist() == widget.result["industry"].grid.tolist()
    assert not np.intersect1d(*(line.get_xdata() for line in ax.lines)).size


@pytest.mark.parametrize("is_ordered", [False, True])
def test_only_ordered_levels_are_connected(table, is_ordered):
    X = table.assign(industry=pd.Categorical(table["industry"], ordered=is_ordered))
    ax = tw.ICEExplorer(X, model=predict_linear, feature="industry").figure().axes[0]
    x_steps, y_steps = np.diff(ax.collections[0].get_paths()[0].vertices, axis=0).T
    assert y_steps[np.isfinite(x_steps)].any() == is_ordered
    assert list_texts(ax.get_xticklabels()) == INDUSTRIES


@pytest.mark.parametrize("spacing", ["uniform", "quantile"])
def test_skewed_feature_opens_at_its_median_without_its_tail(table, spacing):
    name, values = table.columns[1], table.iloc[:, 1]
    widget = tw.ICEExplorer(table, model=predict_linear, feature=name, spacing=spacing)
    expected = tw.ice_curves(table, model=predict_linear, spacing=spacing)[name]
    np.testing.assert_array_equal(widget.result[name].grid, expected.grid)
    np.testing.assert_allclose(widget.result[name].curves, expected.curves)
    ax = widget.figure().axes[0]
    *_, average, cursor = ax.lines
    x, y = average.get_data()
    np.testing.assert_allclose(y, np.interp(x, expected.grid, expected.average))
    assert (values < cursor.get_xdata()[0]).mean() == pytest.approx(0.5, abs=0.04)
    assert values.quantile(0.95) > 0.5 * ax.get_xlim()[1]
    assert f"Off the axis: {(values > x[-1]).sum()} rows up to {values.max():,.0f}" in list_texts(
        ax.texts
    )
    assert name in list_texts([ax.xaxis.label])
    widget.full_range = True
    ax = widget.figure(average_only=True).axes[0]
    np.testing.assert_array_equal(ax.lines[0].get_xdata(), expected.grid)
    assert not ax.texts


def test_cursor_follows_the_median_until_it_is_moved(table):
    widget = tw.ICEExplorer(table, model=predict_linear, feature=table.columns[1])
    widget.feature = "age"
    grid = widget.result["age"].grid
    assert grid[round(widget.cursor * (len(grid) - 1))] == pytest.approx(
        table["age"].median(), abs=0.5
    )
    widget.cursor, widget.feature = 0.9, table.columns[1]
    assert widget.cursor == 0.9


@pytest.mark.parametrize("options", [{}, {"color_by": "x", "ols": True}])
def test_average_only_figure_averages_all_rows_of_long_table(options):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.integers(20, 30, 3000), "x": rng.normal(size=3000)})
    weights = rng.lognormal(size=3000)
    model = DecisionTreeRegressor(max_depth=4).fit(X, X["age"] + 10 * X["x"])
    widget = tw.ICEExplorer(X, X["x"], model=model, sample_weight=weights, feature="age", **options)
    assert len(widget.rows) < len(X)
    line = widget.figure(average_only=True).axes[0].lines[-1]
    expected = [
        np.average(model.predict(X.assign(age=age)), weights=weights) for age in range(20, 30)
    ]
    np.testing.assert_allclose(line.get_ydata(), expected)
