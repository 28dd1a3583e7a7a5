"""Tracing the columns of a model's matrix to the features of `X`."""

from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from support.fits import fit_on_table
from support.synthetic import MODELS, make_mixed_table
from treewidgets.models.column_sources import NO_SOURCE, find_column_sources
from treewidgets.models.encoder import LevelEncoder

X, y = make_mixed_table(0, missing=False, levels="text")


def list_sources(columns, *transformers):
    tree = MODELS["tree"]()
    fit = fit_on_table(X[columns], y, make_pipeline(*transformers, tree) if transformers else tree)
    return find_column_sources(fit, fit.data.features).tolist()


def test_unencoded_column_is_its_own_source():
    assert list_sources(["smooth", "constant"]) == [0, 1]


def test_dummies_are_traced_to_their_text_column():
    assert list_sources(["sex", "region", "smooth"], LevelEncoder()) == [0, 1, 1, 1, 1, 1, 2]


def test_columnwise_outputs_are_traced_unless_constant():
    assert list_sources(["smooth", "constant", "count"], StandardScaler()) == [0, NO_SOURCE, 2]


def test_outputs_that_mix_features_have_no_source():
    assert list_sources(["smooth", "count"], PCA()) == [NO_SOURCE, NO_SOURCE]
