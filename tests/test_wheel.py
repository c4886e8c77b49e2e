from pathlib import Path

from hatchling.builders.wheel import WheelBuilder


def test_the_wheel_holds_every_module_and_data_file(request):
    """An editable install hides what is left out. packaging/release.py tries real installs."""
    root = request.config.rootpath
    packed = {Path(file.path) for file in WheelBuilder(str(root)).recurse_included_files()}
    present = {
        path
        for package in root.glob("*/spanperch*/py.typed")
        for path in package.parent.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert {".py", ".safetensors", ".qss", ".svg"} <= {path.suffix for path in present}
    assert present <= packed
