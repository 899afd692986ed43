// The headless shell answers these otherwise than Chrome does, so a pass that asked them is not trusted.
{
  const UNLIKE = [
    [globalThis.Notification, ["permission", "requestPermission"]],
    [globalThis.Permissions?.prototype, ["query"]],
    [Navigator.prototype, ["mimeTypes", "pdfViewerEnabled", "plugins", "userAgentData"]],
    [globalThis, ["outerHeight"]],
  ];
  const doubt = () => __e2eval.report("unlike_chrome");
  for (const [owner, names] of UNLIKE) {
    for (const name of names) {
      const property = owner && Object.getOwnPropertyDescriptor(owner, name);
      if (!property) continue;
      __e2eval.after(property, property.get ? "get" : "value", doubt);
      Object.defineProperty(owner, name, property);
    }
  }
}
