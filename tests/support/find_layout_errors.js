// Returns a widget's layout errors: overflow, and text that is too small, clipped or overlapping.
(root) => {
  const errors = [];
  const rootBounds = root.getBoundingClientRect();
  const page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) errors.push("the page scrolls horizontally");

  const findScrollContainer = (element) =>
    element === root ? null
    : getComputedStyle(element).overflowY === "auto" ? element
    : findScrollContainer(element.parentElement);

  const textBoxes = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const parent = node.parentElement;
    const text = node.data.trim();
    if (!text || parent.closest("title, option, .tw-tooltip, [aria-live]")) continue;
    if (!parent.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    const style = getComputedStyle(parent);
    if (parseFloat(style.fontSize) < 12) errors.push(`"${text}" is under 12 px`);
    const range = document.createRange();
    range.selectNode(node);
    const isNumber = /^[−\d.,]+$/.test(text);
    if (isNumber && range.getClientRects().length > 1) errors.push(`"${text}" wraps`);
    const scrollport = findScrollContainer(parent)?.getBoundingClientRect();
    const hasEllipsis = style.textOverflow === "ellipsis";
    const clip = parent.closest("svg")?.getBoundingClientRect() ?? rootBounds;
    for (const box of hasEllipsis ? [parent.getBoundingClientRect()] : range.getClientRects()) {
      // A line box is taller than its glyphs.
      const [top, bottom] = [box.top + 0.15 * box.height, box.bottom - 0.15 * box.height];
      const { left, right } = box;
      // Text that can be scrolled into view does not count as clipped.
      if (scrollport && (bottom > scrollport.bottom || top < scrollport.top)) continue;
      const overflow = Math.max(
        clip.left - left, right - clip.right, clip.top - top, bottom - clip.bottom);
      if (overflow > 1) errors.push(`"${text}" is clipped`);
      textBoxes.push({ text, node, left, right, top, bottom });
    }
  }
  textBoxes.forEach((a, i) => {
    for (const b of textBoxes.slice(0, i)) {
      const xOverlap = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const yOverlap = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (a.node !== b.node && xOverlap > 1 && yOverlap > 1) {
        errors.push(`"${a.text}" overlaps "${b.text}"`);
      }
    }
  });
  for (const element of root.querySelectorAll(".tw-chart, input, select, button")) {
    if (element.getBoundingClientRect().right > rootBounds.right + 1) {
      errors.push(`${element.ariaLabel ?? element.textContent} overflows`);
    }
  }
  return errors;
}
