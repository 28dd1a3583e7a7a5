"""The seeded estimators that are used when `model` is None."""

from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Estimator

# On a larger table, the textbook parameters are too slow for interactive use.
_MAX_SMALL_TABLE_CELLS = 30_000
# On a large table, these bound the size of each tree and the total size of the bootstrap samples.
_MAX_LEAVES_PER_TREE = 5_000
_MAX_ROWS_DRAWN = 5_000_000
_MIN_TREES = 30
# With the usual 0.1, the validation error on a small table still falls in round 200.
_LEARNING_RATE = 0.2


def make_default_tree(data: Dataset) -> Estimator:
    """Return a decision tree with no size limit."""
    tree_class = DecisionTreeRegressor if data.target.classes is None else DecisionTreeClassifier
    return tree_class(random_state=0)


def make_default_forest(data: Dataset) -> Estimator:
    """Return Breiman's forest: p/3 candidate features per split, or √p for classification."""
    if data.target.classes is None:
        forest = ensemble.RandomForestRegressor(max_features=1 / 3, random_state=0)
    else:
        forest = ensemble.RandomForestClassifier(random_state=0)
    if _is_small_table(data):
        return forest
    # With larger leaves, the forest takes about as much memory as the data, and its error
    # converges after fewer trees.
    return forest.set_params(
        min_samples_leaf=max(5, len(data) // _MAX_LEAVES_PER_TREE),
        n_estimators=min(100, max(_MIN_TREES, _MAX_ROWS_DRAWN // len(data))),
    )


def make_default_booster(data: Dataset) -> Estimator:
    """Return gradient boosting, histogram-based if the table is large or has missing numbers."""
    is_regression = data.target.classes is None
    features = data.features
    is_numeric = [kind in ("number", "boolean") for kind in features.kinds]
    if _is_small_table(data) and not features.frame.iloc[:, is_numeric].isna().any(axis=None):
        booster_class = (
            ensemble.GradientBoostingRegressor
            if is_regression
            else ensemble.GradientBoostingClassifier
        )
        return booster_class(n_estimators=200, learning_rate=_LEARNING_RATE, random_state=0)
    booster_class = (
        ensemble.HistGradientBoostingRegressor
        if is_regression
        else ensemble.HistGradientBoostingClassifier
    )
    return booster_class(
        max_iter=200,
        learning_rate=_LEARNING_RATE,
        max_depth=3,
        min_samples_leaf=min(20, max(1, len(data) // 20)),
        categorical_features=None,
        early_stopping=False,
        random_state=0,
    )


def _is_small_table(data: Dataset) -> bool:
    return data.features.frame.size <= _MAX_SMALL_TABLE_CELLS
