name: untidy
extends: reference
command: [python, untidy.py, "${runner}", mcp]
files: [untidy.py]
