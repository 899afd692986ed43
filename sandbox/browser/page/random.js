// A seeded Math.random (splitmix32), so that a test meets the same chance under every mutant.
{
  let state;
  Math.random = function random() {
    state = ((state ?? Math.imul(__e2eval.settings.seed, 0x2545f491)) + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
}
