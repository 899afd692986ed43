// Settles once the page has been drawn twice, by which time it has its window's new size.
new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))
