# See docs/conform.md for what each adapter needs installed.
timeout: 60s

adapters:
  - name: python
    command: [python3, python/adapter.py]

  - name: selenium
    command: [node, selenium/finishing.js]

  # The same package without startTest and an explicit exit. It sends no rows and never ends.
  - name: selenium-plain
    command: [node, selenium/plain.js]
    timeout: 20s

  - name: wdio-service
    dir: webdriverio
    command: [node, ../node_modules/@wdio/cli/bin/wdio.js, run, wdio.conf.js]

known_gaps:
  - &late
    adapter: selenium
    surface: webdriver-classic
    step: 1
    rule: every-document-anchored
    reason: Without BiDi the collector is injected late, and misses a page that is soon left.
    intermittent: true
  - {<<: *late, step: 4}
  - {<<: *late, step: 1, rule: row-replays-its-page}
  - {<<: *late, step: 2, rule: row-replays-its-page}
  - {<<: *late, step: 3, rule: row-replays-its-page}
  - {<<: *late, step: 4, rule: row-replays-its-page}
  - &twice
    <<: *late
    rule: one-anchor-per-document
    reason: Without BiDi, two drains that overlap on a busy machine each inject the collector.
  - {<<: *twice, step: 4}
  - {<<: *twice, step: 5}
