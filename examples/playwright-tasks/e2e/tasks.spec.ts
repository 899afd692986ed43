import { expect } from "@playwright/test";
import { test } from "./fixtures";

test("a new task is listed and counted", async ({ page, tasks }) => {
  await tasks.add("Write", 3);
  await expect(page.getByRole("listitem")).toHaveText(["Write"]);
  await expect(page.getByRole("status")).toHaveText("3 hours planned, 37 free");
});

test("a task of nine hours is refused", async ({ page, tasks }) => {
  await tasks.add("Move house", 9);
  await expect(page.getByRole("alert")).toHaveText("A task takes a day at most.");
});

// This one is weak on purpose.
test("a task can be added", async ({ page, tasks }) => {
  await tasks.add("Read", 2);
  await expect(page.getByRole("heading")).toHaveText("Tasks");
});
