// The adapter used as a plain script would use it, with no test runner.
// It has to be imported before selenium-webdriver.
import { DevTools } from '@wdio/selenium-devtools'
import { play } from './scenario.js'

DevTools.configure({ openUi: false })
await play()
