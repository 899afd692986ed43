// Does for Node.js what `forward_ports` in system/network.py does for Python.
const net = require("node:net");
const ports = JSON.parse(process.env.E2EVAL_FORWARDED);
const connect = net.Socket.prototype.connect;

net.Socket.prototype.connect = function (...given) {
  const options = Array.isArray(given[0]) ? given[0][0] : given[0]; // `net.connect` passes its arguments as one array
  const isLocal = ["localhost", "127.0.0.1", "::1"].includes(options?.host ?? "localhost");
  if (isLocal && ports[options?.port]) options.port = ports[options.port];
  return connect.apply(this, given);
};
