# The suite of the receipt in schema-1/, which every later orch must open. Never regenerate that receipt.
repeats: 1
tasks:
  - id: mine.greeting
    fixture: native
    goal: Typed text reaches the entry.
    steps:
      - screenshot: {}
      - click: {widget: entry}
      - type: Hallo
      - expect: {path: entry, equals: Hallo}
  - id: mine.farewell
    fixture: native
    goal: It expects what it never types, and so fails.
    steps:
      - click: {widget: entry}
      - type: Hallo
      - expect: {path: entry, equals: Tschüss}
  - id: mine.later
    fixture: native
    skip: not written yet
    steps:
      - screenshot: {}
