// Fires `live:jobs` and `live:facts` on <body> when they change, and both whenever the socket opens, to catch up.
// <body data-live> is "on" while updates arrive and "off" while they do not.
(() => {
  const LOGGED_OUT = 4401;
  const MAX_SILENCE = 60_000; // The server sends a heartbeat every 25 seconds.
  const MAX_PAUSE = 10_000;
  let socket, timer, failures = 0;

  function after(milliseconds, action) {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  }

  function close() {
    clearTimeout(timer);
    document.body.dataset.live = "off";
    if (!socket) return;
    socket.onmessage = socket.onclose = null;
    socket.close();
  }

  function open() {
    close();
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/live`);
    after(MAX_SILENCE, open);
    socket.onmessage = (message) => {
      failures = 0;
      after(MAX_SILENCE, open);
      document.body.dataset.live = "on";
      for (const topic of JSON.parse(message.data)) document.body.dispatchEvent(new Event(`live:${topic}`));
    };
    socket.onclose = (event) => {
      close();
      // The random part keeps every open tab from returning at the same moment after a restart.
      if (event.code !== LOGGED_OUT) after(Math.min(500 * 2 ** failures++, MAX_PAUSE) * (0.5 + Math.random() / 2), open);
    };
  }

  // `pageshow` comes after every other script has loaded, and again on a return by the Back button.
  addEventListener("pageshow", open);
  addEventListener("pagehide", close);
  addEventListener("online", open);
})();
