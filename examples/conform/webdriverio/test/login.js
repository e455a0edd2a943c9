describe('login', () => {
  it('logs in and out, and meets a broken page', async () => {
    await browser.url(process.env.CONFORMANCE_LOGIN_URL)
    await $('#username').setValue('tom')
    await $('#password').setValue('secret')
    await $('button[type="submit"]').click()
    await $('#logout').click()
    await browser.url(process.env.CONFORMANCE_BROKEN_URL).catch(() => {})
  })
})
