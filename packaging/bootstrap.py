"""Set Spanperch up from a fresh clone, then run its demo or its checks.

    python packaging/bootstrap.py demo [options of `spanperch demo`]
    python packaging/bootstrap.py test [options of pytest]
    python packaging/bootstrap.py setup

It needs only Python 3.11 or later, and does nothing that is already done.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
QT_PACKAGES = (
    "fonts-dejavu-core",
    "libdbus-1-3",
    "libegl1",
    "libfontconfig1",
    "libgl1",
    "libglib2.0-0",
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-image0",
    "libxcb-keysyms1",
    "libxcb-randr0",
    "libxcb-render-util0",
    "libxcb-shape0",
    "libxcb-xfixes0",
    "libxcb-xkb1",
    "libxkbcommon-x11-0",
    "libxkbcommon0",
)
OPENSEES_PACKAGES = ("libblas3", "liblapack3")


def main() -> None:
    if tuple(sys.version_info) < (3, 11):
        sys.exit(f"Spanperch needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("task", choices=("demo", "test", "setup"))
    parser.add_argument("options", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    testing = arguments.task == "test"
    install_system_packages(QT_PACKAGES + (OPENSEES_PACKAGES if testing else ()))
    install_python_packages(".[test]" if testing else ".")
    if arguments.task == "demo":
        run([PROGRAMS / "spanperch", "demo", *arguments.options], Path.cwd())
    elif testing:
        run([PROGRAMS / "ruff", "check", "."])
        run([PROGRAMS / "ruff", "format", "--check", "."])
        run([PROGRAMS / "mypy"])
        run([PROGRAMS / "lint-imports"])
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # the test workers share the cores
        run([PROGRAMS / "pytest", "-q", "-n", "2", *arguments.options])


def install_system_packages(packages: Sequence[str]) -> None:
    """On Debian and its relatives. Elsewhere, Qt's wheels or the desktop bring what is needed."""
    if not (shutil.which("dpkg-query") and shutil.which("apt-get")):
        return
    listing = subprocess.run(
        ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"],
        capture_output=True,
        text=True,
        check=True,
    ).stdout.splitlines()
    present = {
        name.rstrip(",")
        for line in listing
        if line.startswith("installed")
        for name in line.split()
    }
    missing = [package for package in packages if package not in present]
    if not missing:
        return
    install = ["apt-get", "install", "-y", "--no-install-recommends", *missing]
    if os.geteuid() != 0:
        sys.exit(
            "Some system libraries are missing. Run this, and then try again:\n\n"
            f"    sudo apt-get update && sudo {' '.join(install)}\n"
        )
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    run(["apt-get", "update"], quietly=True)
    run(install, quietly=True)


def install_python_packages(target: str) -> None:
    wanted = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + target.encode()
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(wanted + bytes(ROOT)).hexdigest()[:12]}"
    if stamp.exists():
        return
    if not shutil.which("pip", path=str(PROGRAMS)):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip: list[str | Path] = [PROGRAMS / "python", "-m", "pip", "install", "--quiet"]
    print("Installing into .venv; this takes a few minutes, once.", file=sys.stderr, flush=True)
    run([*pip, "--constraint", CONSTRAINTS, "--editable", target], quietly=True)
    stamp.touch()


def run(command: Sequence[str | Path], folder: Path = ROOT, quietly: bool = False) -> None:
    """`quietly` keeps set-up's chatter off standard output, which is for results."""
    status = subprocess.call(command, cwd=folder, stdout=sys.stderr if quietly else None)
    if status:
        sys.exit(status)


if __name__ == "__main__":
    main()
