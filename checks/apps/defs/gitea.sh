version=1.25.5
about='code hosting, server-rendered with scripted widgets'
server=go
start=/
login_path=/user/login
state=memory

# Needs micromamba and git. Gitea refuses to run as root, so root runs it as nobody, who must be able to reach $dir.
run_user=$(id -un)
gitea=(env "GITEA_WORK_DIR=$data" "HOME=$data" "$dir/conda/bin/gitea")
if ((EUID == 0)); then
  run_user=nobody
  gitea=(setpriv --reuid=nobody --regid=nogroup --clear-groups "${gitea[@]}")
fi

install_app() {
  micromamba create --yes --quiet --prefix "$dir/conda" -c conda-forge "gitea=$version"
  mkdir -p "$data/custom/conf"
  cat >"$data/custom/conf/app.ini" <<INI
RUN_USER = $run_user
[server]
HTTP_ADDR = 127.0.0.1
DOMAIN = 127.0.0.1
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
DISABLE_GIT_HOOKS = true
DISABLE_WEBHOOKS = true
[repository]
DISABLE_MIGRATIONS = true
[service]
DISABLE_REGISTRATION = true
[picture]
DISABLE_GRAVATAR = true
[openid]
ENABLE_OPENID_SIGNIN = false
[mirror]
ENABLED = false
[mailer]
ENABLED = false
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
INI
  chown -R "$run_user" "$data"
  "${gitea[@]}" migrate >/dev/null
  # The first user becomes the site's administrator, and the login is a plain user.
  "${gitea[@]}" admin user create --username keeper --random-password --email keeper@example.invalid --admin >/dev/null
  "${gitea[@]}" admin user create --username "$LOGIN" --password "$PASSWORD" \
    --email ada@example.invalid --must-change-password=false >/dev/null
}

run_server() {
  exec "${gitea[@]}" web --port "$1"
}
