const { hostname, port } = new URL(process.env.CONFORMANCE_WEBDRIVER)

export const config = {
  hostname,
  port: Number(port),
  path: '/',
  connectionRetryCount: 0,
  capabilities: [{ browserName: 'chrome' }],
  // The service sends rows only for specs below test/, spec/ or features/.
  specs: ['./test/login.js'],
  services: ['devtools'],
  framework: 'mocha',
  logLevel: 'error'
}
