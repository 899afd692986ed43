// Whether the page waits for something that no clock of ours can move. Such a sleep gets real time.
{
  // Smooth scrolling moves the page at every frame, with no other sign that it is under way.
  const SCROLL_SILENCE = 100;
  // The browser times these itself.
  const SELF_TIMED = "animate, animateMotion, animateTransform, set, marquee, meta[http-equiv=refresh i]";
  const { after, real } = __e2eval;
  // Each answers true while its work goes on, and is forgotten once it answers false.
  const pending = new Set();

  function untilSettled(_receiver, _args, promise) {
    let settled = false;
    const done = () => (settled = true);
    promise?.then?.(done, done);
    pending.add(() => !settled);
  }

  // An answer is on its way to the page until its body is read and the framework has had its turn.
  const arriving = new Set();
  function untilArrived(_receiver, _args, promise) {
    arriving.add(promise);
    const done = () => arriving.delete(promise);
    promise?.then?.(done, done);
  }
  for (const name of ["json", "text"]) after(Response.prototype, name, untilArrived);
  after(globalThis, "fetch", untilArrived);
  __e2eval.awaitsAnswers = () => arriving.size > 0 || document.readyState === "loading";

  const untilCalledBack = (owner, name) => {
    if (!owner?.[name]) return;
    owner[name] = new Proxy(owner[name], {
      apply(target, receiver, args) {
        let called = false;
        const noting = (callback) => (...values) => ((called = true), callback(...values));
        pending.add(() => !called);
        return target.apply(receiver, args.map((arg) => (typeof arg === "function" ? noting(arg) : arg)));
      },
    });
  };

  const promising = [
    [globalThis, ["createImageBitmap", "fetch"]],
    [globalThis.Notification, ["requestPermission"]],
    [globalThis.Scheduler?.prototype, ["postTask"]],
    [Blob.prototype, ["arrayBuffer", "text"]],
    [Response.prototype, ["arrayBuffer", "blob", "formData", "json", "text"]],
    [ReadableStreamDefaultReader.prototype, ["read"]],
    [globalThis.CacheStorage?.prototype, ["delete", "keys", "match", "open"]],
    [globalThis.Cache?.prototype, ["add", "addAll", "delete", "keys", "match", "put"]],
    [globalThis.ServiceWorkerContainer?.prototype, ["register"]],
    [globalThis.LockManager?.prototype, ["request"]],
    [globalThis.StorageManager?.prototype, ["estimate", "getDirectory", "persist"]],
    [globalThis.WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]],
    [Element.prototype, ["requestFullscreen"]],
    [HTMLImageElement.prototype, ["decode"]],
    [globalThis.Clipboard?.prototype, ["read", "readText", "write", "writeText"]],
    [globalThis.MediaDevices?.prototype, ["getUserMedia"]],
    [globalThis.SubtleCrypto?.prototype, ["decrypt", "deriveKey", "digest", "encrypt", "generateKey", "sign"]],
  ];
  for (const [owner, names] of promising) for (const name of names) after(owner, name, untilSettled);

  untilCalledBack(globalThis, "requestIdleCallback");
  untilCalledBack(HTMLCanvasElement.prototype, "toBlob");
  untilCalledBack(globalThis.Geolocation?.prototype, "getCurrentPosition");

  const isPlaying = (media) => !media.paused && !media.ended && !media.error && media.networkState !== 3;
  const whileTrue = (test) => (receiver, _args, result) => pending.add(() => test(receiver, result));
  after(HTMLMediaElement.prototype, "play", whileTrue(isPlaying));
  for (const name of ["readAsArrayBuffer", "readAsBinaryString", "readAsDataURL", "readAsText"]) {
    after(FileReader.prototype, name, whileTrue((reader) => reader.readyState === FileReader.LOADING));
  }
  after(globalThis.SpeechSynthesis?.prototype, "speak", whileTrue((speech) => speech.speaking || speech.pending));
  // Once it is open, a development server's socket for hot reloading speaks only when a source file is edited.
  after(globalThis, "WebSocket", (_, args, socket) => {
    const isForHotReloading = /hmr/.test(args.join());
    __e2eval.report(isForHotReloading ? "hot_reloading" : "unrecorded");
    pending.add(() => socket.readyState < (isForHotReloading ? WebSocket.OPEN : WebSocket.CLOSED));
  });
  // A bundler's chunk may take long to compile after it has come.
  after(Node.prototype, "appendChild", (_parent, [child]) => {
    if (!(child instanceof HTMLScriptElement && child.src && child.isConnected) || child.noModule) return;
    if (!/^$|javascript|module/.test(child.type)) return;
    untilSettled(null, null, new Promise((end) => ["load", "error"].forEach((e) => child.addEventListener(e, end))));
  });
  // Frameworks put off rendering by a message to themselves. Ours, sent just after it, arrives just after it.
  for (const owner of [globalThis, MessagePort.prototype]) {
    after(owner, "postMessage", () => {
      const handled = __e2eval.nextTask().then(__e2eval.nextTask);
      untilSettled(null, null, handled);
      untilArrived(null, null, handled);
    });
  }
  after(IDBFactory.prototype, "open", whileTrue((_, request) => request.readyState === "pending"));
  after(IDBDatabase.prototype, "transaction", (_database, _args, transaction) => {
    const ended = new Promise((end) => ["complete", "abort"].forEach((e) => transaction.addEventListener(e, end)));
    untilSettled(null, null, ended);
  });
  // These have clocks of their own.
  for (const name of ["AudioContext", "RTCPeerConnection", "SharedWorker", "Worker"]) {
    after(globalThis, name, whileTrue(() => true));
  }

  let lastScroll = -Infinity;
  addEventListener("scroll", () => (lastScroll = real.now()), true);
  addEventListener("scrollend", () => (lastScroll = -Infinity), true);
  for (const name of ["scroll", "scrollBy", "scrollIntoView", "scrollTo"]) {
    for (const owner of [globalThis, Element.prototype]) after(owner, name, () => (lastScroll = real.now()));
  }

  __e2eval.isBusy = () => {
    for (const goesOn of pending) if (!goesOn()) pending.delete(goesOn);
    if (document.querySelector(SELF_TIMED)) return true;
    const media = [...document.querySelectorAll("audio, video")];
    return pending.size > 0 || real.now() - lastScroll < SCROLL_SILENCE || media.some((m) => isPlaying(m) || m.seeking);
  };
}
