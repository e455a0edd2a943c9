repeats: 1
tasks:
  - id: wine.element
    fixture: native
    goal: UI Automation finds the window, which has a place and no press.
    steps:
      - click: {element: orch native fixture, strategy: a11y}
        expect_error: unsupported_on_backend
      - click: {element: orch native fixture, strategy: event}
  - id: wine.side_wheel
    fixture: native
    goal: The wheel turns sideways.
    steps:
      - scroll: {widget: pad, direction: right, amount: 3}
      - scroll: {widget: pad, direction: left, amount: 1}
      - expect: {path: scroll, equals: {x: 2, y: 0}}
  - id: wine.keys
    fixture: native
    goal: Surrogate pairs, Enter, Tab and extended keys arrive.
    steps:
      - click: {widget: notes}
      - type: "日本 🐳\n\tac"
      - key: left
      - type: b
      - expect: {path: notes, equals: "日本 🐳\n\tabc"}
  - id: wine.buttons
    fixture: native
    goal: A right click and a double click arrive.
    steps:
      - click: {widget: pad, button: right}
      - click: {widget: pad, count: 2}
      - expect: {path: clicks, equals: {left: 2, middle: 0, right: 1, double: 1}}
