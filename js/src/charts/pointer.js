// Pointer interaction with a surface: tooltips and dragging.

/** @import { Surface } from "./chart.js" */
import { appendHtml } from "./dom.js";

const TOOLTIP_OFFSET = 14;

/**
 * Return the position of `event` in the surface's pixels, correcting for CSS scaling, as on a slide.
 * @param {Surface} surface @param {MouseEvent} event
 * @returns {[number, number]}
 */
export function getPointerPosition({ element, width }, { clientX, clientY }) {
  const bounds = element.getBoundingClientRect();
  const zoom = bounds.width / width;
  return [(clientX - bounds.left) / zoom, (clientY - bounds.top) / zoom];
}

/**
 * Create a tooltip that stays inside the surface. Its first line is bold.
 * @param {Surface} surface
 */
function createTooltip({ element: parent, width, height }) {
  const element = appendHtml(parent, "div", { class: "tw-tooltip", hidden: "" });
  element.style.maxWidth = `${Math.min(300, width)}px`;
  return {
    element,
    /** @param {string[]} lines @param {number} x @param {number} y */
    show(lines, x, y) {
      element.replaceChildren();
      for (const line of lines) appendHtml(element, "div", {}, line);
      element.hidden = false;
      const { offsetWidth, offsetHeight } = element;
      const fitsRight = x + TOOLTIP_OFFSET + offsetWidth <= width;
      const left = fitsRight ? x + TOOLTIP_OFFSET : x - TOOLTIP_OFFSET - offsetWidth;
      const topIfAbove = y - TOOLTIP_OFFSET - offsetHeight;
      const top = topIfAbove >= 0 ? topIfAbove : Math.min(y + 18, height - offsetHeight);
      Object.assign(element.style, { left: `${Math.max(0, left)}px`, top: `${top}px` });
    },
    hide() {
      element.hidden = true;
    },
  };
}

/**
 * Show a tooltip at the mouse pointer, or at the last touch.
 * @param {Surface} surface
 * @param {(x: number, y: number) => string[] | null | undefined} getLines returns the text for a
 *   pixel, or a nullish value to hide the tooltip
 * @param {() => void} [onLeave]
 */
export function addTooltip(surface, getLines, onLeave) {
  const { element } = surface;
  const tooltip = createTooltip(surface);
  /** @type {[number, number] | null} */
  let position = null;
  function updateTooltip() {
    if (!position) return;
    const lines = getLines(...position);
    if (lines) tooltip.show(lines, ...position);
    else tooltip.hide();
  }
  /** @param {PointerEvent} event */
  function handleMove(event) {
    position = getPointerPosition(surface, event);
    updateTooltip();
  }
  /** @param {PointerEvent} event */
  function handleLeave({ type, pointerType }) {
    // A touch fires "pointerleave" when it ends, which is when the finger stops covering the text.
    if (type === "pointerleave" && pointerType === "touch") return;
    tooltip.hide();
    onLeave?.();
  }
  function clearPosition() {
    position = null;
  }
  element.addEventListener("pointermove", handleMove);
  element.addEventListener("pointerdown", handleMove);
  element.addEventListener("pointerleave", handleLeave);
  element.addEventListener("pointercancel", handleLeave);
  // host/widget.js dispatches this, since the chart may change under a stationary pointer.
  tooltip.element.addEventListener("widgetupdate", updateTooltip);
  // Keyboard navigation positions the tooltip itself, which an update must not undo.
  element.addEventListener("keydown", clearPosition, { capture: true });
  return tooltip;
}

/**
 * Call `onDrag` on a press, on each move and on release, by mouse, pen or touch.
 * @param {Surface} surface
 * @param {(x: number, y: number, phase: "start" | "move" | "end") => void} onDrag
 * @param {{ vertical?: boolean }} [options] `vertical` also captures vertical touch movement,
 *   which otherwise scrolls the page
 */
export function addDragHandler(surface, onDrag, { vertical = false } = {}) {
  const { element } = surface;
  element.style.cursor = vertical ? "crosshair" : "ew-resize";
  if (vertical) element.style.touchAction = "none";
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    onDrag(...getPointerPosition(surface, event), "start");
  });
  element.addEventListener("pointermove", (event) => {
    if (!element.hasPointerCapture(event.pointerId)) return;
    onDrag(...getPointerPosition(surface, event), "move");
  });
  element.addEventListener("pointerup", (event) => {
    if (!element.hasPointerCapture(event.pointerId)) return;
    onDrag(...getPointerPosition(surface, event), "end");
  });
}
