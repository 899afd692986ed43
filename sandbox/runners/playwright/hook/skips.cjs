// Reads why a test is skipped.

/** @param {{type: string, description?: string}[]} annotations */
const skipReason = (annotations) => annotations.find((note) => /^(skip|fixme)$/.test(note.type))?.description ?? "";

module.exports = { skipReason };
