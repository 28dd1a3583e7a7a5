"""The baseline for each widget, written with `ipywidgets.interact` and matplotlib.

Results are precomputed where possible, so that a move costs little more than the drawing.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from ipywidgets import IntSlider, interact
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.inspection import DecisionBoundaryDisplay, PartialDependenceDisplay
from sklearn.tree import DecisionTreeRegressor, plot_tree

import treewidgets as tw


def make_partition_plot(X, y):
    pair = X.iloc[:, :2]

    def draw_step(step):
        tree = DecisionTreeRegressor(max_leaf_nodes=step).fit(pair, y)
        _, (left, right) = plt.subplots(1, 2, figsize=(10, 4))
        DecisionBoundaryDisplay.from_estimator(tree, pair, ax=left)
        left.scatter(*pair.to_numpy().T, c=y, s=8)
        plot_tree(tree, ax=right)

    return draw_step


def make_pruning_plot(X, y):
    path = tw.pruning_path(X, y, model=DecisionTreeRegressor(max_leaf_nodes=20), cv=2)
    trees = [path.tree(n_leaves) for n_leaves in path.table["n_leaves"]]

    def draw_step(step):
        _, (left, right) = plt.subplots(1, 2, figsize=(10, 4))
        left.errorbar("n_leaves", "cv_error", "cv_se", data=path.table)
        plot_tree(trees[step], ax=right)

    return draw_step


def make_oob_plot(X, y):
    table = tw.oob_curve(X, y, model=RandomForestRegressor(20)).table
    return lambda step: table[:step].plot(x="n_trees", y="error", figsize=(10, 4))


def make_boosting_plot(X, y):
    fits = list(GradientBoostingRegressor(n_estimators=20).fit(X, y).staged_predict(X))

    def draw_step(step):
        _, (left, right) = plt.subplots(1, 2, figsize=(10, 4))
        for ax, values in [(left, y), (left, fits[step]), (right, y - fits[step])]:
            ax.scatter(X.iloc[:, 0], values, s=8)

    return draw_step


def make_ice_plot(X, y):
    forest = RandomForestRegressor(20).fit(X, y)
    rows = X.sample(500, random_state=0)
    curves = PartialDependenceDisplay.from_estimator(forest, rows, [0], kind="both")
    plt.close()
    return lambda step: curves.plot().axes_[0, 0].axvline(np.percentile(X.iloc[:, 0], step))


RECIPES = {
    "PartitionViewer": make_partition_plot,
    "PruningPath": make_pruning_plot,
    "OOBCurve": make_oob_plot,
    "BoostingStepper": make_boosting_plot,
    "ICEExplorer": make_ice_plot,
}


def show_recipe(widget_name, X, y):
    draw_step = RECIPES[widget_name](pd.get_dummies(X).astype(float), y)

    @interact(step=IntSlider(2, min=2, max=12))
    def update_plot(step):
        draw_step(step)
        plt.show()
