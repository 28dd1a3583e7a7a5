"""Errors and predictions of a gradient boosting model, round by round."""
