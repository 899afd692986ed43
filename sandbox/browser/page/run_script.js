// The page's half of sandbox/drivers/selenium/scripts.py. It gives null if the script must not start.
async (script, given, isAsync) => {
  if (given.some((argument) => argument?.isConnected === false)) return null;
  const isPlain = (value) =>
    value == null || typeof value === "boolean" || Number.isSafeInteger(value) || value.isWellFormed?.();
  try {
    const value = await new Promise((done, fail) => {
      const returned = script.apply(window, isAsync ? [...given, done] : given);
      if (!isAsync) done(returned);
      else returned?.then?.(null, fail);
    });
    if (isPlain(value)) return { value };
    __e2eval.lastResult = () => value;
  } catch (error) {
    __e2eval.lastResult = () => {
      throw error;
    };
  }
  return { is_kept: true };
}
