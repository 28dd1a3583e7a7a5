"""An entry of the roster, which is nbgrader's student list."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Student:
    """A student in the gradebook. `lms_user_id` is their account id on the learning platform."""

    id: str
    name: str = ""
    lms_user_id: str = ""
    email: str = ""
