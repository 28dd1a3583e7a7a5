"""Cost-complexity pruning: the path of subtrees, its cross-validation and its weakest links."""
