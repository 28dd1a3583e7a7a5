"""What a view shows, independent of the renderer: axes, labels, rules, captions and code.

The matplotlib figures and the widgets share these, so each text and scale is computed once.
"""
