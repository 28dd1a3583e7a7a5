"""A decision tree grown one best split at a time, and the candidates for each split."""
