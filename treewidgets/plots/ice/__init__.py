"""The matplotlib figures of `ICEExplorer`.

`features` draws the "features" view. `tab` draws all the others, from the panels in `curves` and,
in the "row" view, `row`.
"""
