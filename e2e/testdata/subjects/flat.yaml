command: [python3, flat.py, "${runner}"]
files: [flat.py, relay.py]
space: pixels
scroll: {per_notch: 3, inverted: true}
keys: {names: {escape: esc_key}}
result: {code: refusal.code}
prelude:
  - {tool: consent, elicit: {message: ^Allow control}, save: {session: session}}
verbs:
  click: {tool: click, args: {session: "${session}", x: "${x}", y: "${y}", button: "${button}", count: "${count}"}}
  drag: {tool: drag, args: {session: "${session}", from_x: "${from_x}", from_y: "${from_y}", to_x: "${to_x}", to_y: "${to_y}"}}
  scroll: {tool: scroll, args: {session: "${session}", x: "${x}", y: "${y}", lines: "${dy}"}}
  type: {tool: type_text, args: {session: "${session}", text: "${text}"}}
  key: {tool: press_key, args: {session: "${session}", key: "${key}", modifiers: "${modifiers}"}}
