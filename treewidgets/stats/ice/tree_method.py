"""ICE curves of a tree model: select the features that `traversal` supports, and run it."""

import math

import numpy as np

from treewidgets.models.column_sources import NO_SOURCE, is_columnwise, trace_column_sources
from treewidgets.models.cumulative import accumulate_in_place
from treewidgets.models.model import Model
from treewidgets.models.tree import Tree
from treewidgets.progress import get_thread_count, map_in_threads
from treewidgets.stats.ice.brute_method import allocate_curves
from treewidgets.stats.ice.grids import Grids
from treewidgets.stats.ice.slots import NOT_VARIED, EncodedGrids
from treewidgets.stats.ice.traversal import TreeTraverser, batch_trees
from treewidgets.validation.features import Features
from treewidgets.validation.types import Floats, Ints

_MIN_ROWS_PER_BLOCK = 16
MAX_ROWS_PER_BLOCK = 2_000
# The number of entries in the difference arrays of one block of rows.
_MAX_DIFFERENCES_PER_BLOCK = 2_000_000
# With fewer grid points than this over all features, `predict` is faster than a traversal.
_MIN_GRID_POINTS = 12
# Every point of a grid that is not monotonic is tested at every split on it, so `predict` is used
# for a longer one.
_MAX_NON_MONOTONIC_POINTS = 1_000


def compute_curves_by_traversal(
    model: Model, features: Features, grids: Grids, output: int
) -> dict[int, Floats]:
    """Return the curves of those features for which a traversal is exact and faster than `predict`.

    The other features of `grids` are absent from the result.
    """
    adapter = model.adapter
    n_points = sum(map(len, grids.values()))
    if adapter is None or n_points < _MIN_GRID_POINTS:
        return {}
    if not all(map(is_columnwise, model.transformers)):
        return {}
    # A constant and a list of trees for each score that the prediction depends on.
    terms = adapter.get_additive_terms(output)
    all_trees = [tree for _, trees in terms for tree in trees]
    # Preparing a tree takes time for each node, so a few predictions are faster with `predict`.
    if len(features) * n_points < len(all_trees[0]):
        return {}
    matrix = model.compute_matrix(features)
    indices, encoded_grids = _encode_traversable_grids(model, features, matrix, grids, all_trees)
    if not indices:
        return {}

    n_rows, n_slots = len(matrix), int(encoded_grids.offsets[-1])
    block_size = _choose_block_size(n_rows, n_slots * len(terms))
    traversers_by_term = [
        map_in_threads(
            lambda batch: TreeTraverser(batch, encoded_grids),
            list(batch_trees(trees, block_size, encoded_grids)),
            "Reading the trees",
        )
        for _, trees in terms
    ]
    curves = allocate_curves(n_rows, {index: grids[index] for index in indices})

    def compute_block(rows: slice) -> None:
        block = matrix[rows].astype(np.float64)
        scores = np.zeros((len(terms), n_slots, len(block)))
        for (constant, _), traversers, term_scores in zip(
            terms, traversers_by_term, scores, strict=True
        ):
            row_scores = np.full(len(block), constant)
            for traverser in traversers:
                traverser.add_scores(block, row_scores, differences=term_scores)
            accumulate_in_place(term_scores)
            term_scores += row_scores
        predictions = adapter.scores_to_predictions(list(scores), output)
        if model.classes is not None:
            np.clip(predictions, 0, 1, out=predictions)
        for index, offset in zip(indices, encoded_grids.offsets, strict=False):
            curves[index][rows] = predictions[offset : offset + len(grids[index])].T

    blocks = [slice(start, start + block_size) for start in range(0, n_rows, block_size)]
    map_in_threads(compute_block, blocks, "Traversing the trees")
    return curves


def _choose_block_size(n_rows: int, n_differences_per_row: int) -> int:
    """Return a number of rows per block that fits in memory and gives all threads equal work."""
    n_fitting_rows = _MAX_DIFFERENCES_PER_BLOCK // n_differences_per_row
    max_size = int(np.clip(n_fitting_rows, _MIN_ROWS_PER_BLOCK, MAX_ROWS_PER_BLOCK))
    n_blocks = get_thread_count() * math.ceil(n_rows / (max_size * get_thread_count()))
    return math.ceil(n_rows / n_blocks)


def _encode_traversable_grids(
    model: Model, features: Features, matrix: Floats, grids: Grids, trees: list[Tree]
) -> tuple[list[int], EncodedGrids]:
    """Return the features that a traversal supports, and their encoded grids."""
    length = max(map(len, grids.values()))
    padded_grids = {
        index: grid[np.minimum(np.arange(length), len(grid) - 1)] for index, grid in grids.items()
    }
    grid_rows = features.take(np.zeros(length, dtype=np.intp)).replace_columns(padded_grids)
    grid_matrix = model.compute_matrix(grid_rows).astype(np.float64)
    sources = _find_column_sources(model, features, matrix, grid_rows, grid_matrix)

    is_monotonic = (np.diff(grid_matrix, axis=0) >= 0).all(axis=0) & ~np.isnan(grid_matrix[0])
    for tree in trees:
        is_monotonic[tree.feature[list(tree.level_left)]] = False
    non_monotonic = set(sources[~is_monotonic].tolist())
    indices = [
        index
        for index, grid in grids.items()
        if index not in non_monotonic or len(grid) <= _MAX_NON_MONOTONIC_POINTS
    ]
    # The extra last entry is the one that `NO_SOURCE`, which is -1, selects.
    grid_indices = np.full(len(features.keys) + 1, NOT_VARIED)
    grid_indices[indices] = np.arange(len(indices))
    sizes = np.array([len(grids[index]) for index in indices], dtype=np.intp)
    is_grid_monotonic = np.isin(indices, list(non_monotonic), invert=True)
    return indices, EncodedGrids(grid_matrix, grid_indices[sources], sizes, is_grid_monotonic)


def _find_column_sources(
    model: Model, features: Features, matrix: Floats, grid_rows: Features, grid_matrix: Floats
) -> Ints:
    """Return the index of the feature that feeds each column of `matrix`, or `NO_SOURCE`."""
    if not model.transformers:
        return np.arange(matrix.shape[1])
    sources = trace_column_sources(model, features, matrix)
    # A column can be constant over the user's rows and still vary along the grid.
    probe_rows = features.take(slice(1)).concatenate(grid_rows)
    grid_sources = trace_column_sources(model, probe_rows, np.vstack([matrix[:1], grid_matrix]))
    return np.where(sources == NO_SOURCE, grid_sources, sources)
