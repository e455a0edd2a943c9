command: [python3, stray.py]
files: [stray.py, relay.py]
space: pixels
verbs:
  click: {tool: click, args: {x: "${x}", y: "${y}"}}
  wait: {tool: wait}
  key: {tool: key, args: {text: "${chord}"}}
  type: {tool: type, args: {text: "${text}"}}
