"""Detection of scikit-learn's hyperparameter searches, whose base class is in a private module."""

from sklearn.model_selection._search import BaseSearchCV

from treewidgets.validation.types import Estimator


def is_search(estimator: Estimator) -> bool:
    """Return whether `estimator` is a hyperparameter search, such as `GridSearchCV`."""
    return isinstance(estimator, BaseSearchCV)
