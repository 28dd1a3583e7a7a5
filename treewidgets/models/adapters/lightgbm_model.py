"""Parsing of LightGBM's text model format, the result of `Booster.model_to_string`.

Each field is converted for all trees at once, which is many times as fast as `dump_model`.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from treewidgets.models.tree import LEAF, Tree
from treewidgets.validation.types import Bools, Floats, Ints

# Bits 0 and 1 of `decision_type` are flags, and bits 2 and 3 are the missing type.
_CATEGORICAL_FLAG, _DEFAULT_LEFT_FLAG = 1, 2
_MISSING_TYPE_NONE, _MISSING_TYPE_ZERO = 0, 1
# LightGBM takes any value of at most this magnitude as zero.
ZERO_THRESHOLD = float(np.float32(1e-35))
# LightGBM stores this threshold instead of infinity.
_MAX_THRESHOLD = 1e300


@dataclass(frozen=True, eq=False)
class SavedModel:
    """The sections of a saved model, as text."""

    # The model's general fields, such as `objective`.
    header: dict[str, str]
    # The training parameters, under their main names.
    params: dict[str, str]
    # For each field of a tree, its value in every tree that has it, by round and then by output.
    tree_fields: dict[str, list[str]]

    @classmethod
    def parse(cls, text: str) -> Self:
        model_text, _, trailer = text.partition("\nend of trees\n")
        header_text, _, trees_text = model_text.partition("\nTree=")
        header = dict(line.partition("=")[::2] for line in header_text.split("\n"))
        tree_fields: dict[str, list[str]] = defaultdict(list)
        for line in trees_text.split("\n"):
            name, _, value = line.partition("=")
            tree_fields[name].append(value)
        params = dict(re.findall(r"^\[(\w+): (.*)\]$", trailer, re.MULTILINE))
        return cls(header, params, tree_fields)

    @property
    def objective(self) -> str:
        """The main name of the objective. A model with a custom objective stores none."""
        return self.header.get("objective", "custom").split()[0]

    @property
    def objective_options(self) -> dict[str, str]:
        """The options that affect predictions, such as `sigmoid` and `sqrt`."""
        _, *options = self.header.get("objective", "custom").split()
        return dict(option.partition(":")[::2] for option in options)

    @property
    def n_outputs(self) -> int:
        return int(self.header["num_tree_per_iteration"])

    @property
    def categorical_columns(self) -> list[int]:
        """The columns for which the model lists levels, instead of a range or "none"."""
        infos = self.header["feature_infos"].split()
        return [index for index, info in enumerate(infos) if info[0] != "[" and info != "none"]

    def read_field(self, name: str, dtype: type = np.float64) -> NDArray[Any]:
        """Return the values of a field in all trees, concatenated."""
        text = " ".join(filter(None, self.tree_fields[name]))
        return np.fromstring(text, dtype=dtype, sep=" ")

    @cached_property
    def leaf_offsets(self) -> Ints:
        """The index of each tree's first leaf in the fields of leaves, and then the total."""
        return np.append(0, np.cumsum(self.read_field("num_leaves", np.intp)))

    @cached_property
    def zero_as_missing_columns(self) -> Ints:
        """The columns whose splits send zero the same way as NaN."""
        decision_types = self.read_field("decision_type", np.intp)
        is_numeric = decision_types & _CATEGORICAL_FLAG == 0
        has_zero_type = is_numeric & (decision_types >> 2 == _MISSING_TYPE_ZERO)
        return np.unique(self.read_field("split_feature", np.intp)[has_zero_type])

    def read_trees(self, leaf_values: Floats) -> list[Tree]:
        """Return every tree, with the splits first and then the leaves, given `leaf_values`."""
        decision_types = self.read_field("decision_type", np.intp)
        is_categorical = decision_types & _CATEGORICAL_FLAG > 0
        thresholds = self.read_field("threshold")
        # A split with no missing type takes NaN as zero, and a categorical one sends it right.
        missing_left = ~is_categorical & np.where(
            decision_types >> 2 == _MISSING_TYPE_NONE,
            thresholds >= 0,
            decision_types & _DEFAULT_LEFT_FLAG > 0,
        )
        thresholds[thresholds >= _MAX_THRESHOLD] = np.inf
        thresholds[thresholds == ZERO_THRESHOLD] = 0
        columns = zip(
            self._merge_nodes(self._read_children("left_child"), LEAF),
            self._merge_nodes(self._read_children("right_child"), LEAF),
            self._merge_nodes(self.read_field("split_feature", np.intp), 0),
            self._merge_nodes(thresholds, 0.0),
            self._merge_nodes(missing_left, False),
            self._merge_nodes(0.0, leaf_values),
            self._merge_nodes(self.read_field("split_gain"), 0.0),
            self._merge_nodes(is_categorical, False),
            strict=True,
        )
        # Only the trees with a categorical split have these fields.
        bitset_fields = zip(
            self.tree_fields["cat_boundaries"], self.tree_fields["cat_threshold"], strict=True
        )
        trees = []
        for left, right, feature, threshold, goes_left, value, gain, has_bitset in columns:
            level_left = {}
            if len(nodes := np.flatnonzero(has_bitset)):
                # The threshold of a categorical split is the index of its bitset.
                bitsets = _read_bitsets(*next(bitset_fields))
                level_left = {node: bitsets[int(threshold[node])] for node in nodes.tolist()}
            arrays = left, right, feature, threshold, goes_left, value[:, None], gain
            trees.append(Tree(*arrays, level_left=level_left, rounds_to_float32=False))
        return trees

    def read_covers(self) -> list[Floats]:
        """Return the number of training rows in each node of each tree."""
        return self._merge_nodes(self.read_field("internal_count"), self.read_field("leaf_count"))

    def _read_children(self, name: str) -> Ints:
        """Return node indices. The file has `~i` for leaf `i`, which follows its tree's splits."""
        children, n_splits = self.read_field(name, np.intp), np.diff(self.leaf_offsets) - 1
        return np.where(children < 0, np.repeat(n_splits, n_splits) + ~children, children)

    def _merge_nodes(self, at_splits: Any, at_leaves: Any) -> list[NDArray[Any]]:
        """Return an array for each tree, from the values at the splits and leaves of all trees."""
        n_leaves = np.diff(self.leaf_offsets)
        run_lengths = np.column_stack([n_leaves - 1, n_leaves]).ravel()
        is_leaf = np.repeat(np.tile([False, True], len(n_leaves)), run_lengths)
        values = np.empty(len(is_leaf), np.result_type(at_splits, at_leaves))
        values[~is_leaf], values[is_leaf] = at_splits, at_leaves
        return np.split(values, np.cumsum(2 * n_leaves - 1)[:-1])


def _read_bitsets(boundaries_text: str, words_text: str) -> list[Bools]:
    """Return the entries of `Tree.level_left`. A code that is not in a bitset goes right."""
    words = np.fromstring(words_text, dtype="<u4", sep=" ")
    bits = np.unpackbits(words.view(np.uint8), bitorder="little").astype(bool)
    boundaries = 32 * np.fromstring(boundaries_text, dtype=np.intp, sep=" ")
    return [np.append(bitset, False) for bitset in np.split(bits, boundaries[1:-1])]
