"""Parsing of XGBoost's JSON model format.

The schema is at https://xgboost.readthedocs.io/en/stable/tutorials/saving_model.html. msgspec skips
the fields that are not declared here, which makes it several times as fast as `json.loads`.
"""

import json
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np

from treewidgets.models.tree import LEAF
from treewidgets.validation.types import Floats

# The relative error up to which the trees are taken to agree on one learning rate.
_MAX_RATE_RESIDUAL = 1e-4


class _SavedNodes(msgspec.Struct):
    """The fields of a tree that every reader needs, with an entry for each node."""

    left_children: list[int]
    right_children: list[int]
    # A leaf's value, or a split's threshold.
    split_conditions: list[float]
    loss_changes: list[float]
    sum_hessian: list[float]


class SavedTree(_SavedNodes):
    """One tree. The lists have an entry for each node, except for the categorical splits."""

    split_indices: list[int]
    default_left: list[int]
    tree_param: dict[str, str]
    # For each categorical split: its node, and the start and length of its slice of `categories`.
    categories_nodes: list[int]
    categories_segments: list[int]
    categories_sizes: list[int]
    # The level codes that go to the right child.
    categories: list[int]


class SavedWeights(_SavedNodes):
    """The fields of a tree from which its learning rate can be derived."""

    # At a split, the value that it would have as a leaf with a learning rate of 1.
    base_weights: list[float]


class SavedLevels(msgspec.Struct):
    """The levels of one training column, in the order of their codes."""

    # Integer levels are in `values`. Text levels are concatenated UTF-8 bytes, split at `offsets`.
    # XGBoost 3.5 stores the bytes in `utf8_bytes`, and 3.4, the latest CPU build, in `values`.
    values: list[Any] = []
    utf8_bytes: list[int] = []
    offsets: list[int] | None = None

    def to_list(self) -> list[Any]:
        if self.offsets is None:
            return self.values
        text = np.array(self.utf8_bytes or self.values).astype(np.uint8).tobytes()
        return [text[start:end].decode() for start, end in pairwise(self.offsets)]


class SavedCategories(msgspec.Struct):
    """The levels of each column. Empty unless the training data had a categorical dtype."""

    enc: list[SavedLevels]


class SavedModel[TreeFields](msgspec.Struct):
    """The trees, by round and then by output, and the levels that they split on."""

    trees: list[TreeFields]
    cats: SavedCategories
    # The factor on each tree, in a model that was fitted with dropout.
    weight_drop: list[float] = []


class _GradientBooster[TreeFields](msgspec.Struct):
    model: SavedModel[TreeFields]


class _Learner[TreeFields](msgspec.Struct):
    gradient_booster: _GradientBooster[TreeFields]


class _Document[TreeFields](msgspec.Struct):
    learner: _Learner[TreeFields]


def parse_model[TreeFields](
    model_json: bytearray, tree_type: type[TreeFields]
) -> SavedModel[TreeFields]:
    """Parse the result of `Booster.save_raw("json")`, keeping the fields of `tree_type`."""
    document_type = _Document[tree_type]  # type: ignore[valid-type]
    try:
        document = msgspec.json.decode(model_json, type=document_type)
    except msgspec.DecodeError:
        # A diverged model contains NaN or Infinity, which only the standard library accepts.
        document = msgspec.convert(json.loads(model_json), type=document_type)
    return document.learner.gradient_booster.model


def derive_learning_rate(trees: list[SavedWeights]) -> float | None:
    """Return the learning rate, which the format lacks, or None if `trees` do not determine one.

    A node with weight w and Hessian sum H has the score w² (H + λ), and a split's gain is the score
    of its children minus its own. A leaf has the value v = ηw, where η is the rate. So the parent
    of two leaves satisfies gain + w² (H + λ) = Σ v² (H + λ) / η², which is linear in 1 / η², λ / η²
    and λ. That fails if the rate varies, or if the leaves are clipped or refitted.
    """
    equations = []
    for tree in trees:
        left, right = np.array(tree.left_children), np.array(tree.right_children)
        parents = np.flatnonzero((left != LEAF) & (left[left] == LEAF) & (left[right] == LEAF))
        leaves, hessians = np.stack([left[parents], right[parents]]), np.array(tree.sum_hessian)
        squared_values = np.array(tree.split_conditions)[leaves] ** 2
        squared_weights = np.array(tree.base_weights)[parents] ** 2
        equations.append(
            [
                (squared_values * hessians[leaves]).sum(axis=0),
                squared_values.sum(axis=0),
                -squared_weights,
                np.array(tree.loss_changes)[parents] + squared_weights * hessians[parents],
            ]
        )
    system = np.concatenate(equations, axis=1).T
    if len(system) < system.shape[1] or not (np.isfinite(system).all() and system[:, -1].all()):
        return None
    # Divided by their right sides, the equations of late rounds count as much as the first.
    terms, ones = system[:, :-1] / system[:, -1:], np.ones(len(system))

    def solve(columns: Floats) -> Floats | None:
        solution = np.linalg.lstsq(columns, ones)[0]
        return solution if np.abs(columns @ solution - 1).max() < _MAX_RATE_RESIDUAL else None

    # If the equations also hold without their first term, they do not determine it.
    if (solution := solve(terms)) is None or solution[0] <= 0 or solve(terms[:, 1:]) is not None:
        return None
    return float(f"{solution[0] ** -0.5:.4g}")
