"""The anywidget classes, one subpackage each, and their shared base, traits and serialization."""
