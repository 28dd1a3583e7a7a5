"""The statistics: functions from a fitted model and data to immutable numeric results."""
