"""The ground station, with no Qt: hears drones, records passes, and runs visits and the demo.

A view polls; nothing here calls back, and acquisition never waits for a view. Each method that a
view polls returns at once and is safe from any thread.

- `feed.Feed` is how live, simulated and replayed samples reach a view: call `read()` once a frame.
- `status.DroneStatus` is what a drone's card shows.
- `demo.Demo` is a whole simulated inspection. Call `run()` in a thread; poll `progress()`,
  `drones()` and `feed`; `cancel()` stops it.
- `station.Station` listens on links, and gives `drones()`, `notices()`, `feed()` and `hold_all()`.
- `visit.Visit` runs a plan on a station. Poll `state()`, which says what to do next.
"""
