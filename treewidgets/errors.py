"""Exceptions that the `treewidgets` command reports in one line, without a traceback."""


class CommandError(Exception):
    """An error that the user can correct. Its message states the cause and the remedy."""
