// Chrome's flags for tests and benchmarks.

/** It reaches loopback only, where *.test leads too. */
export const OFFLINE_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-sync',
  '--disable-background-networking',
  '--disable-component-update',
  '--no-proxy-server',
  '--host-resolver-rules=MAP *.test 127.0.0.1, MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
];

/** Animating its toolbar and preloading its address bar's menu take a fifth of a test run. Pages are not affected. */
export const PLAIN_WINDOW_FLAGS = [
  '--animation-duration-scale=0',
  '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI',
];
