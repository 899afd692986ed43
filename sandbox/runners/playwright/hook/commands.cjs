// Shows Python the commands that a test gives its browser. Each waits until Python has looked at the page.
const links = require("./link.cjs");
const { library, settings, waits } = require("./place.cjs");
const { followRoute } = require("./routes.cjs");
const { callers } = require("./stacks.cjs");

/** @typedef {{id?: unknown, guid: string, method: string, params?: any, metadata?: any}} Message */
/** @typedef {{_guid: string, _type: string, _parent?: RemoteObject, _initializer?: {name?: string}}} RemoteObject */

// A route's or a dialog's commands are never held, as Python may be waiting for the page that they would let go on.
const HELD = new Set(["Browser", "BrowserContext", "BrowserType", "ElementHandle", "Frame", "JSHandle", "Page"]);
const ONLY_TOLD = new Set(["APIRequestContext", "Playwright"]);
// Python may replace the parameters of these, so it gets them whole.
const REPLACED = /^(launch|launchPersistentContext|goto)$/;
const MAY_HOLD_A_LOGIN = /^(addCookies|newContext|newRequest|setExtraHTTPHeaders|setStorageState)$/;
const LONGEST_TEXT = 2000;

let isFollowing = false;

/** @param {() => import("./link.cjs").Link | undefined} linkToUse */
function followCommands(linkToUse = links.current) {
  if (isFollowing) return;
  isFollowing = true;
  const { chromium } = library();
  const connection = chromium._connection;
  const send = connection.onmessage;
  const dispatch = connection.dispatch.bind(connection);
  /** @type {Map<unknown, string>} */
  const methods = new Map();

  connection.onmessage = (/** @type {Message} */ message) => {
    const object = connection._objects.get(message.guid);
    const link = HELD.has(object?._type) || ONLY_TOLD.has(object?._type) ? linkToUse() : undefined;
    if (!link) return send(message);
    for (const known of [chromium, object]) announce(link, known);
    methods.set(message.id, message.method);
    link.tell("places", callers());
    if (MAY_HOLD_A_LOGIN.test(message.method)) link.tell("login", message.params);
    if (ONLY_TOLD.has(object._type)) {
      link.tell("sending", shortened(message));
      return send(message);
    }
    link.ask("sending", shortened(message), (changes) => {
      waits?.carryOn();
      send({ ...message, ...changes });
    });
  };

  connection.dispatch = (/** @type {any} */ message) => {
    if (message.method === "route") followRoute(connection._objects.get(message.params.route.guid));
    const method = methods.get(message.id);
    const link = links.current();
    if (method === undefined || !link) return dispatch(message);
    methods.delete(message.id);
    waits?.carryOn();
    if (method.startsWith("launch") && message.result) {
      return link.ask("received", message, () => dispatch(message));
    }
    if (method === "storageState" && message.result) link.tell("login", message.result);
    link.tell("received", { ...message, result: plainValuesOf(message.result) });
    dispatch(message);
  };
}

/** A global setup runs in the main process, and seldom opens a browser. */
function followCommandsOfSetup() {
  followCommands(() => links.current() ?? links.connect(settings.socket));
}

/**
 * Tells Python of an object and its owners, as Playwright tells its client.
 * @param {import("./link.cjs").Link} link
 * @param {RemoteObject | undefined} object
 */
function announce(link, object) {
  if (!object?._parent || link.announced.has(object._guid)) return;
  link.announced.add(object._guid);
  announce(link, object._parent);
  const params = { guid: object._guid, type: object._type, initializer: { name: object._initializer?.name } };
  link.tell("received", { guid: object._parent._guid, method: "__create__", params });
}

/**
 * A command with no timeout of its own ends with the test's, so it is shown with the time that is left.
 * @param {Message} message
 */
function shortened({ id, guid, method, params, metadata }) {
  if (REPLACED.test(method)) return { id, guid, method, params };
  const left = waits?.millisecondsLeft() ?? 0;
  const own = params?.timeout || metadata?.timeout;
  const timeout = own && left ? Math.min(own, left) : own || left;
  const shown = { ...plainValuesOf(params), timeout, info: plainValuesOf(params?.info) };
  return { id, guid, method, params: shown };
}

/** @param {object | undefined} values */
function plainValuesOf(values) {
  const plain = Object.entries(values ?? {}).filter(([, value]) => typeof value !== "object");
  return Object.fromEntries(
    plain.map(([name, value]) => [name, typeof value === "string" ? value.slice(0, LONGEST_TEXT) : value]),
  );
}

module.exports = { followCommands, followCommandsOfSetup };
