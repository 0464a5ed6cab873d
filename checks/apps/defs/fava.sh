version=1.30.16
about='bookkeeping, Svelte over a JSON API'
server=python
start=/
state=memory

install_app() {
  pip_install "fava==$version"
  venv/bin/bean-example --seed 1 --date-begin 2024-01-01 --date-end 2024-12-31 --output "$data/books.beancount" 2>/dev/null
}

run_server() { exec venv/bin/fava --host 127.0.0.1 --port "$1" "$data/books.beancount"; }
