"""Display names of columns, and the lookup of columns by name."""

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

import treewidgets as tw
from treewidgets.validation.features import check_features
from treewidgets.validation.labels import MAX_LABEL_LENGTH, format_unique_labels


def test_multiindex_column_is_found_by_label_or_display_name():
    keys = [("wage", 1990), ("wage", 2000), ("age", "")]
    X = pd.DataFrame(np.eye(3), columns=pd.MultiIndex.from_tuples(keys))
    features = check_features(X)
    assert features.names == ["wage, 1990", "wage, 2000", "age"]
    assert features.get_index(keys[1]) == features.get_index("wage, 2000") == 1
    viewer = tw.PartitionViewer(X[keys[:1]], X[keys[0]].rename(keys[1]) * 2.5)
    assert viewer.result.table["split"][1] == "wage, 1990 ≤ 0.5"
    assert viewer.result.subtrees.target.name == "wage, 2000"


def test_truncated_labels_are_unique():
    texts = format_unique_labels(f"{'a' * 500}{middle}{'z' * 500}" for middle in "123")
    assert len(set(texts)) == 3
    assert max(map(len, texts)) == MAX_LABEL_LENGTH + len(" (3)")
    assert format_unique_labels(["a", "a (3)", "a"]) == ["a", "a (3)", "a (3) (3)"]


def test_columns_are_aligned_with_fitted_model_by_untruncated_name():
    names = [f"{'a' * 500}{middle}{'z' * 500}" for middle in "12"]
    X = pd.DataFrame({names[0]: [0, 0, 0, 0], names[1]: [1, 2, 3, 4]})
    model = DecisionTreeRegressor().fit(X, X[names[1]])
    curves = tw.ice_curves(X[names[::-1]], model=model)
    assert curves[names[1]].average.tolist() == [1, 2, 3, 4]
    viewer = tw.PartitionViewer(X, X[names[1]], model=model, features=names[::-1])
    assert list(viewer.features) == names[::-1]
