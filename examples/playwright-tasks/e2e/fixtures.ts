import { test as base, type Page } from "@playwright/test";

class TaskList {
  constructor(readonly page: Page) {}

  async add(title: string, hours: number) {
    await this.page.getByLabel("Task").fill(title);
    await this.page.getByLabel("Hours").fill(String(hours));
    await this.page.getByRole("button", { name: "Add" }).click();
  }
}

export const test = base.extend<{ tasks: TaskList }>({
  tasks: async ({ page, request }, use) => {
    await request.delete("/api/tasks");
    await page.goto("/");
    await use(new TaskList(page));
  },
});
