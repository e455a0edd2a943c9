# What the reference server promises beyond the built-in suite.
repeats: 1
tasks:
  - id: browser_many_keys
    fixture: browser
    goal: Text with more missing characters than there are keys to borrow arrives exactly.
    desktop: {layout: de, caps_lock: true}
    steps:
      - click: {widget: notes}
      - type: &many "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖØÙÚÛÜÝÞßàáâãäåæçèéêëìíîïðñòóôõöøùúûüýþÿ αβγδεζηθ АБВГДЕЖЗ Yz @€{|}~"
      - expect: {path: notes, equals: *many}

  - id: native_many_keys
    fixture: native
    desktop: {layout: de, caps_lock: true}
    steps:
      - click: {widget: notes}
      - type: *many
      - expect: {path: notes, equals: *many}

  - id: emoji_between_keys
    fixture: browser
    goal: Text that alternates between keys and the input method keeps its order.
    steps:
      - click: {widget: notes}
      - type: {text: &mixed "🐳a🐳🐳é\n🙂 ", times: 8}
      - expect: {path: notes, equals: *mixed, times: 8}

  - id: element_by_pointer
    fixture: browser
    goal: An element's position is turned into the right screen point.
    steps:
      - click: {element: Press me, strategy: event}
      - expect: {path: pressed, equals: 1}

  - id: named_keys
    fixture: native
    steps:
      - key: f5
      - key: ctrl+alt+pagedown
      - key: ctrl+é
      - expect: {path: chords, equals: [f5, ctrl+alt+pagedown, ctrl+é]}

  - id: after_a_kill
    fixture: native
    goal: Keys that a killed server had borrowed do not hinder the next.
    steps:
      - click: {widget: notes}
      - kill: {type: {text: *many, times: 100}}
      - restart: {}
      - click: {widget: entry}
      - type: *many
      - expect: {path: entry, equals: *many}

  - id: stop_mid_type
    fixture: native
    steps:
      - click: {widget: notes}
      - stop: {type: {text: *many, times: 100}}
