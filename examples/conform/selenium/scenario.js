import { By, Builder } from 'selenium-webdriver'

const env = process.env

/** Plays the scenario on a new session and quits it. */
export async function play() {
  const driver = await new Builder().forBrowser('chrome').usingServer(env.CONFORMANCE_WEBDRIVER).build()
  await driver.get(env.CONFORMANCE_LOGIN_URL)
  await driver.findElement(By.css('#username')).sendKeys('tom')
  await driver.findElement(By.css('#password')).sendKeys('secret')
  await driver.findElement(By.css('button[type="submit"]')).click()
  await driver.findElement(By.css('#logout')).click()
  await driver.get(env.CONFORMANCE_BROKEN_URL).catch(() => {})
  await driver.quit()
}
