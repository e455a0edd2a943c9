// The adapter has to be imported before selenium-webdriver.
import { DevTools } from '@wdio/selenium-devtools'
import { play } from './scenario.js'

DevTools.configure({ openUi: false })
// Version 1.5.1 sends rows only inside a test.
DevTools.startTest('login')
await play()
DevTools.endTest('passed')
// It also keeps the process alive, and offers no way to wait for its last frames.
setTimeout(() => process.exit(0), 500)
