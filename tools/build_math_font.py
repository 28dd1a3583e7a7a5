"""Write the font that feedback pages embed: `python -m tools.build_math_font`.

It is a subset of STIX Two Math, under the SIL Open Font License 1.1. A browser takes any other
symbol from the device's fonts.
"""

import string
from pathlib import Path

from treewidgets import typesetting
from treewidgets.typesetting.math_font import build_math_font

FONT_PATH = Path(typesetting.__file__).with_name("common-math.woff")
COMMON_CHARACTERS = (
    string.printable
    + "ΓΔΘΛΞΠΣΥΦΨΩ±×·÷−∓∗∘∙⋅…⋯⋮⋱′″°¬ℓ∂∇∞∅∀∃∈∉⊂⊆⊃∪∩∧∨∖∑∏∫∝∼≃≈≠≡≤≥≪≫≔⊥⊤⊗∣∥‖⟨⟩⌊⌋⌈⌉"
    + "←→↑↓↔↦⇐⇒⇔⟶⟹⟺⏞⏟˙¨\u0302\u0303\u0304\u0305\u0307\u20d7"
    + "ℝℕℤℙ𝔼𝕀𝕍𝟙ℒ𝒩𝒪ℱ𝒟𝒯𝐗𝐱𝐲𝜷"
)

if __name__ == "__main__":
    FONT_PATH.write_bytes(build_math_font(COMMON_CHARACTERS))
