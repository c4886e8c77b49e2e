"""The ground station, with no Qt: hears drones, records passes, and runs visits and the demo.

A view polls; nothing here calls back, and acquisition never waits for a view. Each method that a
view polls returns at once and is safe from any thread.

- `feed.Feed` is how live, simulated and replayed samples reach a view: call `read()` once a frame.
- `status.DroneStatus` is what a drone's card shows.
- `demo.Demo` is a whole simulated inspection. Call `run()` in a thread; poll `progress()`,
  `drones()` and `feed`; `cancel()` stops it.
- `station.Station` listens on links, and gives `drones()`, `notices()`, `feed()` and `hold_all()`.
- `visit.Visit` runs a plan on a station. Poll `state()`, which says what to do next:

    with Station(["udpin:127.0.0.1:14550"], station_key()) as station:
        with Visit(station, VisitPlan(plan.layouts, girder, vehicle), path) as visit:
            state = visit.state()  # see `visit_state.VisitState` and `drone_assignment.Step`
            if state.steps and state.steps[0].action == "perch":
                visit.perch(state.steps[0].drone, confirmed=True)  # once the operator says so

  `Visit.resume` continues an interrupted visit, and `frame_plan.plan_frame` plans a
  frame's. `spanperch_firmware_bridge.links.serial_ports()` lists ports to choose a link from.
"""
