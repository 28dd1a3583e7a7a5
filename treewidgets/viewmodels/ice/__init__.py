"""How ICE curves and SHAP values are presented, in `ICEExplorer` and in its figures."""
