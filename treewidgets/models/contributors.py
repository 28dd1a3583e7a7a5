"""The features to which SHAP values of the model's encoded columns are attributed."""

import numpy as np

from treewidgets.models.column_mapping import build_column_mapping
from treewidgets.models.column_sources import NO_SOURCE, find_column_sources
from treewidgets.models.fitting import Fit
from treewidgets.validation.features import Features
from treewidgets.validation.types import Ints


def find_contributing_features(fit: Fit, table: Features) -> tuple[list[str], Ints]:
    """Return the contributors' names, and the contributor index of each column of `fit.matrix`.

    The contributors are the features of `X`, followed by any pipeline outputs that have no single
    source feature. `table` is all of `X`, which may have levels that the rows of `fit` lack.
    """
    feature_names = fit.data.features.names
    sources = find_column_sources(fit, table)
    untraced = np.flatnonzero(sources == NO_SOURCE)
    outputs = build_column_mapping(fit).columns if len(untraced) else ()
    sources[untraced] = len(feature_names) + np.arange(len(untraced))
    return [*feature_names, *(outputs[index].name for index in untraced)], sources
