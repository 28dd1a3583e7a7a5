"""Keep a cell running after a line that only worked in the student's own session."""

import contextlib
from collections.abc import Iterator
from typing import Any

from IPython.core.error import UsageError

# Raised for a library, file, magic or variable that existed only in the student's own session.
ENVIRONMENT_ERRORS = (ImportError, OSError, UsageError, NameError)


@contextlib.contextmanager
def suppress_environment_errors(shell: Any) -> Iterator[list[BaseException]]:
    """Make `shell` continue with a cell's next statement after one of `ENVIRONMENT_ERRORS`.

    The error is still reported as the cell's failure. Yield a list that holds it if a later
    statement succeeded.
    """
    skipped_errors: list[BaseException] = []
    original_run_code = shell.run_code

    async def run_code(code: Any, result: Any, **options: Any) -> bool:
        """Run one top-level statement, and return whether IPython should abort the cell."""
        first_error = result.error_in_exec
        has_failed = await original_run_code(code, result, **options)
        if first_error is not None and not has_failed:
            skipped_errors.append(first_error)
        if not (has_failed and isinstance(result.error_in_exec, ENVIRONMENT_ERRORS)):
            return bool(has_failed)
        # Report the first error, which usually causes the later ones.
        result.error_in_exec = first_error or result.error_in_exec
        return False

    shell.run_code = run_code
    try:
        yield skipped_errors
    finally:
        shell.run_code = original_run_code
