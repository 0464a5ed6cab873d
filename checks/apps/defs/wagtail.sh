version=8.1.1
about='a CMS on Django, with React and Stimulus in its pages'
server=python
start=/admin/
login_path=/admin/login/
state=disk

install_app() {
  pip_install "wagtail==$version"
  venv/bin/wagtail start cms . >/dev/null
  echo 'WAGTAIL_ENABLE_UPDATE_CHECK, WAGTAIL_GRAVATAR_PROVIDER_URL, WAGTAILEMBEDS_FINDERS = False, None, []' >>cms/settings/dev.py
  django_setup cms/settings/dev.py
}

run_server() { exec venv/bin/python manage.py runserver --noreload "127.0.0.1:$1"; }
