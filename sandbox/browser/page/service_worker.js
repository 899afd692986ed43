// Runs in a service worker, before its own code. A script that the worker makes up or has stored never crosses the
// network, so it is replaced here. `replacements` maps the SHA-256 of each original to its replacement in base64.
(replacements) => {
  async function replaced(response) {
    if (!response?.ok) return response;
    const digest = await crypto.subtle.digest("SHA-256", await response.clone().arrayBuffer());
    const hex = Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
    if (!(hex in replacements)) return response;
    return new Response(Uint8Array.from(atob(replacements[hex]), (sign) => sign.charCodeAt(0)), response);
  }

  const { respondWith } = FetchEvent.prototype;
  FetchEvent.prototype.respondWith = function (answer) {
    const isScript = this.request.destination === "script";
    return respondWith.call(this, isScript ? Promise.resolve(answer).then(replaced) : answer);
  };
}
