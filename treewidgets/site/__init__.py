"""Build a static site from the lectures.

`publish` runs the stages in order: `lectures` reads the notebooks, `execution` runs them, `pages`
renders them (one `article` each), and `directory` writes the files.
"""
