// Two voices that say anything at once, in silence.
if (globalThis.SpeechSynthesis) {
  const voices = ["en-US", "en-GB"].map((lang, index) => ({ name: `Stub voice ${index + 1}`, voiceURI: `stub-${index + 1}`, lang, default: !index, localService: true }));
  const later = (target, type) => setTimeout(() => target.dispatchEvent(new Event(type)));
  Object.defineProperty(SpeechSynthesisUtterance.prototype, "voice", { value: null, writable: true });
  Object.assign(SpeechSynthesis.prototype, {
    getVoices: () => [...voices],
    speak: (utterance) => ["start", "end"].forEach((type) => later(utterance, type)),
  });
  addEventListener("load", () => speechSynthesis.dispatchEvent(new Event("voiceschanged")));
}
