version=0.18.1
about='a whiteboard in React, drawn on a canvas'
server=static
start=/
state=none

install_app() {
  local package=node_modules/@excalidraw/excalidraw
  npm_install "@excalidraw/excalidraw@$version" react@19 react-dom@19 vite@7
  cat >app.js <<'JS'
import { createElement } from "react";
import { createRoot } from "react-dom/client";
import { Excalidraw } from "@excalidraw/excalidraw";
import "@excalidraw/excalidraw/index.css";
createRoot(document.getElementById("root")).render(createElement(Excalidraw));
JS
  cat >index.html <<'HTML'
<!doctype html><title>Whiteboard</title><link rel="icon" href="data:,"><script>EXCALIDRAW_ASSET_PATH = "/";</script>
<body style="margin: 0"><div id="root" style="height: 100vh"></div><script type="module" src="/app.js"></script>
HTML
  node_modules/.bin/vite build --logLevel error
  cp -R "$package/dist/prod/fonts" dist
}

run_server() { exec python3 -m http.server --bind 127.0.0.1 --directory dist "$1"; }
