version=5.15.0
about='React and MUI on the Vite dev server, data in memory; one planted crash'
server=node
start=/
state=none

install_app() {
  npm_install "react-admin@$version" "ra-data-fakerest@$version" react@19 react-dom@19 vite@7
  cp "$HERE/defs/react-admin.jsx" app.jsx
  echo '<!doctype html><title>Blog</title><link rel="icon" href="data:,"><div id="root"></div><script type="module" src="/app.jsx"></script>' >index.html
  echo 'export default { esbuild: { jsx: "automatic" } };' >vite.config.mjs
  node_modules/.bin/vite optimize >/dev/null
}

run_server() { exec node_modules/.bin/vite --host 127.0.0.1 --port "$1" --strictPort; }
