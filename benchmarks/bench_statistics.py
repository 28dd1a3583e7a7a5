"""Time the statistics functions against scikit-learn's recipes and against fitting alone."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn import ensemble
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.inspection import partial_dependence
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treewidgets as tw
from benchmarks.tables import ROW_COUNTS, WIDE_COLUMN_COUNT, make_table
from benchmarks.timing import Measurement, measure_interleaved, measure_peak_mb, measure_seconds
from treewidgets.stats.ice.grids import make_grids
from treewidgets.validation.features import check_features

FAMILIES = {
    "tree": (DecisionTreeRegressor, DecisionTreeClassifier),
    "forest": (ensemble.RandomForestRegressor, ensemble.RandomForestClassifier),
    "extra trees": (ensemble.ExtraTreesRegressor, ensemble.ExtraTreesClassifier),
    "bagging": (ensemble.BaggingRegressor, ensemble.BaggingClassifier),
    "boosting": (ensemble.GradientBoostingRegressor, ensemble.GradientBoostingClassifier),
    "histogram": (ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier),
    "XGBoost": (xgboost.XGBRegressor, xgboost.XGBClassifier),
    "LightGBM": (
        partial(lightgbm.LGBMRegressor, verbose=-1),
        partial(lightgbm.LGBMClassifier, verbose=-1),
    ),
}
# scikit-learn's ICE would take an hour in full, so it is timed on this many points and scaled.
BASELINE_GRID_POINTS = 11
# On larger tables, exact boosting takes over ten seconds to fit, and scoring is negligible.
MAX_EXACT_BOOSTING_CELLS = 10_000


@dataclass(frozen=True)
class Case:
    name: str
    X: pd.DataFrame
    y: pd.Series
    classes: bool = False
    pipeline: bool = False
    # Tracing memory is several times slower, so only one case of each shape does it.
    trace_memory: bool = False

    def make_model(self, family: str, **options: object) -> object:
        model = FAMILIES[family][self.classes](random_state=0, **options)
        if not self.pipeline:
            return model
        text = self.X.select_dtypes(exclude="number").columns.tolist()
        columns = make_column_transformer((OneHotEncoder(), text), remainder=StandardScaler())
        return make_pipeline(columns, model)

    def compare(
        self,
        feature: str,
        function: Callable[[], object],
        baseline: str,
        baseline_function: Callable[[], object],
    ) -> Measurement:
        seconds, baseline_seconds = measure_interleaved(function, baseline_function)
        return Measurement(
            feature, self.name, seconds, self.measure_memory(function), baseline, baseline_seconds
        )

    def measure_memory(self, function: Callable[[], object]) -> float | None:
        return measure_peak_mb(function) if self.trace_memory else None


def load_boston_case() -> Case:
    data = tw.load_dataset("boston").astype(float)
    return Case("Boston", data.drop(columns="medv"), data["medv"])


def generate_cases(quick: bool) -> Iterator[Case]:
    yield load_boston_case()
    for n in ROW_COUNTS[:1] if quick else ROW_COUNTS:
        yield Case(f"{n:,} x 10", *make_table(n), trace_memory=True)
        yield Case(f"{n:,} x 10, 2 classes", *make_table(n, classes=2), classes=True)
        if n < ROW_COUNTS[-1]:
            yield Case(f"{n:,} x 10, pipeline", *make_table(n, text=True), pipeline=True)
    yield Case(
        f"{ROW_COUNTS[0]} x {WIDE_COLUMN_COUNT}",
        *make_table(ROW_COUNTS[0], WIDE_COLUMN_COUNT),
        trace_memory=True,
    )
    if not quick:
        data = tw.load_dataset("pension_401k").astype(float)
        yield Case("pension_401k", data.drop(columns="nettfa"), data["nettfa"])


def compare_with_recipes(case: Case) -> Iterator[Measurement]:
    """Compare with the code that a textbook or the scikit-learn gallery recommends."""
    X, y, tree = case.X, case.y, case.make_model("tree")
    alphas = tw.pruning_path(X, y).table["alpha"].tolist()
    search = GridSearchCV(tree, {"ccp_alpha": alphas}, cv=KFold(10, shuffle=True, random_state=0))
    function = partial(tw.pruning_path, X, y, model=tree)
    yield case.compare("pruning_path", function, "GridSearchCV", lambda: search.fit(X, y))

    def grow_forest() -> None:
        forest = case.make_model("forest", warm_start=True, oob_score=True)
        with warnings.catch_warnings(action="ignore"):
            for size in range(1, 301):
                forest.set_params(n_estimators=size).fit(X, y)

    function = partial(tw.oob_curve, X, y, model=case.make_model("forest", n_estimators=300))
    yield case.compare("oob_curve, 300 trees", function, "warm_start", grow_forest)

    for rounds in (250, 1_000, 4_000):
        model = case.make_model("boosting", n_estimators=rounds).fit(X, y)
        yield case.compare(
            f"boosting_path, {rounds:,} fitted rounds",
            partial(tw.boosting_path, X, y, model=model),
            "staged_predict",
            lambda model=model: [np.mean((y - f) ** 2) for f in model.staged_predict(X)],
        )

    # This baseline runs in full, as a check on `estimate_sklearn_ice_seconds`.
    forest = case.make_model("forest").fit(X, y)
    function, baseline_function = (
        partial(tw.ice_curves, X, model=forest),
        partial(compute_sklearn_ice, forest, X, get_default_grids(X)),
    )
    yield case.compare(
        "ice_curves, forest", function, "partial_dependence in full", baseline_function
    )


def get_tree_count(case: Case) -> int:
    """Return fewer trees for larger tables. Time is linear in the count, so ratios still hold."""
    return 100 if len(case.X) < ROW_COUNTS[1] else 40 if len(case.X) < ROW_COUNTS[-1] else 10


def compare_with_fitting(case: Case) -> Iterator[Measurement]:
    X, y = case.X, case.y
    x = X.iloc[:, [0]]
    stump = FAMILIES["tree"][case.classes](max_depth=1)
    yield case.compare(
        "split_profile", lambda: tw.split_profile(x, y), "stump", lambda: stump.fit(x, y)
    )

    tree = case.make_model("tree")
    rows = [train for train, _ in KFold(10, shuffle=True, random_state=0).split(X)] + [slice(None)]
    yield case.compare(
        "pruning_path",
        lambda: tw.pruning_path(X, y, model=tree),
        "11 fits",
        lambda: [clone(tree).fit(X.iloc[train], y.iloc[train]) for train in rows],
    )

    forest = case.make_model("forest", n_estimators=get_tree_count(case))
    function = partial(tw.oob_curve, X, y, model=forest)
    yield case.compare("oob_curve", function, "fit", lambda: clone(forest).fit(X, y))

    boosters = {
        "histogram": case.make_model("histogram", max_iter=500, early_stopping=False),
        "XGBoost": case.make_model("XGBoost", n_estimators=500),
        "LightGBM": case.make_model("LightGBM", n_estimators=500),
    }
    if X.size <= MAX_EXACT_BOOSTING_CELLS:
        boosters["boosting"] = case.make_model("boosting", n_estimators=500)
    for family, booster in boosters.items():
        yield case.compare(
            f"boosting_path, {family}",
            partial(tw.boosting_path, X, y, model=booster, validation=None),
            "fit",
            lambda booster=booster: clone(booster).fit(X, y),
        )


def compare_ice_curves(case: Case) -> Iterator[Measurement]:
    training = slice(ROW_COUNTS[1] * 2)
    for family in FAMILIES:
        size = {"n_estimators": get_tree_count(case)} if family in ("forest", "extra trees") else {}
        model = case.make_model(family, **size).fit(case.X[training], case.y[training])
        function = partial(tw.ice_curves, case.X, model=model)
        baseline = "partial_dependence", estimate_sklearn_ice_seconds(model, case.X)
        yield Measurement(
            f"ice_curves, {family}",
            case.name,
            measure_seconds(function),
            case.measure_memory(function),
            *baseline,
        )
        if family in ("XGBoost", "LightGBM") and not case.pipeline:
            booster = model.get_booster() if family == "XGBoost" else model.booster_
            seconds = measure_seconds(partial(tw.ice_curves, case.X, model=booster))
            yield Measurement(f"ice_curves, {family} Booster", case.name, seconds, None, *baseline)


def get_default_grids(X: pd.DataFrame) -> dict[str, np.ndarray]:
    table = check_features(X)
    return {table.keys[index]: grid for index, grid in make_grids(table).items()}


def estimate_sklearn_ice_seconds(model: object, X: pd.DataFrame) -> float:
    """Extrapolate from the fixed cost of a call and the marginal cost of a grid point."""
    grids = get_default_grids(X)
    name = max(grids, key=lambda key: len(grids[key]))
    points = np.linspace(grids[name][0], grids[name][-1], BASELINE_GRID_POINTS)
    one_point_seconds, all_points_seconds = (
        measure_seconds(partial(compute_sklearn_ice, model, X, {name: grid}))
        for grid in (points[[BASELINE_GRID_POINTS // 2]], points)
    )
    # Timing noise can make the difference negative.
    seconds_per_point = max(all_points_seconds - one_point_seconds, 0) / (BASELINE_GRID_POINTS - 1)
    return sum(one_point_seconds + seconds_per_point * (len(grid) - 1) for grid in grids.values())


def compute_sklearn_ice(model: object, X: pd.DataFrame, grids: dict[str, np.ndarray]) -> None:
    method = "predict_proba" if is_classifier(model) else "auto"
    for name, grid in grids.items():
        partial_dependence(
            model, X, [name], kind="individual", custom_values={name: grid}, response_method=method
        )


def run_benchmarks(quick: bool) -> Iterator[Measurement]:
    yield from compare_with_recipes(load_boston_case())
    curves = []
    for case in generate_cases(quick):
        yield from compare_with_fitting(case)
        for row in compare_ice_curves(case):
            curves.append(row)
            yield row
    function, baseline_function = np.exp(
        np.log([(row.seconds, row.baseline_seconds) for row in curves]).mean(axis=0)
    )
    yield Measurement(
        "ice_curves", "geometric mean", function, None, "partial_dependence", baseline_function
    )
