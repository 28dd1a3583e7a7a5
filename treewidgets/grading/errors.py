"""The exceptions of grading: one stops the command, and the other affects one submission."""


class GradingError(Exception):
    """The command cannot continue. The message names the cause and the remedy."""


class UngradableError(Exception):
    """One submission cannot be graded. The message becomes its note in the grade sheet."""
