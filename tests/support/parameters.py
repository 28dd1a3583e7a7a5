"""Tables that classify every constructor parameter of an estimator, and random draws from them."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class ParameterTable:
    """What treewidgets does with each parameter of one estimator class.

    `handled` maps a parameter to values that must give exact results, and `refused` to values that
    must raise an error. A parameter can be in both. `irrelevant` ones do not change the model.
    """

    handled: dict[str, list] = field(default_factory=dict)
    refused: dict[str, list] = field(default_factory=dict)
    irrelevant: frozenset[str] | set[str] = frozenset()

    @property
    def names(self):
        return {*self.handled, *self.refused, *self.irrelevant}


def assert_parameters_are_classified(estimator, table):
    """Fail unless `table` lists exactly the parameters of `estimator`, a class or an instance."""
    estimator = estimator() if isinstance(estimator, type) else estimator
    names = set(estimator.get_params(deep=False))
    assert not (unclassified := names - table.names), (
        f"{type(estimator).__name__} has the unclassified parameters {sorted(unclassified)}. "
        "Read what they do, support or refuse them in the adapter, and list them in the table."
    )
    assert not table.names - names, f"No such parameters: {sorted(table.names - names)}"


def draw_parameters(table, rng, probability=0.5):
    """Return a random `handled` value for each parameter, independently with `probability`."""
    return {
        name: values[rng.integers(len(values))]
        for name, values in table.handled.items()
        if rng.random() < probability
    }
