"""Build .venv with the Python that runs this file, and run the demo or the checks in it.

Start it through bootstrap.py. It does nothing that is already done.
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
# From ROOT, since uv splits these paths at any space.
CONSTRAINTS = Path("packaging", "constraints.txt")
EXCLUDES = Path("packaging", "excludes.txt")
VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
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
_INSTALL = ("--compile-bytecode", "--constraint", CONSTRAINTS)


class Environment:
    """uv installs by linking to its cache, so a second environment is quick and takes no room."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.programs = folder / ("Scripts" if os.name == "nt" else "bin")
        self.python = self.programs / "python"

    def make(self) -> None:
        """Keep one that runs this version of Python, and replace any other."""
        probe = f"import sys; sys.exit(sys.version_info[:2] != {sys.version_info[:2]})"
        if shutil.which(self.python) and succeeds([self.python, "-c", probe]):
            return
        if self.folder.exists():
            say(f"Replacing {self.folder}, which does not run Python {VERSION}.")
        venv.create(self.folder, clear=True, symlinks=os.name != "nt")

    def prepare(self) -> None:
        """Give it uv and, on Linux, torch's CPU build: PyPI's brings gigabytes of CUDA."""
        pip: list[str | Path] = [self.python, "-m", "pip"]
        if not (succeeds([*pip, "--version"]) or succeeds([self.python, "-m", "ensurepip"])):
            sys.exit(f"This Python has no pip. On Debian, install python{VERSION}-venv.")
        run([*pip, "install", "--quiet", "--constraint", CONSTRAINTS, "uv"], quietly=True)
        torch = self._uv("install", *_INSTALL, "--no-deps", "torch", "--index-url", CPU_TORCH_INDEX)
        if sys.platform == "linux" and not succeeds(torch):
            say("torch's CPU build could not be fetched; taking PyPI's, which is larger.")

    def install(self, *words: str) -> None:
        self.pip("install", *_INSTALL, "--excludes", EXCLUDES, *words)

    def pip(self, *words: str | Path) -> None:
        run(self._uv(*words), quietly=True)

    def _uv(self, *words: str | Path) -> list[str | Path]:
        return [self.python, "-m", "uv", "--quiet", "pip", *words, "--python", self.python]


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="bootstrap.py", description="Set up .venv, then run the demo or the checks."
    )
    parser.add_argument("task", choices=("demo", "test", "setup"))
    parser.add_argument("options", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    testing = arguments.task == "test"
    install_system_packages(QT_PACKAGES + (OPENSEES_PACKAGES if testing else ()))
    environment = Environment(ROOT / ".venv")
    install_python_packages(environment, ".[test]" if testing else ".")
    programs = environment.programs
    if arguments.task == "demo":
        run([programs / "spanperch", "demo", *arguments.options], Path.cwd())
    elif testing:
        run([programs / "ruff", "check", "."])
        run([programs / "ruff", "format", "--check", "."])
        run([programs / "mypy"])
        run([programs / "lint-imports"])
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # the test workers share the cores
        run([programs / "pytest", "-q", "-n", "2", *arguments.options])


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


def install_python_packages(environment: Environment, target: str) -> None:
    environment.make()
    lists = ((ROOT / name).read_bytes() for name in ("pyproject.toml", CONSTRAINTS, EXCLUDES))
    digest = hashlib.sha256(b"".join((*lists, target.encode(), bytes(ROOT)))).hexdigest()
    stamp = environment.folder / f"installed-{digest[:12]}"
    if stamp.exists():
        return
    say("Installing into .venv; this takes a few minutes, once.")
    environment.prepare()
    environment.install("--editable", target)
    stamp.touch()


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def succeeds(command: Sequence[str | Path]) -> bool:
    return subprocess.run(command, cwd=ROOT, capture_output=True).returncode == 0


def run(command: Sequence[str | Path], folder: Path = ROOT, quietly: bool = False) -> None:
    """`quietly` keeps set-up's chatter off standard output, which is for results."""
    status = subprocess.call(command, cwd=folder, stdout=sys.stderr if quietly else None)
    if status:
        sys.exit(status)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
