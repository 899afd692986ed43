import { expect, test as setup } from "@playwright/test";

setup("log in", async ({ page }) => {
  await page.goto("/");
  await page.getByLabel("Name").fill("Ada");
  await page.getByRole("button", { name: "Log in" }).click();
  await expect(page.getByText("Hello, Ada")).toBeVisible();
  await page.context().storageState({ path: "playwright/.auth/user.json" });
});
