"""Time each widget's first display, refits, exports, and interactions in JupyterLab."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.linear_model import LinearRegression

import treewidgets as tw
from benchmarks import jupyterlab
from benchmarks.bench_statistics import Case, load_boston_case
from benchmarks.tables import ROW_COUNTS, WIDE_COLUMN_COUNT, make_table
from benchmarks.timing import Measurement, measure_peak_mb, measure_seconds

Refits = dict[str, Callable[[], object]]


def make_partition_refits(widget: tw.PartitionViewer, X: pd.DataFrame) -> Refits:
    refits: Refits = {"bootstrap sample": widget.resample}
    # A pipeline's tree is grown once, on all of its columns.
    if set(widget.features) <= set(X.columns):
        pairs = cycle([list(X.columns[-2:]), list(X.columns[:2])])
        refits["another pair"] = lambda: setattr(widget, "features", next(pairs))
    return refits


def make_pruning_refits(widget: tw.PruningPath, X: pd.DataFrame) -> Refits:
    return {"reshuffle": widget.reshuffle}


def make_oob_refits(widget: tw.OOBCurve, X: pd.DataFrame) -> Refits:
    def add_forest() -> None:
        widget.add_forest(1)
        widget.remove_forest(1)

    return {"another forest": add_forest}


def make_boosting_refits(widget: tw.BoostingStepper, X: pd.DataFrame) -> Refits:
    # Fits are cached by learning rate, so each call needs a new one.
    rates = count(0.2, 0.01)
    return {"another rate": lambda: widget.refit(learning_rate=next(rates))}


def make_ice_refits(widget: tw.ICEExplorer, X: pd.DataFrame) -> Refits:
    features, rows = cycle(X.columns[::-1]), iter(widget.positions)
    # The first row imports shap.
    widget.row = next(rows)
    return {
        "another feature": lambda: setattr(widget, "feature", next(features)),
        "a row's SHAP values": lambda: setattr(widget, "row", next(rows)),
    }


@dataclass(frozen=True)
class WidgetBenchmark:
    """A widget class, its refit operations, and the model that replaces a slow default."""

    widget: type
    make_refits: Callable[..., Refits]
    family: str
    options: dict[str, int]


SMALL_FOREST_OPTIONS = {"n_estimators": 10, "max_features": 3}
WIDGET_BENCHMARKS = [
    WidgetBenchmark(tw.PartitionViewer, make_partition_refits, "tree", {"max_leaf_nodes": 41}),
    WidgetBenchmark(tw.PruningPath, make_pruning_refits, "tree", {}),
    WidgetBenchmark(tw.OOBCurve, make_oob_refits, "forest", SMALL_FOREST_OPTIONS),
    WidgetBenchmark(tw.BoostingStepper, make_boosting_refits, "histogram", {}),
    WidgetBenchmark(tw.ICEExplorer, make_ice_refits, "forest", SMALL_FOREST_OPTIONS),
]


def generate_cases() -> Iterator[Case]:
    small, medium, large = ROW_COUNTS
    wages = tw.load_dataset("cps1988")
    yield Case("cps1988", wages.drop(columns="wage"), wages["wage"])
    yield Case(f"{small} x 10, 3 classes", *make_table(small, classes=3), classes=True)
    yield Case(f"{small} x {WIDE_COLUMN_COUNT}", *make_table(small, WIDE_COLUMN_COUNT))
    yield Case(f"{medium:,} x 10", *make_table(medium))
    table = make_table(medium, classes=2, text=True)
    yield Case(f"{medium:,} x 10, 2 classes, pipeline", *table, classes=True, pipeline=True)
    yield Case(f"{large:,} x 10", *make_table(large))


def measure_widget(
    benchmark: WidgetBenchmark, case: Case, model: object = None
) -> Iterator[Measurement]:
    name, label, widgets = benchmark.widget.__name__, case.name, []
    # Default forests on the largest table would take longer than all the rest together.
    if case.pipeline or (
        benchmark.options is SMALL_FOREST_OPTIONS and len(case.X) == ROW_COUNTS[-1]
    ):
        model = case.make_model(benchmark.family, **benchmark.options)
        label += ", 10 trees" * (benchmark.options is SMALL_FOREST_OPTIONS)

    def display_widget() -> None:
        widgets[:] = [benchmark.widget(case.X, case.y, model=model)]
        widgets[0]._repr_mimebundle_()

    yield Measurement(
        f"{name}, first picture",
        label,
        measure_seconds(display_widget),
        measure_peak_mb(display_widget),
    )
    widget = widgets[0]
    yield Measurement(
        f"{name}.figure", label, measure_seconds(lambda: widget.figure().savefig(io.BytesIO()))
    )
    for refit, function in benchmark.make_refits(widget, case.X).items():
        yield Measurement(f"{name}, {refit}", label, measure_seconds(function))
    with TemporaryDirectory() as directory:
        page = Path(directory, "page.html")
        seconds = measure_seconds(lambda: widget.save_html(page))
        yield Measurement(
            f"{name}.save_html", f"{label}; {page.stat().st_size // 1000:,} kB", seconds
        )


def run_benchmarks(quick: bool) -> Iterator[Measurement]:
    boston = load_boston_case()
    for benchmark in WIDGET_BENCHMARKS:
        # Imports and font caches are not part of a warm kernel's time or memory.
        benchmark.widget(boston.X[:30], boston.y[:30])._repr_mimebundle_()
        yield from measure_widget(benchmark, boston)
    if not quick:
        for case in generate_cases():
            for benchmark in WIDGET_BENCHMARKS:
                yield from measure_widget(benchmark, case)
        widest = Case("2,000 x 1,000, linear", *make_table(2_000, 1_000))
        yield from measure_widget(WIDGET_BENCHMARKS[-1], widest, LinearRegression())
    names = [benchmark.widget.__name__ for benchmark in WIDGET_BENCHMARKS]
    yield from jupyterlab.measure_widgets(names, ["Boston"] if quick else ["Boston", "cps1988"])
    if not quick:
        yield from jupyterlab.measure_widgets(names, ["Boston"], density=2)
