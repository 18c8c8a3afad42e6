const { CHROMIUM = "@CHROMIUM@", BASE_URL } = process.env;
const PORT = "@PORT@";
const url = `http://127.0.0.1:${PORT}`;

module.exports = {
  testDir: "e2e",
  expect: { timeout: 1000 },
  use: {
    baseURL: BASE_URL || url,
    // The name of the staging server leads to the test's own stand-in.
    launchOptions: { executablePath: CHROMIUM, args: ["--host-resolver-rules=MAP staging.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] },
  },
  projects: [{ name: "chromium" }],
  webServer: { command: "node server.js", env: { PORT }, url, reuseExistingServer: true },
};
