const { test, expect } = require("@playwright/test");

test("has a heading", async ({ page }) => {
  await page.goto("/home");
  await expect(page.getByRole("heading")).toHaveText("Shop");
});
