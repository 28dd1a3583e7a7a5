// The note that is shown instead of data that the page does not have yet.

/** @import { Container } from "../../types.js" */
import { createNote } from "../../charts/layout.js";

/**
 * Create two notes, of which CSS shows one: for a page with a kernel, and for one without.
 * @param {Container} container @param {string} subject such as "these curves"
 */
export function createPlaceholder(container, subject) {
  const liveText = `Asking Python for ${subject}… If the kernel was restarted, run this cell again.`;
  createNote(container, liveText).classList.add("tw-needs-kernel");
  const offlineText = `This page does not hold ${subject}. Run the notebook to see them.`;
  createNote(container, offlineText).classList.add("tw-ice-offline");
}
