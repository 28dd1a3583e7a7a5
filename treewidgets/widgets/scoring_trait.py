"""The `scoring` trait of the widgets that can switch between losses."""

from typing import Any

import traitlets

from treewidgets.stats.scoring import check_scoring
from treewidgets.viewmodels.scoring import list_preloaded_scorings
from treewidgets.widgets.traits import ControlError


class ScoringKey(traitlets.TraitType[str, str]):
    """The synchronised value of `scoring=`.

    The widget's `_load_scorings` computes and sends any new loss before the trait takes its key,
    so a loss that cannot be computed leaves the trait unchanged.
    """

    def __init__(self) -> None:
        super().__init__(help="scikit-learn's name of the score whose loss is shown.")
        self.tag(sync=True)

    def validate(self, widget: Any, value: Any) -> str:
        try:
            scoring = check_scoring(value, widget._target)
            widget._load_scorings(list_preloaded_scorings(scoring))
        except ValueError as error:
            raise ControlError(str(error)) from None
        return scoring.key
