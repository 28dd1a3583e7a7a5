"""The text that the widget and its figures share: what the curves measure, and for which rows."""

from dataclasses import dataclass

from treewidgets.models.fitting import Fit
from treewidgets.models.predictors import Predictor
from treewidgets.stats.ice.cache import ICECurveCache
from treewidgets.stats.ice.inputs import is_ready_to_predict
from treewidgets.validation.labels import capitalize_first, format_label
from treewidgets.validation.types import Estimator
from treewidgets.viewmodels.code_generation import describe_model_origin


@dataclass(frozen=True)
class Quantity:
    """The name of what the curves measure, for each output and scale."""

    # None if neither `y` nor the model gives one.
    target_name: str | None
    class_names: list[str] | None
    # What the model says that it predicts, if that is not the target.
    model_text: str | None
    # The user's own text, which names the prediction for the output `user_output`.
    user_text: str | None
    user_output: int

    @classmethod
    def from_fit(cls, fit: Fit, user_text: str | None, output: int, *, has_y: bool) -> Quantity:
        model, target = fit.model, fit.data.target
        name, model_text = target.name if has_y else None, None
        if isinstance(model, Predictor):
            name, model_text = model.target_name or name, model.quantity
        return cls(name and format_label(name), target.class_names, model_text, user_text, output)

    def describe(self, output: int, scale: str = "") -> str:
        """Return a phrase such as "predicted medv" or, with a `scale`, "log-odds of sold = 1"."""
        if self._has_user_text(output):
            return f"{self.user_text} ({scale})" if scale else str(self.user_text)
        if self.class_names is not None:
            subject = f"{self.target_name} =" if self.target_name else "class"
            return f"{scale or 'probability'} of {subject} {self.class_names[output]}"
        default = f"predicted {self.target_name}" if self.target_name else "prediction"
        return f"{scale} of {default}" if scale else self.model_text or default

    def format_axis_label(self, output: int, scale: str = "") -> str:
        """Return `describe` with a capital letter, unless it is the user's text."""
        text = self.describe(output, scale)
        return text if self._has_user_text(output) else capitalize_first(text)

    def _has_user_text(self, output: int) -> bool:
        return self.user_text is not None and output == self.user_output


def describe_model(user_model: Estimator, fit: Fit) -> str:
    """Return a sentence that says which model is shown, and who chose and fitted it."""
    if not isinstance(fit.model, Predictor):
        return describe_model_origin(user_model, fit)
    if is_ready_to_predict(user_model):
        return f"Your {fit.model.name}, as it is."
    return f"A fitted copy of your {fit.model.name}."


def describe_sample(cache: ICECurveCache) -> str:
    """Return one or two sentences that say which rows the curves and their average cover."""
    n_sampled, n_rows = len(cache.rows), len(cache.population)
    average = "average" if cache.sample.sample_weight is None else "weighted average"
    if n_sampled == n_rows:
        text = f"One curve for each of the {n_rows:,} rows, and their {average}."
    else:
        text = (
            f"A random sample of {n_sampled:,} of the {n_rows:,} rows. "
            f"The {average} is over the sample."
        )
    if n_excluded := len(cache.fit.data) - n_rows:
        text += (
            f" The model has no prediction for {n_excluded:,} other row{'s' * (n_excluded > 1)}."
        )
    return text
