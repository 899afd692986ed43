// Hands over the counters of Istanbul's instrumentation, at the latest as the document goes.
{
  __e2eval.reportCounters = () => {
    for (const { path, s, b, f } of Object.values(globalThis.__coverage__ ?? {})) {
      __e2eval.report("counters", [path, [s, b, f].flatMap((counters) => Object.values(counters).flat())]);
    }
  };
  for (const type of ["beforeunload", "pagehide"]) addEventListener(type, __e2eval.reportCounters);
}
