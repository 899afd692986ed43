// Every way for a page to read the time. Each shows the time that `clock.js` has skipped as having passed.
{
  const { clock, report } = __e2eval;
  const { apply, construct } = Reflect;

  // Has a function called with `change(args)` in place of its arguments, if the browser has it.
  function withArguments(owner, name, change) {
    if (!owner?.[name]) return;
    owner[name] = new Proxy(owner[name], {
      apply: (target, receiver, args) => apply(target, receiver, change(args)),
      construct: (target, args, kind) => construct(target, change(args), kind),
    });
  }

  // Has a property give `change(value, receiver)` in place of its value.
  function withValue(owner, name, change) {
    const { get } = Object.getOwnPropertyDescriptor(owner, name);
    Object.defineProperty(owner, name, {
      get() {
        return change(apply(get, this, []), this);
      },
    });
  }

  // The wall clock

  let readClock = false;
  // How far ahead the wall clock was when this document started.
  function ahead() {
    if (!readClock) report("read_clock");
    readClock = true;
    return __e2eval.settings.ahead ?? 0;
  }

  const realDateNow = Date.now;
  const wallNow = () => Math.floor(realDateNow() + ahead() + clock.skipped());
  const orNow = ([date]) => [date === undefined ? wallNow() : date];

  Date.now = wallNow;
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    apply: (RealDate) => new RealDate(wallNow()).toString(),
    construct: (RealDate, args, kind) => construct(RealDate, args.length ? args : [wallNow()], kind),
  });

  withValue(Intl.DateTimeFormat.prototype, "format", (format) => (...args) => format(...orNow(args)));
  withArguments(Intl.DateTimeFormat.prototype, "formatToParts", orNow);
  withArguments(globalThis, "File", (args) => {
    if (args.length < 2 || args[2]?.lastModified !== undefined) return args;
    return [args[0], args[1], { type: args[2]?.type, endings: args[2]?.endings, lastModified: wallNow() }];
  });

  if (globalThis.Temporal) {
    const { Instant, Now } = Temporal;
    const instant = () => Instant.fromEpochMilliseconds(wallNow());
    const zoned = (zone = Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
    Object.assign(Now, {
      instant,
      zonedDateTimeISO: zoned,
      plainDateTimeISO: (zone) => zoned(zone).toPlainDateTime(),
      plainDateISO: (zone) => zoned(zone).toPlainDate(),
      plainTimeISO: (zone) => zoned(zone).toPlainTime(),
    });
  }

  withValue(Performance.prototype, "timeOrigin", (origin) => origin + ahead());
  for (const [name, property] of Object.entries(Object.getOwnPropertyDescriptors(PerformanceTiming.prototype))) {
    // Zero stands for what has not happened.
    if (property.get) withValue(PerformanceTiming.prototype, name, (time) => time && Math.floor(time + ahead()));
  }

  // Time since the document started

  Performance.prototype.now = clock.now;
  withValue(Event.prototype, "timeStamp", clock.moved);
  withValue(IntersectionObserverEntry.prototype, "time", clock.moved);
  // The browser stamps all other entries itself.
  const isThePages = (entry) => ["mark", "measure"].includes(entry.entryType);
  withValue(PerformanceEntry.prototype, "startTime", (time, entry) => (isThePages(entry) ? time : clock.moved(time)));

  const markingNow = (args) => (args.length ? [args[0], { ...args[1], startTime: args[1]?.startTime ?? clock.now() }] : args);
  withArguments(Performance.prototype, "mark", markingNow);
  withArguments(globalThis, "PerformanceMark", markingNow);

  // A measure that is given no end, nor a duration, ends now.
  withArguments(Performance.prototype, "measure", (args) => {
    const [name, from, endMark] = args;
    const options = typeof from === "object" ? from : { start: from === undefined ? from : String(from) };
    const hasEnd = [endMark, options?.end, options?.duration].some((given) => given !== undefined);
    return hasEnd || !args.length ? args : [name, { ...options, end: clock.now() }];
  });

  // A skip moves each animation on, which takes its real start back by as much. On the moved timeline, it stays put.
  const onTimeline = (time, timeline, sign) =>
    typeof time === "number" && timeline instanceof DocumentTimeline ? time + sign * clock.skipped() : time;
  withValue(AnimationTimeline.prototype, "currentTime", (time, timeline) => onTimeline(time, timeline, 1));
  withValue(Animation.prototype, "startTime", (time, animation) => onTimeline(time, animation.timeline, 1));
  const { set: setStartTime } = Object.getOwnPropertyDescriptor(Animation.prototype, "startTime");
  Object.defineProperty(Animation.prototype, "startTime", {
    set(time) {
      apply(setStartTime, this, [onTimeline(time, this.timeline, -1)]);
    },
  });
}
