// Chromium on the page at $ADDRESS. Any console error, dialog or request to another server fails the test.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import axe from "axe-core";
import { chromium } from "playwright-core";

const origin = () => new URL(process.env.ADDRESS).origin;

export const sh = (script) => execFileSync("sh", ["-ec", script], { encoding: "utf8" }).trim();
export const ticket = (id) => JSON.parse(sh(`ticket-show ${id}`));

/** Starts it in a process group that ends with the Bats test. */
export function background(script) {
  const child = spawn("sh", ["-c", script], { detached: true, stdio: "ignore" });
  appendFileSync(`${process.env.TMP}/background`, `${child.pid}\n`);
  child.unref();
}

export function launch() {
  return chromium.launch({
    executablePath: sh('PATH=$BROWSER_PATH; command -v chromium || { echo "chromium is not on PATH" >&2; exit 1; }'),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/** `play` is given the page, and the complaints so far, from which it may take those that it expects. */
export async function browse(play) {
  const browser = await launch();
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, locale: "en-GB" });
  const complaints = [];
  page.setDefaultTimeout(60_000);
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("dialog", (dialog) => complaints.push(`a dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => request.url().startsWith(`${origin()}/`) || complaints.push(request.url()));
  try {
    await page.goto(process.env.ADDRESS);
    await play(page, complaints);
    assert.deepEqual(complaints, []);
  } catch (error) {
    console.error(complaints, (await page.locator("body").innerText()).slice(0, 3000));
    throw error;
  } finally {
    await browser.close();
  }
}

export const see = (within, text) => within.getByText(text).filter({ visible: true }).first().waitFor();
export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();
export const open = (page, path) => page.goto(`${origin()}/#/${path}`);

/** Sends the open dialog's form, and waits for it to close. */
export async function confirm(page) {
  await page.locator("dialog [type=submit]").click();
  await page.locator("dialog").waitFor({ state: "detached" });
}

export async function assertAccessible(page, what) {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${what}: ${id}: ${node.html} ${node.failureSummary}`)),
    [],
  );
}
