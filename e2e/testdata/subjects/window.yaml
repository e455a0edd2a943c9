command: [python3, window.py, "${runner}"]
files: [window.py, relay.py]
space: {unit: pixels, origin: window}
verbs:
  click: {tool: click, args: {point: {x: "${x}", y: "${y}"}}}
  key: {tool: hotkey, args: {keys: "${keys}"}}
  type: {tool: write, args: {text: "${text}"}}
