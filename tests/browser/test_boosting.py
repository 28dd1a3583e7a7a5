"""`BoostingStepper` in a browser, compared with the predictions of scikit-learn and XGBoost."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from playwright.sync_api import expect
from sklearn.base import clone
from sklearn.ensemble import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from sklearn.tree import DecisionTreeRegressor

import treewidgets as tw
from support.synthetic import SPECIAL_NAMES, make_mixed_table, to_numpy_dtypes, wrap_in_pipeline
from support.widget_page import assert_drawn_to_scale
from treewidgets.widgets.boosting import payload as boosting_payload

BOSTON = tw.load_dataset("boston")
X, Y = BOSTON.drop(columns="medv"), BOSTON["medv"]
SMALL_MODEL = GradientBoostingRegressor(
    n_estimators=20, max_depth=2, learning_rate=0.3, random_state=0
)
FITTED_MODEL = clone(SMALL_MODEL).fit(X, Y)
STAGED_PREDICTIONS = np.array([np.full(len(Y), Y.mean()), *FITTED_MODEL.staged_predict(X)])
TABS = ["Overview", "Slow motion", "Next tree", "One row", "Learning rates"]

# Records the centre of each mark drawn on a canvas since it was last cleared, by fill colour.
RECORD_MARKS_SCRIPT = """() => {
  const prototype = CanvasRenderingContext2D.prototype;
  const spyOn = (name, listener) => {
    const original = prototype[name];
    prototype[name] = function (...args) { listener(this, ...args); original.apply(this, args); };
  };
  const recordMark = ({ canvas, fillStyle }, x, y) =>
    ((canvas.marks ??= {})[fillStyle] ??= []).push([x, y]);
  spyOn("clearRect", ({ canvas }) => { canvas.marks = {}; });
  spyOn("arc", recordMark);
  spyOn("fillRect", (context, x, y, w, h) => w > 1 && recordMark(context, x + w / 2, y + h / 2));
}"""
READ_MARKS_SCRIPT = """(chart, role) => {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  context.fillStyle = getComputedStyle(chart).getPropertyValue(`--${role}`);
  const color = context.fillStyle;
  return [...chart.querySelectorAll("canvas")].flatMap((canvas) => canvas.marks?.[color] ?? []);
}"""


@pytest.fixture
def show_recorded(show):
    """A function that shows a widget and records its canvas marks from the next redraw on."""

    def show_recorded(widget, **options):
        widget_page = show(widget, **{"reduced_motion": "reduce"} | options)
        widget_page.page.evaluate(RECORD_MARKS_SCRIPT)
        return widget_page

    return show_recorded


def locate_chart(widget_page, description):
    return widget_page.root.get_by_role("tabpanel").get_by_role("img", name=description)


def get_marks(widget_page, description, role):
    return np.array(locate_chart(widget_page, description).evaluate(READ_MARKS_SCRIPT, role))


def assert_rows_drawn(widget_page, y, fit, tree=None):
    """Check both panels. Residuals and tree share one scale, to detect an offset or a factor."""
    assert_drawn_to_scale(get_marks(widget_page, "its fit", "fit")[:, 1], fit)
    points, dashes = (get_marks(widget_page, "residual", role) for role in ("data", "chosen"))
    if tree is None:
        assert len(dashes) == 0
        assert_drawn_to_scale(points[:, 1], y - fit)
    else:
        assert_drawn_to_scale(np.r_[points[:, 1], dashes[-len(fit) :, 1]], np.r_[y - fit, tree])


def get_tooltip_text(widget_page):
    return widget_page.root.locator(".tw-tooltip:visible").inner_text()


def test_slider_updates_fit_residuals_and_tree_on_fixed_axes(show_recorded):
    widget = tw.BoostingStepper(X, Y, model=FITTED_MODEL)
    widget_page = show_recorded(widget)
    assert widget_page.readout.startswith("Round 0: mean squared error is 84.4")
    assert "Your fitted GradientBoostingRegressor, as it is" in widget_page.root.inner_text()
    heights = []
    for round_index in (1, 7):
        widget_page.set_slider(round_index)
        assert widget.round == round_index
        tree = FITTED_MODEL.estimators_[round_index, 0].predict(X.to_numpy())
        assert_rows_drawn(widget_page, Y, STAGED_PREDICTIONS[round_index], tree)
        heights.extend(get_marks(widget_page, "its fit", "fit")[:, 1])
    assert_drawn_to_scale(heights, STAGED_PREDICTIONS[[1, 7]].ravel())
    widget.round = 20
    assert_rows_drawn(widget_page.wait_until_idle(), Y, STAGED_PREDICTIONS[20])
    widget_page.select_option("Feature", "nox")
    assert widget.feature == "nox"
    assert_drawn_to_scale(get_marks(widget_page, "its fit", "fit")[:, 0], X["nox"])


def test_error_chart_marks_best_round_and_sets_round_on_click(show):
    widget = tw.BoostingStepper(X[["lstat"]], Y, model=SMALL_MODEL)
    table, best = widget.result.table, int(widget.result.best["round"])
    widget_page = show(widget)
    curves = np.r_[
        widget_page.get_line_vertices("Training"), widget_page.get_line_vertices("Validation")
    ]
    assert_drawn_to_scale(curves[:, 1], np.r_[table["train_error"], table["validation_error"]])
    assert widget_page.root.locator("[data-name=best]").text_content() == f"Best: round {best}"
    locate_chart(widget_page, "in each round").click(position={"x": curves[best, 0], "y": 100})
    assert widget_page.wait_until_idle().readout.endswith("on validation rows, its lowest.")
    assert widget.round == best
    assert f"Validation: {table['validation_error'][best]:.1f}" in get_tooltip_text(widget_page)


def test_tooltip_updates_without_pointer_movement(show):
    years = pd.DataFrame({"year": [2007, 2008, 2009] * 4})
    widget = tw.BoostingStepper(years, [0.0, 10, 50] * 4, model=SMALL_MODEL, validation=None)
    widget_page = show(widget)
    chart = widget_page.root.locator(".tw-chart").first
    assert "2008" in chart.locator("text").all_text_contents()
    for y in range(300, 0, -10):
        chart.hover(position={"x": chart.bounding_box()["width"] / 2 + 8, "y": y})
        if "Observed 10.0, fit 20.0" in chart.locator(".tw-tooltip").text_content():
            break
    assert chart.locator(".tw-tooltip").is_visible()
    widget.round = 1
    expect(chart.locator(".tw-tooltip")).to_contain_text("year: 2008Observed 10.0, fit 17.0")


def test_single_feature_draws_exact_step_function(show):
    model = xgboost.XGBRegressor(n_estimators=6, max_depth=2).fit(X[["lstat"]], Y)
    widget_page = show(tw.BoostingStepper(X[["lstat"]], Y, model=model, round=4))
    steps = widget_page.get_line_vertices("fit")
    edges = np.interp(steps[:, 0], steps[[0, -1], 0], [X["lstat"].min(), X["lstat"].max()])
    for fraction in (0.1, 0.9):
        inside = pd.DataFrame({"lstat": edges[:-1] + fraction * np.diff(edges)})
        assert_drawn_to_scale(steps[:-1, 1], model.predict(inside, iteration_range=(0, 4)))


def test_saved_page_has_playback_but_no_refit_controls(show):
    widget_page = show(tw.BoostingStepper(X, Y, model=FITTED_MODEL, round=15), saved=True)
    assert widget_page.click_button("Back").readout.startswith("Round 14")
    assert widget_page.click_button("Step").readout.startswith("Round 15")
    widget_page.slider.press("ArrowRight")
    assert widget_page.wait_until_idle().readout.startswith("Round 16")
    widget_page.click_button("Play")
    expect(widget_page.slider).to_have_value("20", timeout=60_000)
    expect(widget_page.root.get_by_role("button", name="Play")).to_be_visible()
    assert not widget_page.root.get_by_label("Depth").is_visible()


def test_pause_stops_playback(show):
    widget = tw.BoostingStepper(X, Y, model=FITTED_MODEL)
    widget_page = show(widget)
    widget_page.page.clock.install(time=0)
    widget_page.page.clock.pause_at(60)
    play = widget_page.root.locator(".tw-boosting-playback button").last
    play.dispatch_event("click")
    widget_page.page.clock.run_for(1000)
    assert (widget_page.slider.input_value(), play.text_content()) == ("3", "Pause")
    play.dispatch_event("click")
    widget_page.page.clock.run_for(5000)
    assert (widget_page.slider.input_value(), play.text_content()) == ("3", "Play")


def test_steps_tab_draws_residuals_fit_shrink_and_add(show_recorded):
    widget = tw.BoostingStepper(X, Y, model=FITTED_MODEL, round=2)
    widget_page = show_recorded(widget).open_tab("Slow motion")
    tree = FITTED_MODEL.estimators_[2, 0].predict(X.to_numpy())
    assert_rows_drawn(widget_page, Y, STAGED_PREDICTIONS[2])
    assert_rows_drawn(widget_page.click_button("Fit a tree"), Y, STAGED_PREDICTIONS[2], tree)
    assert_rows_drawn(widget_page.click_button("Continue"), Y, STAGED_PREDICTIONS[2], 0.3 * tree)
    assert "learning rate, 0.3" in widget_page.readout
    assert_rows_drawn(widget_page.click_button("Add"), Y, STAGED_PREDICTIONS[3])
    assert widget_page.readout.endswith(
        "from {:.1f} to {:.1f}.".format(*FITTED_MODEL.train_score_[1:3])
    )

    widget_page.page.emulate_media(reduced_motion="no-preference")
    assert widget_page.click_button("Continue").readout.startswith(
        "From round 3 to 4. Each residual"
    )
    assert widget.round == 3
    widget_page.click_button("Add")
    expect(widget_page.root.get_by_text("Fit after round 4")).to_be_visible(timeout=60_000)
    assert_rows_drawn(widget_page, Y, STAGED_PREDICTIONS[4])


def test_hovered_leaf_shows_contribution_and_highlights_rows(show_recorded):
    widget_page = (
        show_recorded(tw.BoostingStepper(X, Y, model=FITTED_MODEL))
        .open_tab("Next tree")
        .set_slider(1)
    )
    tree = FITTED_MODEL.estimators_[1, 0]
    leaves = tree.apply(X.to_numpy())
    leaf = np.bincount(leaves).argmax()
    widget_page.root.locator(f"[data-node='{leaf}']").hover(force=True)
    assert f"{(leaves == leaf).sum()} rows" in get_tooltip_text(widget_page.wait_until_idle())
    added = float(get_tooltip_text(widget_page).split("= ")[-1].replace("−", "-"))
    assert added == pytest.approx(0.3 * tree.tree_.value[leaf, 0, 0], rel=0.006)
    assert_drawn_to_scale(
        get_marks(widget_page, "residual", "foreground")[:, 1],
        (Y - STAGED_PREDICTIONS[1])[leaves == leaf],
    )
    assert "is the last" in widget_page.set_slider(20).readout


def test_xgboost_rules_label_levels_and_missing_values(show):
    group = pd.Categorical(["b", "c", "a", "d"] * 30, ["d", "c", "b", "a"])
    table = pd.DataFrame({"group": group, "age": [10, 20, np.nan] * 40})
    y = 10 * table["group"].isin(["a", "c"]) + (table["age"] != 20)
    model = xgboost.XGBRegressor(
        n_estimators=1, enable_categorical=True, max_cat_to_onehot=1, reg_lambda=0
    )
    widget_page = show(tw.BoostingStepper(table, y, model=model, validation=None)).open_tab(
        "Next tree"
    )
    rules = set()
    for leaf in widget_page.root.locator("[data-kind=leaf]").all():
        leaf.hover(force=True)
        rules.add(tuple(get_tooltip_text(widget_page.wait_until_idle()).splitlines()[:2]))
    assert rules == {
        (f"group in {levels} and {age}", rows)
        for levels in ("{d, b}", "{c, a}")
        for age, rows in [("(age < 20 or missing)", "40 rows"), ("age ≥ 20", "20 rows")]
    }


def test_node_tooltip_shows_rule_with_parentheses_only_in_conjunctions(show):
    table = pd.DataFrame({"age": [10, 20, np.nan] * 8, "size": [1, 2, 3, 4] * 6})
    y = 100 * (table["age"] == 20) + table["size"]
    model = xgboost.XGBRegressor(n_estimators=2, max_depth=3, reg_lambda=0)
    widget_page = show(tw.BoostingStepper(table, y, model=model, validation=None, view="tree"))
    expected = {"All rows", "age < 20 or missing", "age ≥ 20"} | {
        f"{age} and {size}"
        for age in ("(age < 20 or missing)", "age ≥ 20")
        for size in (
            "size < 3",
            "size < 3 and size < 2",
            "size < 3 and size ≥ 2",
            "size ≥ 3",
            "size ≥ 3 and size < 4",
            "size ≥ 3 and size ≥ 4",
        )
    }
    # The second tree repeats the splits of the first, so it shares their text in the payload.
    for round_index in (0, 1):
        rules = set()
        for node in widget_page.set_slider(round_index).root.locator("[data-node]").all():
            node.hover(force=True)
            rules.add(get_tooltip_text(widget_page.wait_until_idle()).splitlines()[0])
        assert rules == expected


def test_deep_tree_is_truncated_with_correct_row_counts(show):
    model = GradientBoostingRegressor(n_estimators=1, max_depth=None).fit(X, Y)
    widget_page = show(tw.BoostingStepper(X, Y, model=model)).open_tab("Next tree")
    tree = model.estimators_[0, 0]
    assert f"has {tree.get_n_leaves()} leaves" in widget_page.readout
    assert widget_page.root.locator("[data-kind=collapsed]").count() > 0
    widget_page.root.locator("[data-node='1']").hover(force=True)
    assert f"{tree.tree_.n_node_samples[1]} rows" in get_tooltip_text(widget_page.wait_until_idle())


def test_row_is_selected_by_click_keyboard_or_trait(show_recorded):
    table, y = (part.set_axis([f"tract {n}" for n in range(len(Y))]) for part in (X, Y))
    widget = tw.BoostingStepper(table, y, model=FITTED_MODEL, feature="crim")
    widget_page = show_recorded(widget).set_slider(9)
    row = X["crim"].idxmax()
    x, height = get_marks(widget_page, "its fit", "fit")[row]
    locate_chart(widget_page, "its fit").click(position={"x": x, "y": height})
    assert f"Observed {Y[row]:.1f}, fit {STAGED_PREDICTIONS[9, row]:.1f}" in get_tooltip_text(
        widget_page.wait_until_idle()
    )
    assert widget.row == row
    assert widget_page.open_tab("One row").readout.startswith(f"Row tract {row}, a training row")
    widget_page.root.get_by_role("slider", name="Row").press("ArrowRight")
    assert_drawn_to_scale(
        widget_page.wait_until_idle().get_line_vertices("row")[:, 1], STAGED_PREDICTIONS[:, row + 1]
    )
    widget.row = 4
    assert_drawn_to_scale(
        widget_page.wait_until_idle().get_line_vertices("row-so-far")[:, 1],
        STAGED_PREDICTIONS[:10, 4],
    )
    terms = widget_page.root.locator(".tw-boosting-sum strong").all_text_contents()
    numbers = [float(term.replace("−", "-").replace(" ", "").lstrip("=")) for term in terms]
    np.testing.assert_allclose(
        np.cumsum(numbers[:-1]), STAGED_PREDICTIONS[[0, 1, 2, 3, 8, 9], 4], atol=0.07
    )
    assert numbers[-1] == round(STAGED_PREDICTIONS[9, 4], 1)


def test_compare_refit_and_restore_update_curves(show):
    widget = tw.BoostingStepper(X, Y, model=SMALL_MODEL, round=5)
    widget_page = (
        show(widget).open_tab("Learning rates").click_button("Compare with 0.03, 0.1 and 1")
    )

    def compute_path(**options):
        return tw.boosting_path(X, Y, model=clone(SMALL_MODEL).set_params(**options))

    paths = {rate: compute_path(learning_rate=rate) for rate in (0.03, 0.1, 0.3, 1)}
    assert_drawn_to_scale(
        np.concatenate(
            [widget_page.get_line_vertices(f"Rate {rate}, validation")[:, 1] for rate in paths]
        ),
        np.concatenate([result.table["validation_error"] for result in paths.values()]),
    )
    best_rounds = widget_page.root.get_by_role("row", name="Best round").get_by_role("cell")
    assert best_rounds.all_text_contents() == [f"{p.best['round']:.0f}" for p in paths.values()]

    errors = {rate: result.table["validation_error"][5] for rate, result in paths.items()}
    assert f"At round 5 rate {min(errors, key=errors.get)} leads" in widget_page.readout

    widget_page.open_tab("Overview").select_option("Depth", "1").select_option(
        "Learning rate", "0.5"
    )
    expected = compute_path(max_depth=1, learning_rate=0.5).table
    pd.testing.assert_frame_equal(widget.result.table, expected)
    assert_drawn_to_scale(widget_page.get_line_vertices("Training")[:, 1], expected["train_error"])
    assert widget_page.readout.startswith("Round 5")
    widget_page.click_button("Restore")
    assert widget_page.root.locator(":focus").text_content() == "Overview"
    assert_drawn_to_scale(
        widget_page.get_line_vertices("Training")[:, 1], paths[0.3].table["train_error"]
    )


@pytest.mark.parametrize(
    ("model", "classes"),
    [
        (GradientBoostingClassifier(loss="exponential", n_estimators=4), 2),
        (HistGradientBoostingClassifier(max_iter=4), 2),
        (HistGradientBoostingRegressor(loss="poisson", max_iter=4), 0),
        (GradientBoostingRegressor(loss="quantile", n_estimators=4), 0),
        (xgboost.XGBClassifier(n_estimators=4), 11),
        (xgboost.XGBClassifier(n_estimators=4, objective="multi:softmax", num_class=2), 2),
    ],
    ids=["half log-odds", "log-odds", "log", "quantile", "11 classes", "two scores"],
)
def test_each_link_function_matches_model_predictions(show_recorded, model, classes):
    table, y = make_mixed_table(1, classes=classes, levels="text")
    pipeline = wrap_in_pipeline(model).fit(to_numpy_dtypes(table), y)
    widget = tw.BoostingStepper(to_numpy_dtypes(table), y, model=pipeline, feature="region")
    widget_page = show_recorded(widget).set_slider(4)
    if getattr(model, "objective", "").startswith("multi"):
        widget_page.select_option("Class", str(classes - 1))
        assert widget.target_class == str(classes - 1)
    if classes:
        assert_rows_drawn(
            widget_page, y == classes - 1, pipeline.predict_proba(to_numpy_dtypes(table))[:, -1]
        )
    else:
        assert_rows_drawn(widget_page, y, pipeline.predict(to_numpy_dtypes(table)))
    # The figure computes the next tree in Python, and the page computes it in JavaScript.
    widget_page.set_slider(2)
    points, dashes = (drawn.get_offsets()[:, 1] for drawn in widget.figure().axes[1].collections)
    heights = [get_marks(widget_page, "residual", role)[:, 1] for role in ("data", "chosen")]
    assert_drawn_to_scale(np.concatenate(heights), np.r_[points, dashes])


def test_reduced_payload_is_noted_and_missing_data_is_fetched(show_recorded, monkeypatch):
    monkeypatch.setattr(boosting_payload, "MAX_COMPRESSED_BYTES", 1)
    monkeypatch.setattr(boosting_payload, "MIN_CELLS", 800)
    monkeypatch.setattr(boosting_payload, "MAX_COLUMN_VALUES", 300)
    widget = tw.BoostingStepper(X, Y, model=FITTED_MODEL)
    widget_page = show_recorded(widget).set_slider(16)
    assert "training rows is drawn" in widget_page.root.inner_text()
    assert "held for 8 rounds" in widget_page.root.inner_text()
    assert "Fit after round 14" in widget_page.root.inner_text()
    rows = widget._payload.sample.row_indices
    tree = FITTED_MODEL.estimators_[14, 0].predict(X.to_numpy()[rows])
    assert_rows_drawn(widget_page, Y[rows], STAGED_PREDICTIONS[14, rows], tree)

    assert "dis" not in widget._payload.feature_names
    widget_page.select_option("Feature", "dis")
    assert_drawn_to_scale(get_marks(widget_page, "its fit", "fit")[:, 0], X["dis"][rows])
    widget.row = min(set(X.index) - set(rows))
    assert widget_page.open_tab("One row").readout.startswith(f"Row {widget.row},")


def boost_without_learning_rate(X, y, n_rounds, learning_rate, max_depth):
    fit, trees = y.mean(), []
    for _ in range(n_rounds):
        trees.append(DecisionTreeRegressor(max_depth=max_depth, random_state=0).fit(X, y - fit))
        fit = fit + trees[-1].predict(X)
    return y.mean(), trees


def test_student_loop_is_drawn_with_first_wrong_round(show_recorded):
    widget_page = show_recorded(
        tw.BoostingStepper(X, Y, model=FITTED_MODEL, boost=boost_without_learning_rate)
    ).set_slider(5)
    assert "first goes wrong in round 2" in widget_page.root.inner_text()
    start, trees = boost_without_learning_rate(X.to_numpy(), Y.to_numpy(), 20, 0.3, 2)
    fits = start + 0.3 * np.cumsum([0 * Y, *(tree.predict(X.to_numpy()) for tree in trees)], axis=0)
    heights = [get_marks(widget_page, "its fit", role)[:, 1] for role in ("fit", "student")]
    assert_drawn_to_scale(np.concatenate(heights), np.r_[STAGED_PREDICTIONS[5], fits[5]])
    curve = widget_page.get_line_vertices("Your boost")
    assert_drawn_to_scale(curve[:, 1], ((fits - Y.to_numpy()) ** 2).mean(axis=1))
    cross = widget_page.root.locator("[data-name=first-wrong]").get_attribute("transform")
    assert float(cross[len("translate(") :].split(",")[0]) == pytest.approx(curve[2, 0], abs=0.01)


def raise_key_error(*_):
    raise KeyError("<b>oops</b>")


def boost_with_overflow(X, y, *_):
    return 0, [DecisionTreeRegressor(max_depth=1).fit(X, y * 1e30**n) for n in range(5)]


@pytest.mark.parametrize(
    ("boost", "expected_text"),
    [(raise_key_error, "'<b>oops</b>'"), (boost_with_overflow, "round 0")],
)
def test_widget_draws_when_student_loop_fails(show, boost, expected_text):
    widget = tw.BoostingStepper(X[["rm"]], Y, model=SMALL_MODEL, boost=boost, round=5)
    widget_page = show(widget)
    assert expected_text in widget_page.root.locator(".tw-boosting-review").inner_text()
    assert_drawn_to_scale(
        widget_page.get_line_vertices("Training")[:, 1], widget.result.table["train_error"]
    )
    assert widget_page.set_slider(12).find_layout_errors() == []


def test_tabs_pass_layout_and_accessibility_checks_with_extreme_data(show):
    table, y = make_mixed_table(2, levels="text")
    table = table[["smooth", "tenths", "count", "region"]].set_axis(SPECIAL_NAMES, axis=1)
    model = HistGradientBoostingRegressor(max_iter=12, max_depth=3, min_samples_leaf=4)
    y = (y + 1e8).rename(SPECIAL_NAMES[0] * 9)
    widget = tw.BoostingStepper(table, y, model=model, round=8, feature=0, learning_rates=[0.3, 1])
    widget_page = show(widget, saved=True)
    for appearance in ({"width": 1600}, {"width": 480, "dark": True}):
        widget_page.set_appearance(**appearance)
        assert {tab: widget_page.open_tab(tab).find_layout_errors() for tab in TABS} == {
            tab: [] for tab in TABS
        }
    # Visited tabs stay in the DOM, so after unhiding them one accessibility check covers all.
    widget_page.root.get_by_role("tabpanel", include_hidden=True).evaluate_all(
        "panels => panels.forEach(panel => { panel.hidden = false; })"
    )
    assert widget_page.find_accessibility_violations() == []


@pytest.mark.parametrize(
    ("table", "y"),
    [(X[:10], Y[:10]), (X[:10] * 0, Y[:10]), (X[["rm"]][:10], Y[:10] * 0 + 5)],
    ids=["ten rows", "no split", "constant outcome"],
)
def test_tiny_or_constant_table_draws_in_every_tab(show, table, y):
    widget = tw.BoostingStepper(table, y, model=SMALL_MODEL, round=1, learning_rates=[1])
    widget_page = show(widget)
    for tab in TABS:
        assert widget_page.open_tab(tab).find_layout_errors() == []
        assert "NaN" not in widget_page.root.inner_html()
        assert widget.figure().axes


def test_refit_menus_keep_the_original_values(show):
    model = HistGradientBoostingRegressor(max_iter=5, learning_rate=0.07)
    widget_page = show(stepper := tw.BoostingStepper(X, Y, model=model))
    for label, option in [("Learning rate", "0.3"), ("Depth", "2"), ("Learning rate", "0.07")]:
        widget_page.select_option(label, option)
    assert (stepper.result.model.learning_rate, stepper.result.model.max_depth) == (0.07, 2)
    widget_page.select_option("Depth", "no limit")
    assert stepper.result.model.max_depth is None


def test_booster_with_rate_schedule_marks_its_stop_and_omits_what_needs_a_rate(show):
    training, validation = xgboost.DMatrix(X[:300], Y[:300]), xgboost.DMatrix(X[300:], Y[300:])
    booster = xgboost.train(
        {"max_depth": 2, "nthread": 1},
        training,
        60,
        evals=[(validation, "validation")],
        early_stopping_rounds=5,
        callbacks=[xgboost.callback.LearningRateScheduler(lambda index: 0.9 * 0.97**index)],
        verbose_eval=False,
    )
    stepper = tw.BoostingStepper(X[:300], Y[:300], model=booster, validation=(X[300:], Y[300:]))
    widget_page = show(stepper)
    root = widget_page.page.locator(".treewidgets")
    expect(root).to_contain_text(f"Stopped: {booster.best_iteration + 1}")
    expect(root).to_contain_text("learning rate unknown")
    expect(root.get_by_role("tab")).to_have_text(["Overview", "Next tree", "One row"])
    expect(root.get_by_label("Depth")).to_have_count(0)
    assert stepper.result.model is booster
    with pytest.raises(ValueError, match="cannot be refitted"):
        stepper.refit(max_depth=1)
