// What our other page scripts share. All of them run before any script of the page's own.
{
  const { stringify } = JSON;
  const { apply, construct } = Reflect;
  Object.defineProperty(globalThis, "__e2eval", {
    value: {
      // Of the job: seed, ahead (milliseconds on the wall clock), and `Probes` and `Inspecting` of sandbox/protocol.py.
      settings: {},
      real: {
        now: performance.now.bind(performance),
        setTimeout: setTimeout.bind(globalThis),
        requestFrame: requestAnimationFrame.bind(globalThis),
      },

      start(settings) {
        this.settings = settings;
      },

      // Goes to Python at once, so it outlives a navigation.
      report(kind, value) {
        globalThis.__e2evalReport?.(stringify([kind, value ?? null]));
      },

      // Calls `listener(receiver, args, result)` after each call of a function, if the browser has it.
      after(owner, name, listener) {
        if (!owner?.[name]) return;
        const tell = (receiver, args, result) => (listener(receiver, args, result), result);
        owner[name] = new Proxy(owner[name], {
          apply: (target, receiver, args) => tell(receiver, args, apply(target, receiver, args)),
          construct: (target, args, kind) => tell(null, args, construct(target, args, kind)),
        });
      },
    },
  });
}
