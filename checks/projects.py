#!/usr/bin/env python3
"""Runs `statewalk init --ci` in a small real project of each framework, and then the workflow that it wrote.

The base of each project has one bug. A pull request that leaves it alone must pass, even if the base's run has missed
it, and one that adds a bug must fail. The workflow's shell steps are run as written, but for a shorter time and with
statewalk already installed. It needs actionlint, and for Rails its gems.
"""
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path

from check import expect, score

BUTTONS = '<button onclick="null.lend()">Lend</button><button onclick="document.title += \'!\'">Return</button>'
HARMLESS, NEW_BUG = "document.title += '!'", "JSON.parse('{')"


def shell(line: str, folder: Path, **variables: str) -> subprocess.CompletedProcess[str]:
    programs = str(Path(os.environ["STATEWALK"]).resolve().parent)
    own = {**os.environ, "PATH": programs + os.pathsep + os.environ["PATH"], "NEXT_TELEMETRY_DISABLED": "1", **variables}
    return subprocess.run(["bash", "-ec", line], cwd=folder, env=own, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)


def prepare(line: str, folder: Path) -> None:
    done = shell(line, folder)
    expect(done.returncode == 0, f"{line}\n{done.stdout[-800:]}{done.stderr[-800:]}")


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


# Each of these makes a project, and returns the file that has its buttons.
def vite(folder: Path) -> str:
    package = {"type": "module", "scripts": {"dev": "vite"}, "devDependencies": {"vite": "^8"}}
    write(folder, {"package.json": json.dumps(package), "vite.config.js": "export default { base: '/desk/', server: { port: 5180 } };",
                   "index.html": f"<!doctype html><title>Desk</title>{BUTTONS}"})
    return "index.html"


def next_js(folder: Path) -> str:
    package = {"scripts": {"dev": "next dev"}, "dependencies": {"next": "^16", "react": "^19", "react-dom": "^19"}}
    buttons = re.sub(r'onclick="(.*?)"', r"onClick={() => { \1 }}", BUTTONS)
    write(folder, {"package.json": json.dumps(package), "app/page.js": f"'use client';\nexport default function Desk() {{ return <>{buttons}</>; }}",
                   "app/layout.js": "export default function Layout({ children }) { return <html><body>{children}</body></html>; }"})
    return "app/page.js"


def django(folder: Path) -> str:
    write(folder, {"requirements.txt": "django>=5.2,<6\n"})
    prepare("python3 -m venv venv && venv/bin/pip install -q -r requirements.txt && venv/bin/django-admin startproject desk .", folder)
    view = f'lambda request: HttpResponse("""<title>Desk</title>{BUTTONS}""")'
    write(folder, {"desk/urls.py": f"from django.http import HttpResponse\nfrom django.urls import path\nurlpatterns = [path('', {view})]\n"})
    return "desk/urls.py"


def rails(folder: Path) -> str:
    """Its Gemfile names no source, so the gems of the system are used."""
    application = """require "bundler/setup"
        require "rails"
        require "action_controller/railtie"
        require "active_record/railtie"
        class Desk < Rails::Application
          config.eager_load = false
          routes.append { root to: "desk#show" }
        end"""
    write(folder, {
        "Gemfile": "".join(f'gem "{name}"\n' for name in ("railties", "activerecord", "sqlite3", "puma")),
        "bin/rails": '#!/usr/bin/env ruby\nAPP_PATH = File.expand_path("../config/application", __dir__)\nrequire "bundler/setup"\nrequire "rails/commands"',
        "Rakefile": 'require_relative "config/application"\nRails.application.load_tasks',
        "config.ru": 'require_relative "config/environment"\nrun Rails.application',
        "config/application.rb": application,
        "config/environment.rb": 'require_relative "application"\nRails.application.initialize!',
        "config/database.yml": "{ development: { adapter: sqlite3, database: db/desk.sqlite3 } }",
        "app/controllers/desk_controller.rb": "class DeskController < ActionController::Base\n  def show; end\nend",
        "app/views/desk/show.html.erb": f"<!doctype html><title>Desk</title>{BUTTONS}",
    })
    (folder / "bin/rails").chmod(0o755)
    return "app/views/desk/show.html.erb"


def steps_of(workflow: str) -> list[tuple[str, str]]:
    """The folder and the script of each step that has a folder."""
    found = re.findall(r'working-directory: "(.*?)"\n(?:.*\n)*?        run: \|?((?:.+\n)(?: {10}.*\n)*|\n(?: {10}.*\n)+)', workflow)
    return [(folder, textwrap.dedent(script).replace("--time 3m", "--time 8s --block-third-party")) for folder, script in found]


def project_case(make: Callable[[Path], str], scratch: Path) -> str:
    head = scratch / "head"
    head.mkdir()
    page = head / make(head)
    prepare("git init -q . && statewalk init --ci && actionlint", head)
    explore_base, explore_head, triage = steps_of((head / ".github/workflows/statewalk.yml").read_text())
    shutil.copytree(head, scratch / "base", symlinks=True)
    variables = {"SETTINGS": str(head / "statewalk.toml"), "RUNNER_TEMP": str(scratch / "runs"), "GITHUB_STEP_SUMMARY": str(scratch / "summary.md")}

    def run(step: tuple[str, str], status: int, base: str = "success") -> str:
        done = shell(step[1], scratch / step[0], BASE=base, **variables)
        expect(done.returncode == status, f"{step[1]}\nstatus {done.returncode}\n{done.stdout[-1500:]}{done.stderr[-800:]}")
        return done.stdout

    expect("1 finding" in (said := run(explore_base, 0)), said[-1500:])
    # With no baseline, as if the base's run had missed the bug.
    run(explore_head, 0, base="failure")
    expect("No new findings, and 1" in (said := run(triage, 0)), said)
    shutil.rmtree(scratch / "runs/head")
    page.write_text(page.read_text().replace(HARMLESS, NEW_BUG))
    run(explore_head, 0)
    expect("1 new finding, and 1" in (said := run(triage, 1)) and "SyntaxError" in (scratch / "summary.md").read_text(), said)
    return "; ".join(re.findall(r"^(?:target|start) = (.*)", (head / "statewalk.toml").read_text(), re.MULTILINE))


if __name__ == "__main__":
    PROJECTS = {"vite": vite, "next": next_js, "django": django, "rails": rails}
    sys.exit(score([(name, partial(project_case, PROJECTS[name])) for name in sys.argv[1:] or PROJECTS]))
