// Changed content no longer has its hash, and the browser would refuse it. `sandbox/browser/responses.py` takes the
// hashes out of markup, and this drops those that scripts set.
{
  const { apply, construct } = Reflect;
  for (const { prototype } of [HTMLScriptElement, HTMLLinkElement]) {
    Object.defineProperty(prototype, "integrity", { set() {} });
    prototype.setAttribute = function (...args) {
      if (String(args[0]).toLowerCase() !== "integrity") apply(Element.prototype.setAttribute, this, args);
    };
  }

  function withoutHash(args) {
    const [resource, options] = args;
    if (!options?.integrity || options instanceof Request) return args;
    return [resource, { ...options, integrity: "" }];
  }

  globalThis.fetch = new Proxy(fetch, { apply: (target, receiver, args) => apply(target, receiver, withoutHash(args)) });
  globalThis.Request = new Proxy(Request, { construct: (target, args, kind) => construct(target, withoutHash(args), kind) });
}
