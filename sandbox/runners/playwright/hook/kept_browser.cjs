// Keeps a warm worker's Chrome from one run to the next. Each run gets new contexts in it.
const { library, ofTheLibrary } = require("./place.cjs");

/** @type {{params: string, browser: any, close: () => Promise<void>} | undefined} */
let kept;
/** @type {string | undefined} The launch that is under way has these parameters, and its browser is to be kept. */
let launching;

function keepBrowser() {
  const { chromium } = library();
  const connection = chromium._connection;
  const send = connection.onmessage;
  const launch = chromium.launch.bind(chromium);

  // Python marks the launch to which it has given the port and the home of the kept browser.
  connection.onmessage = async (/** @type {any} */ { may_be_kept: mayBeKept, ...message }) => {
    if (!mayBeKept) return send(message);
    const params = JSON.stringify(message.params);
    if (kept?.params === params && kept.browser.isConnected()) {
      return connection.dispatch({ id: message.id, result: { browser: { guid: kept.browser._guid } } });
    }
    await kept?.close();
    launching = params;
    send(message);
  };

  chromium.launch = async (/** @type {unknown} */ options) => {
    const browser = await launch(options);
    if (launching) keep(browser, launching);
    launching = undefined;
    return browser;
  };
}

/**
 * @param {any} browser
 * @param {string} params
 */
function keep(browser, params) {
  kept = { params, browser, close: browser.close.bind(browser) };
  browser.close = async () => {
    for (const context of browser.contexts()) await context.close();
  };
  // A runner ends all that this set lists as it closes. Where it is not found, each run launches a browser.
  ofTheLibrary("gracefullyCloseSet")?.clear();
}

module.exports = { keepBrowser };
