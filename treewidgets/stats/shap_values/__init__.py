"""Exact SHAP values of tree models and linear models, by the columns of the user's X."""
