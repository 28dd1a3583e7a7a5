"""The trait that holds the state of a tree diagram."""

from typing import Any

import traitlets

from treewidgets.widgets.base import TreeWidget
from treewidgets.widgets.traits import ControlError


class ZoomPath(traitlets.TraitType[str, str]):
    """The synchronised `zoomPath` of `createTreeDiagram`: the subtree that is expanded.

    A path, unlike a node index, is meaningful in any tree. The diagram shows the whole tree while
    the path does not lead to a split.
    """

    def __init__(self) -> None:
        super().__init__("", help='The path from the root to the zoomed subtree, such as "LRL".')
        self.tag(sync=True)

    def validate(self, widget: TreeWidget, value: Any) -> str:
        if not isinstance(value, str) or not set(value) <= {"L", "R"}:
            raise ControlError(
                f'{self.name} must be a string of "L" and "R", one for each branch from the '
                f'root, or "" for the whole tree, not {value!r}.'
            )
        return value
