# Where the built-in suite differs on Windows. These steps have not run on a real one.
tasks:
  # The common Open dialog takes a path in its "File name" box.
  - id: browser.upload
    steps:
      - screenshot: {optional: true}
      - click: {widget: upload}
      - expect: {path: chooser, equals: true}
      - type: {value: upload_path}
      - key: enter
      - expect: {path: uploaded, equals: {name: upload.txt, text: "orch upload\n"}}
      - expect: {path: chooser, equals: false}

  - id: control.permission_denied
    skip: Windows has no variable that cuts a program off from its desktop

  - id: keyboard.german_layout
    skip: the Windows driver does not switch keyboard layouts
