// Requests to the server extension in treewidgets/kit/server.py.

/** @import { Packages } from "./types.js" */

/** Return the JSON response. @param {Packages} packages @param {string} endpoint @param {object} body */
export async function postToServer({ ServerConnection }, endpoint, body) {
  const settings = ServerConnection.makeSettings();
  const init = { method: "POST", body: JSON.stringify(body) };
  const response = await ServerConnection.makeRequest(
    `${settings.baseUrl}api/treewidgets/${endpoint}`,
    init,
    settings,
  );
  if (!response.ok)
    throw new Error(`The server answered ${response.status} ${response.statusText}.`);
  return response.json();
}
