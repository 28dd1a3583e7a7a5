"""Entry point for `python -m treewidgets`."""

from treewidgets.cli import main

raise SystemExit(main())
