"""The set-up script, in a clone of its own and with no package index."""

import os
import runpy
import shutil
import subprocess
import sys

import pytest

VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"


@pytest.fixture
def clone(request, tmp_path):
    """Its environment.py only says which Python ran it."""
    (tmp_path / "packaging").mkdir()
    shutil.copy(request.config.rootpath / "packaging" / "bootstrap.py", tmp_path / "packaging")
    (tmp_path / "packaging" / "environment.py").write_text(
        "import sys; print(sys.executable, *sys.argv[1:]); sys.exit(7)"
    )
    return tmp_path


@pytest.fixture
def environment(request, tmp_path):
    script = request.config.rootpath / "packaging" / "environment.py"
    return runpy.run_path(str(script))["Environment"](tmp_path / ".venv")


def bootstrap(clone, version):
    (clone / ".python-version").write_text(version + "\n")
    return subprocess.run(
        [sys.executable, clone / "packaging" / "bootstrap.py", "demo", "--seed", "3"],
        env={**os.environ, "PATH": str(clone)},
        capture_output=True,
        text=True,
    )


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def test_the_project_names_one_python_everywhere(request):
    root = request.config.rootpath
    version = (root / ".python-version").read_text().strip()
    assert version.count(".") == 1
    assert f'requires-python = ">={version}"' in (root / "pyproject.toml").read_text()


def test_the_right_python_carries_on_itself_and_its_status_is_kept(clone):
    done = bootstrap(clone, VERSION)
    assert (done.returncode, done.stdout) == (7, f"{sys.executable} demo --seed 3\n")


def test_another_python_hands_over_to_the_one_that_is_named(clone):
    program(clone / "python3.99", 'test "$1" = -c || echo "3.99 ran $2"')
    assert bootstrap(clone, "3.99").stdout == "3.99 ran demo\n"


def test_with_only_an_empty_shim_it_says_how_to_get_that_python(clone):
    program(clone / "python3.99", "echo 'pyenv: python3.99: command not found' >&2; exit 127")
    done = bootstrap(clone, "3.99")
    assert done.returncode == 1 and "uv python install 3.99" in done.stderr
    assert "Traceback" not in done.stderr and "not found" not in done.stderr


def test_an_environment_of_another_version_is_replaced_and_a_right_one_kept(environment):
    program(environment.python, "exit 1")
    (environment.folder / "installed-earlier").touch()
    environment.make()
    assert not (environment.folder / "installed-earlier").exists()
    assert VERSION in subprocess.check_output([environment.python, "-V"], text=True)
    (environment.folder / "installed-now").touch()
    environment.make()
    assert (environment.folder / "installed-now").exists()
