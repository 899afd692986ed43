// Settles once the page has been drawn twice, by which time it has its window's new size.
new Promise((done) => __e2eval.real.requestFrame(() => __e2eval.real.requestFrame(done)))
