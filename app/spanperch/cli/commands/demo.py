"""Watch simulated drones inspect a girder, a deck or a frame, and find its damage.

The real agents stream a simulated inspection over MAVLink on loopback. The station records it,
and the recording is analysed. With no display, a picture of the result is saved beside it.
"""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import TYPE_CHECKING

from spanperch.cli import options
from spanperch.cli.link_options import add_link_faults
from spanperch.kinds.options import add_kind_options, options_from
from spanperch_core.files import fresh_path, path_beside, require_writable
from spanperch_core.finding import Finding
from spanperch_core.load_test import LoadTest

if TYPE_CHECKING:
    from spanperch.station.demo import Demo, DemoResult

_HEADLESS_SPEED = 6.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_cracks(parser)
    options.add_seed(parser)
    add_link_faults(parser)
    parser.add_argument("--headless", action="store_true", help="open no window")
    options.add_output(parser, required=False)
    options.add_json(parser)
    add_kind_options(parser, "demo")


def run(arguments: argparse.Namespace) -> None:
    from spanperch.cli.finding_text import print_finding, print_load_test
    from spanperch.station.demo import Demo, DemoSettings
    from spanperch.views import launch

    headless = arguments.headless or arguments.json or not launch.has_display()
    settings = DemoSettings(
        seed=arguments.seed,
        loss=arguments.loss,
        duplicates=arguments.duplicates,
        reordering=arguments.reordering,
        speed=_HEADLESS_SPEED if headless else 1.0,
    )
    path = arguments.output or fresh_path(Path(), "demo", ".h5")
    demo = Demo(options_from(arguments).demo(), settings, path, arguments.force)
    if not headless:
        launch.show_demo(demo)
        return
    picture = path.with_suffix(".png")
    if picture == path or (picture.exists() and not arguments.force):
        picture = path_beside(path, "result", ".png")
    require_writable(picture, arguments.force)
    result = _run_aloud(demo)
    if result and isinstance(result.finding, LoadTest):
        print_load_test(result.finding, result.recording.bridge, arguments.json)
        print(f"Saved {path}", file=sys.stderr)
    elif result and isinstance(result.finding, Finding):
        print_finding(result.finding, arguments.json)
        launch.save_result_picture(result.recording, result.finding, picture, arguments.force)
        print(f"Saved {path} and {picture}", file=sys.stderr)


def _run_aloud(demo: Demo) -> DemoResult | None:
    said = ""
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(demo.run)
        try:
            while not wait([running], 0.05).done:
                progress = demo.progress()
                if progress.stage != "moving" and progress.message != said:
                    said = progress.message
                    print(said, file=sys.stderr, flush=True)
        finally:
            demo.cancel()
        return running.result()
