"""Individual conditional expectation (ICE) curves, and the statistics derived from them.

`curves` is the entry point. It computes each feature's curves by `tree_method` if it can, and
otherwise by `brute_method`. An `output` is a column of `Model.predict`: the index of a class, or 0
for a regression.
"""
