repeats: 1
tasks:
  - {id: hang, fixture: native, steps: [type: hang]}
  - {id: exit, fixture: native, steps: [type: exit]}
  - {id: fork, fixture: native, steps: [type: fork]}
  - {id: flood, fixture: native, steps: [type: flood]}
  - {id: corrupt, fixture: native, steps: [type: corrupt, screenshot: {}]}
  - {id: huge, fixture: native, steps: [type: huge, screenshot: {}]}
  - {id: large, fixture: native, steps: [type: large, screenshot: {}]}
  - {id: long, fixture: native, steps: [type: long, screenshot: {}]}
  - {id: after, fixture: native, steps: [type: after]}
