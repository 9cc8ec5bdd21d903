import assert from "node:assert/strict";
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { DESKTOP, PHONE, launch, mutexlab, open, scratchFolder, scrollsSideways } from "./launch.mjs";

const LABEL = `<img src=x onerror="window.hacked=1"></svg>&amp;`;
const TITLE = "</title><script>window.hacked=1</script>";

const EXPERIMENT = `
title = ${JSON.stringify(TITLE)}
algorithms = ["ricart-agrawala", "central", { name = "token-ring", label = ${JSON.stringify(LABEL)} }]
baseline = "central"
engine = "sim"
load = "saturated"
entries = 200
runs = 3

[[sweep]]
name = "size"
nodes = [4, 8, 16]
load = ["saturated", "light"]

[[sweep]]
name = "engines"
engine = ["threads", "sim"]
entries = 20
runs = 1

[[sweep]]
name = "clusters"
clusters = 2
far-latency = "10ms"

[[sweep]]
name = "faults"
fault = "crash:server@50ms"
`;

let browser, results, report;
before(async () => {
  const folder = scratchFolder();
  results = join(folder, "results");
  writeFileSync(join(folder, "study.toml"), EXPERIMENT);
  mutexlab(["compare", join(folder, "study.toml"), "--out", results]);
  // Alone in a folder, it can lean on no other file.
  report = join(scratchFolder(), "report.html");
  copyFileSync(join(results, "report.html"), report);
  browser = await launch();
});
after(() => browser.close());

const column = (table, place) => table.locator(`tbody td:nth-child(${place})`).allTextContents();

test("the report opens offline with its findings first, and has every part", async () => {
  const { page, problems } = await open(browser, report);
  const parts = await page.locator("section").evaluateAll((all) => all.map((part) => part.id));
  const expected = "findings faults charts map waits kinds regions engines baseline tables method";
  assert.deepEqual(parts, expected.split(" "));
  // A ring needs one message an entry at saturation, and a server three at any load.
  const saturated = await page.locator("article", { hasText: "size: Saturated" }).textContent();
  assert.ok(saturated.includes(`Fewest messages per entry: ${LABEL} (throughout)`), saturated);
  const light = await page.locator("article", { hasText: "size: Light load" }).textContent();
  assert.match(light, /Fewest messages per entry: central \(throughout\)/);
  assert.deepEqual(await column(page.locator("#faults table"), 2), ["did not occur", "stuck: 8 of 8", "did not occur"]);
  assert.deepEqual(problems, []);
});

test("users' text stays text, in the page and in each SVG file", async () => {
  const { page } = await open(browser, report);
  assert.equal(await page.title(), TITLE);
  assert.equal(await page.textContent("h1"), TITLE);
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.evaluate(() => window.hacked), undefined);
  const charts = join(results, "charts");
  const svgs = readdirSync(charts).filter((name) => name.endsWith(".svg"));
  assert.equal(svgs.length, await page.locator("figure svg").count());
  const strays = await page.evaluate(
    (files) =>
      files.map((text) => {
        const parsed = new DOMParser().parseFromString(text, "image/svg+xml");
        return parsed.querySelectorAll(":not(svg, g, rect, path, text)").length;
      }),
    svgs.map((name) => readFileSync(join(charts, name), "utf8")),
  );
  assert.deepEqual(new Set(strays), new Set([0]));
});

test("tables sort by number, both ways, from the mouse and the keyboard", async () => {
  const { page } = await open(browser, report);
  const table = page.locator("#tables details", { hasText: /^8 nodes, saturated/ });
  await table.evaluate((details) => (details.open = true));
  await table.getByRole("button", { name: "messages per entry" }).click();
  // 1, 3 and 14, which as text would sort otherwise.
  assert.deepEqual(await column(table, 1), [LABEL, "central", "ricart-agrawala"]);
  await page.keyboard.press("Enter");
  assert.deepEqual(await column(table, 1), ["ricart-agrawala", "central", LABEL]);
  assert.equal(await table.locator("th[aria-sort]").getAttribute("aria-sort"), "descending");
});

test("pointing at a name in a legend brings its line forward", async () => {
  const { page } = await open(browser, report);
  const chart = page.locator("#chart-size_messages-per-entry-by-nodes");
  await chart.getByText("central", { exact: true }).hover();
  const shown = chart.locator("[data-series]:not(.faded)");
  const series = await shown.evaluateAll((groups) => groups.map((group) => group.dataset.series));
  // An algorithm's number is its place in `mutexlab list`.
  assert.deepEqual(new Set(series), new Set(["0"]));
  await page.hover("h1");
  assert.equal(await chart.locator(".faded").count(), 0);
});

test("it fits a desktop and a phone, and no chart's text is cut off", async () => {
  for (const viewport of [DESKTOP, PHONE]) {
    const { page } = await open(browser, report, viewport);
    assert.equal(await scrollsSideways(page), false);
    const cutOff = await page.locator("figure text").evaluateAll((texts) =>
      texts
        .filter((text) => {
          const [own, chart] = [text, text.ownerSVGElement].map((e) => e.getBoundingClientRect());
          return own.left < chart.left || own.right > chart.right || own.bottom > chart.bottom;
        })
        .map((text) => text.textContent),
    );
    assert.deepEqual(cutOff, []);
  }
});

test("the method holds the file that repeats the experiment", async () => {
  const { page } = await open(browser, report);
  assert.equal(await page.textContent("#command"), "mutexlab compare experiment.toml");
  const saved = readFileSync(join(results, "experiment.toml"), "utf8");
  assert.equal(await page.textContent("#definition"), saved);
});
