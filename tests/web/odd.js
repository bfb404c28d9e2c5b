// A change that is more than edited lines.
import assert from "node:assert/strict";
import { browse, open, see } from "./browser.js";

await browse(async (page) => {
  await open(page, "ticket/1/changes");
  await see(page, "a comment");
  const files = await page
    .locator(".file")
    .evaluateAll((all) =>
      all.map((file) => [...file.querySelectorAll(".path, summary .label, .code")].map((part) => part.textContent)),
    );
  assert.deepEqual(files, [
    ["bin ary", "new", "binary"],
    ["empty", "new"],
    ["gone.sql", "deleted", "-- a comment", "select 1;"],
    ["new name.txt", "was old name.txt"],
    ["script", "executable"],
    ["turned", "deleted", "plain"],
    ["turned", "new", "symbolic link", "scriptno newline"],
    ['é" c.txt', "new", "one␍", "two␍hidden", "++ b/x", "@@ -1 +1 @@", "endno newline"],
  ]);
});
