// The next document may get another process, so the profiler's counts are taken during this pause.
addEventListener("beforeunload", () => {
  debugger;
});
