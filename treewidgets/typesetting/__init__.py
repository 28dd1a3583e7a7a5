"""Markdown and LaTeX as HTML and MathML that need no script and no network."""
