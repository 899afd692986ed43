// A response that a test fetches and hands to its page never passes the browser's network, where mutants go in.
const links = require("./link.cjs");

/** @typedef {import("@playwright/test").Route} Route */

// Chrome's own names for the kinds of request that may have a mutant.
/** @type {Record<string, string>} */
const KINDS = { document: "Document", fetch: "Fetch", script: "Script", xhr: "XHR" };

/** @param {Route} route */
function followRoute(route) {
  const fulfill = Object.getPrototypeOf(route).fulfill.bind(route);
  route.fulfill = async (options = {}) => fulfill({ ...options, ...(await changesTo(options, route.request())) });
}

/**
 * @param {NonNullable<Parameters<Route["fulfill"]>[0]>} options
 * @param {import("@playwright/test").Request} request
 */
async function changesTo({ response, body, json, path, status, headers }, request) {
  const link = links.current();
  const kind = KINDS[request.resourceType()];
  if (!link || !response || !kind || path) return {};
  const content = Buffer.from(json === undefined ? (body ?? (await response.body())) : JSON.stringify(json));
  const answer = {
    paused: { resourceType: kind, request: { method: request.method(), url: request.url() } },
    status: status ?? response.status(),
    base64: content.toString("base64"),
  };
  const edited = await new Promise((resolve) => link.ask("fulfilling", answer, resolve));
  if (!edited) return {};
  const kept = Object.entries(headers ?? response.headers()).filter(([name]) => name.toLowerCase() !== "content-length");
  return {
    status: edited.status,
    body: Buffer.from(edited.base64, "base64"),
    json: undefined,
    headers: Object.fromEntries(kept),
  };
}

module.exports = { followRoute };
