// Keeps a page or a worker from writing to other machines, where the driver cannot stop the request itself.
// It runs apart from the rest of the page script, and in workers too, so it uses nothing of that.

/**
 * A blocked request is sent to an address that leads nowhere, and so fails as it would with no network.
 * @param {object} rules
 * @param {string[]} rules.hosts those that may be written to, besides this machine
 * @param {boolean} rules.socketsOnly whether the driver sees to all other requests
 * @param {string} rules.nowhere
 * @param {string} rules.mark how the console message begins that tells the driver of a blocked address
 */
export function blockWrites({ hosts, socketsOnly, nowhere, mark }) {
  const [scope, { URL, Request, Proxy }, { apply, construct, get }] = [/** @type {any} */ (globalThis), globalThis, Reflect];
  const tell = console.debug.bind(console, mark);
  const base = () => (scope.document ? get(scope.Node.prototype, "baseURI", scope.document) : location.href);

  /** @param {unknown} address */
  function remote(address) {
    const url = URL.canParse(String(address), base()) ? new URL(String(address), base()) : null;
    const isLocal = /^(.*\.)?localhost$|^127(\.\d+){3}$|^0\.0\.0\.0$|^\[::1\]$/.test(url?.hostname ?? "");
    return url && /^(http|ws)s?:$/.test(url.protocol) && !isLocal && !hosts.includes(url.hostname) ? url.href : null;
  }

  /** @type {(method: unknown, address: unknown) => boolean} */
  function blocks(method, address) {
    const url = /^(GET|HEAD|OPTIONS)$/i.test(String(method)) ? null : remote(address);
    if (url) tell(url);
    return url !== null;
  }

  /** @type {(owner: any, name: string, traps: ProxyHandler<any>) => void} */
  const wrap = (owner, name, traps) => void (owner?.[name] && (owner[name] = new Proxy(owner[name], traps)));

  for (const name of ["WebSocket", "WebSocketStream"]) {
    wrap(scope, name, {
      construct(original, args, kind) {
        const url = remote(args[0]);
        if (!url) return construct(original, args, kind);
        const socket = /** @type {any} */ (construct(original, [nowhere.replace("http", "ws")], kind));
        // The driver hears of it just before the app does.
        if (socket.addEventListener) socket.addEventListener("error", () => tell(url));
        else tell(url);
        socket.close();
        return socket;
      },
    });
  }
  // A worker may have opened a socket before this ran.
  wrap(scope.WebSocket?.prototype, "send", {
    apply: (send, socket, args) => (socket.readyState === 1 && blocks("SEND", socket.url) ? undefined : apply(send, socket, args)),
  });
  if (socketsOnly) return;
  wrap(scope, "fetch", {
    apply(fetch, self, args) {
      const request = args[0] instanceof Request ? args[0] : { method: "GET", url: args[0] };
      return apply(fetch, self, blocks(args[1]?.method ?? request.method, request.url) ? [nowhere] : args);
    },
  });
  wrap(scope.XMLHttpRequest?.prototype, "open", {
    apply: (open, request, args) => apply(open, request, blocks(args[0], args[1]) ? ["GET", nowhere, ...args.slice(2)] : args),
  });
  wrap(scope.Navigator?.prototype, "sendBeacon", {
    apply: (send, navigator, args) => blocks("POST", args[0]) || apply(send, navigator, args),
  });

  /** @type {(form: Element, button?: Element | null) => boolean} */
  const blocksForm = (form, button) => {
    const read = (/** @type {string} */ name) => button?.getAttribute(`form${name}`) ?? apply(Element.prototype.getAttribute, form, [name]);
    return read("method")?.toUpperCase() === "POST" && blocks("POST", read("action") ?? "");
  };
  wrap(scope.HTMLFormElement?.prototype, "submit", { apply: (submit, form) => void (blocksForm(form) || apply(submit, form, [])) });
  scope.addEventListener("submit", (/** @type {any} */ event) => blocksForm(event.target, event.submitter) && event.preventDefault(), true);
}
