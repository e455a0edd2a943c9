# codewhale-cu (codewhale-hq/codewhale-cu-plugin). Written from its source; it has not been run
# against the real server. Extend it from a file in a checkout of the server:
#
#   extends: codewhale
#   files: [.]
name: codewhale
extends: reference
command: [node, mcp/server.mjs]
image:
  packages: [nodejs, xdotool, wmctrl, scrot, imagemagick, x11-utils, x11-xserver-utils, python3-pyatspi]
platforms:
  linux:
    env: {CODEWHALE_CU_APP: "off"}
    verbs:
      # Drags are refused with input_owner_required unless its helper app runs.
      drag: []
      # On Linux it finds an application by its accessibility name only.
      observe:
        tool: get_app_state
        args: {app_ref: {name: "${app}"}, query: "${label}"}
        save: {state_id: state_id, element: "elements.#(label==${label}).index"}
calibrated: false
keys:
  names: {super: cmd}
prelude:
  - tool: consent
    args: {action: allow, pid: "${pid}"}
    elicit: {message: "(?i)allow|approve|consent"}
