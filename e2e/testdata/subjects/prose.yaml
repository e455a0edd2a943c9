command: [python3, prose.py, "${runner}"]
sidecar: {command: [python3, prose.py, sidecar], ready: ^listening$}
files: [prose.py, relay.py]
keys: {separator: ","}
result: {error: "^Error:"}
verbs:
  screenshot: {tool: Snapshot, save: {image_path: 're:to (\S+)'}}
  click:
    - {when: {button: left, count: 1}, tool: Click, args: {loc: "${x},${y}"}}
    - {when: {button: left, count: 2}, tool: Click, args: {loc: "${x},${y}", double: true}}
  drag:
    - {tool: Move, args: {loc: "${from_x},${from_y}"}}
    - {tool: Move, args: {loc: "${to_x},${to_y}", drag: true}}
  scroll: {tool: Scroll, args: {loc: "${x},${y}", by: "${direction}:${amount}"}}
  type: {tool: Type, args: {loc: "${x},${y}", text: "${text}"}}
  key: {tool: Shortcut, args: {keys: "${chord}"}}
