// The browser's side of tests/bench/web.py. It answers each line of JSON on stdin with a line that holds a number.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { launch } from "./browser.js";

const browser = await launch();
let page;

/** Notes, by the page's own clock, when `text` is first in the page, and the longest that the page was ever busy. */
function watch(text) {
  window.longest = 0;
  let last = performance.now();
  window.ticking = setInterval(() => {
    window.longest = Math.max(window.longest, performance.now() - last);
    last = performance.now();
  }, 4);
  window.shown = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.body?.textContent.includes(text)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve({ since: performance.now(), at: Date.now() })));
    });
    observer.observe(document, { childList: true, characterData: true, subtree: true });
  });
}

const measures = {
  /** From asking for the address, in a new profile, until the text is drawn. */
  async open(address, text) {
    await page?.close();
    page = await browser.newPage();
    await page.addInitScript(watch, text);
    await page.goto(address);
    return (await page.evaluate("window.shown.finally(() => clearInterval(window.ticking))")).since / 1000;
  },

  /** The longest pause of the open page while it goes from the inbox to another view. */
  async pause(fragment, text) {
    await page.evaluate(watch, text);
    await page.evaluate((to) => location.assign(to), fragment);
    await page.evaluate("window.shown");
    await page.waitForTimeout(300);
    return (await page.evaluate("clearInterval(window.ticking), window.longest")) / 1000;
  },

  /** From starting the command until the open page shows the text. */
  async event(command, text) {
    await page.evaluate(watch, text);
    const began = Date.now();
    spawn(command[0], command.slice(1), { stdio: "ignore" });
    return ((await page.evaluate("window.shown.finally(() => clearInterval(window.ticking))")).at - began) / 1000;
  },

  /** The CPU time so far of the processes that run pages. */
  async cpu() {
    const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
    return processInfo.filter(({ type }) => type === "renderer").reduce((sum, { cpuTime }) => sum + cpuTime, 0);
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...given] = JSON.parse(line);
  console.log(await measures[name](...given));
}
await browser.close();
