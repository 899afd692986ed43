// Notifications that are always allowed, and go nowhere.
globalThis.Notification = class Notification extends EventTarget {
  static permission = "granted";

  static async requestPermission(callback) {
    callback?.("granted");
    return "granted";
  }

  constructor(title, options) {
    super();
    Object.assign(this, { body: "", ...options, title: String(title) });
    setTimeout(() => this.#tell("show"));
  }

  close() {
    this.#tell("close");
  }

  #tell(type) {
    const event = new Event(type);
    this.dispatchEvent(event);
    this[`on${type}`]?.(event);
  }
};
