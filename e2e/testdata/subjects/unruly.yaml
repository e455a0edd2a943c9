command: [python3, unruly.py, "${runner}"]
files: [unruly.py, relay.py]
env: {API_TOKEN: "${env:UNRULY_TOKEN}"}
timeouts: {call: 10s}
verbs:
  screenshot: {tool: screenshot}
  type: {tool: write, args: {text: "${text}"}}
