// What a project's instrumented JavaScript calls under Node.js. It mirrors `__init__.py` and `guard.py`.
const { appendFileSync, readFileSync } = require("node:fs");
const net = require("node:net");
const path = require("node:path");

const FOLDER = path.dirname(__dirname);
const HOPELESS_TURNS = 5e6;
const THIS_MACHINE = /^(localhost|.*\.localhost|(::ffff:)?127\.[\d.]+|::1?|0\.0\.0\.0)$/;
// These add-ons open a database by themselves, where it cannot be seen.
const NATIVE_DRIVERS = /query_engine|libpq|oracle|odbc|sqlite/;

const told = new Set();
// Tools such as a bundler load this too. What they reach counts only once they run the project's code.
const contacts = new Map();
let order;
let turns = 0;
// The mutant is off from then on: the connection may have been open before we could refuse it.
let hasRefused = false;
// A development server takes long to compile its pages, so it may follow each new order in place of starting anew.
let followsOrders = false;
let hasLookedThisTurn = false;
let isLoadingAModule = false;
const reached = new Set();

function tell(kind, value) {
  const line = JSON.stringify([kind, value]);
  if (told.has(line)) return;
  told.add(line);
  appendFileSync(path.join(FOLDER, "notes.jsonl"), line + "\n");
}

// The order is read only now, so that a front end which runs none of the project's code can stay up between jobs.
function started() {
  if (order && (!followsOrders || hasLookedThisTurn)) return order;
  hasLookedThisTurn = true;
  setImmediate(() => (hasLookedThisTurn = false)).unref();
  const given = JSON.parse(readFileSync(path.join(FOLDER, "order.json"), "utf8"));
  if (order && order.number === given.number) return order;
  order = given;
  followsOrders = order.may_be_followed && process.env.NODE_ENV === "development";
  hasRefused = false;
  told.clear();
  reached.clear();
  tell(followsOrders ? "follower" : "process", process.pid);
  for (const contact of contacts.values()) check(contact);
  return order;
}

// Each instrumented module calls this first. What runs until its code yields will not run again in this process.
function loading() {
  if (!isLoadingAModule) queueMicrotask(() => (isLoadingAModule = false));
  isLoadingAModule = true;
}

function noteIfLoading(probe) {
  if (followsOrders && isLoadingAModule) tell("at_load", [process.pid, probe]);
}

function outsideNames({ host, port, file, driver }) {
  if (driver) return driver === "sqlite" && order.guard.is_confined ? [] : [driver];
  if (file) return file.startsWith("\0") || path.resolve(file).startsWith(path.dirname(FOLDER)) ? [] : [file];
  // In a network of its own, any name that works leads to this machine.
  if (!THIS_MACHINE.test(host) && !order.guard.has_own_network) return [`${host}:${port}`, host];
  return order.guard.outside_ports.includes(Number(port)) ? [`localhost:${port}`, `127.0.0.1:${port}`] : [];
}

function check(contact) {
  contacts.set(JSON.stringify(contact), contact);
  if (!order) return;
  const names = order.guard ? outsideNames(contact) : [];
  if (!names.length || names.some((name) => order.guard.allowed.includes(name))) return;
  tell("contact", names[0]);
  if (!order.is_mutated) return;
  hasRefused = true;
  throw new Error(`e2eval keeps mutated code from reaching ${names[0]}`);
}

const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...given) {
  const [{ host, port, path: file }] = Array.isArray(given[0]) ? given[0] : net._normalizeArgs(given);
  check({ host: host || "localhost", port, file });
  return connect.apply(this, given);
};

const { dlopen } = process;
process.dlopen = function (module, file, ...rest) {
  const driver = file.split("node_modules").pop().match(NATIVE_DRIVERS);
  if (driver) check({ driver: driver[0] });
  return dlopen.call(this, module, file, ...rest);
};

function ran(probe) {
  started();
  noteIfLoading(probe);
  if (reached.has(probe)) return;
  reached.add(probe);
  if (process.moduleLoadList.includes("NativeModule sqlite")) check({ driver: "sqlite" });
  tell("server", probe);
  tell("infected", probe);
}

function on(probe) {
  const { active } = started();
  noteIfLoading(probe);
  if (active === null || active === probe) ran(probe);
  return active === probe && !hasRefused;
}

function turn() {
  if (turns++ === 0) setImmediate(() => (turns = 0)).unref();
  if (turns > HOPELESS_TURNS && started().is_mutated) {
    tell("endless_loop", true);
    throw new RangeError("e2eval stopped an endless loop");
  }
}

Object.defineProperty(globalThis, "__e2eval", { value: { loading, on, ran, turn }, configurable: true });
