// Tells the student which course files have a new version.

/** @import { Packages } from "./types.js" */
import { postToServer } from "./server.js";

/** @param {Packages} packages */
export async function showNotices(packages) {
  /** @type {string[]} */
  const notices = await postToServer(packages, "notices", {});
  if (!notices.length) return;
  const node = document.createElement("ul");
  for (const message of notices)
    node.appendChild(document.createElement("li")).textContent = message;
  await packages.showDialog({
    title: "Your course has been updated",
    body: new packages.Widget({ node }),
    buttons: [packages.Dialog.okButton({ label: "OK" })],
  });
}
