// The connection to the job's Python, in lines of JSON. `bridge.py` is its other end.
const net = require("node:net");
const { createInterface } = require("node:readline");
const { waits } = require("./place.cjs");

class Link {
  /** @type {((answer: any) => void)[]} */
  #waiting = [];
  #written = 0;
  /** Python has been told of the objects with these guids. */
  announced = new Set();
  /** @type {(order: any) => void} */
  onOrder = () => {};

  /** @param {net.Socket} socket */
  constructor(socket) {
    this.socket = socket;
    const lines = createInterface({ input: socket });
    lines.on("error", () => socket.destroy());
    lines.on("line", (line) => {
      const [kind, value] = JSON.parse(line);
      if (kind === "answer") this.#waiting.shift()?.(value);
      else if (kind === "order") this.onOrder(value);
      else if (kind === "postpone") waits?.postponeDeadlines(value);
      // A signal is about a wait, which is over if anything has happened since Python last heard of us.
      else if (value.heard === this.#written) process.emit(value.signal, value.signal);
    });
  }

  /**
   * @param {string} kind
   * @param {unknown} value
   */
  tell(kind, value) {
    this.#write({ kind, value, is_a_question: false });
  }

  /**
   * Answers come in the order of the questions.
   * @param {string} kind
   * @param {unknown} value
   * @param {(answer: any) => void} goOn
   */
  ask(kind, value, goOn) {
    this.#waiting.push(goOn);
    this.#write({ kind, value, is_a_question: true });
  }

  /** @param {object} message */
  #write(message) {
    this.#written += 1;
    if (this.socket.writable) this.socket.write(`${JSON.stringify(message)}\n`);
  }
}

/** @type {Link | undefined} */
let link;

/** @param {net.Socket} socket */
function take(socket) {
  link = new Link(socket);
  return link;
}

/** @param {string} address */
const connect = (address) => take(net.connect(address));

const current = () => link;

module.exports = { Link, connect, current, take };
