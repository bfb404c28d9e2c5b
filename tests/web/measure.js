// The browser's side of tests/bench/web.py. It answers each line of JSON on stdin with a line that holds a number.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { launch } from "./browser.js";

const browser = await launch();
let page;

/** Notes when `text` is first drawn, by the page's own clock. */
function watch(text) {
  window.shown = new Promise((resolve, reject) => {
    const patience = setTimeout(() => reject(new Error(`never shown: ${text}`)), 60_000);
    const observer = new MutationObserver(() => {
      if (!document.body?.textContent.includes(text)) return;
      observer.disconnect();
      clearTimeout(patience);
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
    return (await page.evaluate("window.shown")).since / 1000;
  },

  /** The CPU time of the open page's longest task, from going to another view until that is drawn and at rest. */
  async pause(fragment, text) {
    await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
    await page.evaluate(watch, text);
    await page.evaluate((to) => location.assign(to), fragment);
    await page.evaluate("window.shown");
    for (let rests = 0; rests < 20; rests++) await page.evaluate("new Promise(requestAnimationFrame)");
    const { traceEvents } = JSON.parse(await browser.stopTracing());
    const threads = traceEvents.filter(({ args }) => args?.name === "CrRendererMain").map(({ tid }) => tid);
    const tasks = traceEvents.filter(({ name, tid, tdur }) => name === "RunTask" && threads.includes(tid) && tdur);
    return Math.max(...tasks.map(({ tdur }) => tdur)) / 1e6;
  },

  /** From starting the command until the open page shows the text. */
  async event(command, text) {
    await page.evaluate(watch, text);
    const began = Date.now();
    spawn(command[0], command.slice(1), { stdio: "ignore" });
    return ((await page.evaluate("window.shown")).at - began) / 1000;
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
