// Runs the tests and the example page in headless Chromium.
// Usage: node tests/web/drive.mjs ORIGIN SCREENSHOT, where ORIGIN serves target/web.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [origin, screenshot] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath: "/usr/bin/chromium",
  args: ["--enable-unsafe-webgpu"],
});
try {
  const page = await browser.newPage({ viewport: { width: 900, height: 800 } });
  page.setDefaultTimeout(120_000);
  page.on("console", (message) => console.log(`  ${message.text()}`));

  await page.goto(`${origin}/mandelbrot/`);
  const drawn = async (act) => {
    await act();
    await page.waitForSelector("body:not(.busy)");
    console.log(await page.innerText("#report"));
    assert.match(await page.innerText("#verdict"), /^All [\d,]+ pixels have the same bits/);
  };
  await drawn(() => {});
  await drawn(() => page.click("canvas", { position: { x: 305, y: 215 } }));
  await drawn(() => page.selectOption("select", "f64"));
  await page.screenshot({ path: screenshot });

  await page.goto(`${origin}/web_tests/`);
  const tests = [
    ["blocking_forms"],
    ["methods", "float32"],
    ["methods", "float64"],
    ...["float32", "int64", "float64", "uint8"].map((dtype) => ["catalog", dtype]),
    ["dropped_work"],
  ];
  for (const test of tests) {
    const count = await page.evaluate(async ([name, ...rest]) => {
      const module = await import("./web_tests.js");
      await module.default();
      return module[name](...rest);
    }, test);
    assert.notEqual(count, 0);
    console.log("ok:", ...test, count === undefined ? "" : `(${count} calls)`);
  }
} finally {
  await browser.close();
}
