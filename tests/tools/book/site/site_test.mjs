// Opens the built site from disk, in Chromium. Run it from the top, after make book.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launch } from "../../../../.ci/browser.mjs";

const site = pathToFileURL("build/book/").href;
const browser = await launch();
after(() => browser.close());

const count = (text, pattern) => text.match(pattern)?.length ?? 0;

// Runs check on a page of the site, and fails if the page complains or reaches outside the site.
async function visit(path, options, check) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(120_000);
  const complaints = [];
  page.on("console", (line) => /error|warning/.test(line.type()) && complaints.push(line.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  await page.route(/^https?:/, (route) => route.abort());
  page.on("request", (request) => request.url().startsWith(site) || complaints.push(request.url()));
  try {
    await page.goto(site + path);
    await check(page);
    assert.deepEqual(complaints, []);
  } finally {
    await page.close();
  }
}

async function assertLinksLead(page) {
  const links = await page.$$eval("a[href], iframe", (all) => all.map((one) => one.href ?? one.src));
  for (const link of new Set(links.filter((url) => url.startsWith("file:")))) {
    assert.ok(link.startsWith(site) && existsSync(fileURLToPath(link)), `dead link: ${link}`);
    const { hash } = new URL(link);
    if (hash)
      assert.ok(readFileSync(fileURLToPath(link), "utf8").includes(` id="${hash.slice(1)}"`), `dead link: ${link}`);
  }
}

// In mdBook it is the content that scrolls sideways, and never the page.
async function assertFits(page) {
  const excess = await page.$eval(".content", (content) => content.scrollWidth - content.clientWidth);
  assert.equal(excess, 0, "the page is wider than the screen");
}

// The height, in the screen's pixels, of the smallest label in any picture or diagram.
async function smallestLabel(page) {
  const sizes = await page.$$eval(".picture svg :is(text, .nodeLabel, .edgeLabel)", (all) =>
    all.map((one) => parseFloat(getComputedStyle(one).fontSize) * one.closest("svg").getScreenCTM().a));
  for (const [url, width] of await page.$$eval("img[src$='.svg']", (all) => all.map((img) => [img.src, img.width]))) {
    const svg = readFileSync(fileURLToPath(url), "utf8");
    const scale = width / svg.match(/viewBox="0 0 (\d+)/)[1];
    sizes.push(...[...svg.matchAll(/font-size="([\d.]+)/g)].map((size) => size[1] * scale));
  }
  return Math.min(...sizes);
}

// What each copy button of the transcripts puts on the clipboard.
const copied = (page) => page.$$eval(".transcript button", (buttons) => {
  const texts = [];
  document.querySelectorAll("details").forEach((details) => (details.open = true));
  document.addEventListener("copy", (event) => texts.push(event.target.value));
  buttons.forEach((button) => button.click());
  return texts;
});

async function tabTo(page, selector) {
  for (let presses = 0; !(await page.$(`${selector}:focus`)); presses++) {
    assert.ok(presses < 200, `Tab does not reach ${selector}`);
    await page.keyboard.press("Tab");
  }
}

const phone = { viewport: { width: 390, height: 740 } };

for (const name of readdirSync("docs").filter((file) => file.endsWith(".md"))) {
  const text = readFileSync(`docs/${name}`, "utf8").replace(/^(````|```markdown)[^]*?^`{3,}$/gm, "");
  const transcripts = (text.match(/^```console$[^]*?^```$/gm) ?? []).join("\n");
  const typed = [...transcripts.matchAll(/^\$ ((?:.*\\\n)*.*)|^(.*?) ?⏎$/gm)].map((line) => line[1] ?? line[2]);
  test(`${name}, opened from a search, is whole on a phone`, () =>
    visit(name.replace("README", "index").replace(/md$/, "html?highlight=state%20protocol%20eventfd"), phone, async (page) => {
      const diagrams = count(text, /^```mermaid$/gm);
      const drawn = ".picture > svg[aria-roledescription]:not([aria-roledescription=error])";
      await page.waitForFunction(([svg, all]) => document.querySelectorAll(svg).length === all, [drawn, diagrams]);
      assert.equal(await page.locator("details:not([open])").count(), count(text, /^<details>/gm));
      assert.ok(await smallestLabel(page) >= 10.5, "a label is too small to read");
      assert.deepEqual(await copied(page), typed.filter(Boolean));
      assert.doesNotMatch((await page.locator(".transcript, .picture").allInnerTexts()).join("\n"), /^\$ |⏎|<mark/m);
      assert.equal(await page.locator(".scene iframe").count(), count(text, /^> \*\*Watch\.\*\*/gm));
      assert.equal(await page.locator("li > a[href^='scenes/']").count(), count(text, /; `make trace .*`$/gm));
      assert.equal(await page.locator("pre > code.language-c.hljs").count(), count(text, /^```c$/gm));
      assert.deepEqual(await page.$$eval("img", (all) => all.filter((img) => !img.naturalWidth).map((img) => img.src)), []);
      for (const scene of await page.locator(".scene iframe").all()) {
        await scene.locator("+ button").click();
        await scene.contentFrame().getByRole("button", { name: /play/i }).click();
      }
      for (const [url, listing] of await page.$$eval("pre + p > sub > a", (all) =>
        all.map((link) => [link.href, link.closest("p").previousElementSibling.textContent]))) {
        const [file, line] = [url.match(/source\/(.*)_([ch])\.html/).slice(1).join("."), url.split("#L")[1]];
        assert.equal(readFileSync(file, "utf8").split("\n")[line - 1].trim(), listing.split("\n")[0].trim(), url);
      }
      await assertLinksLead(page);
      await assertFits(page);
    }));
}

for (const step of readdirSync(".").filter((name) => /^step0[1-7]_/.test(name))) {
  test(`the diff of ${step} has the lines of make diff, as text`, () =>
    visit(`diff/${step[5]}.html`, phone, async (page) => {
      const lines = execSync(`tests/tools/steps/parts.sh read ${step}`, { encoding: "utf8" }).split("\n");
      for (const [cells, pattern] of [[".added", /^\+(?!\+\+ )/], [".removed", /^-(?!-- )/]]) {
        const expected = lines.filter((line) => pattern.test(line)).map((line) => `${line.slice(1)}\n`);
        assert.deepEqual(await page.locator(cells).allTextContents(), expected);
      }
      const unshown = await page.locator("main h2:not(:has(+ p > a[href^='../']))").allTextContents();
      assert.deepEqual(unshown, [], "no chapter shows make diff with PART= for these parts");
      await assertLinksLead(page);
      await assertFits(page);
    }));
}

test("a listing leads to its line in the whole file, and back", () =>
  visit("02_poll.html", phone, async (page) => {
    const path = await page.locator("sub a").last().textContent();
    await page.locator("sub a").last().click();
    await page.waitForURL(/source/);
    assert.equal((await page.locator("[data-line]").allTextContents()).join(""), readFileSync(path, "utf8"));
    await assertLinksLead(page);
    await page.locator("main a[href*='02_poll.html#']").first().click();
  }));

test("a search leads first to the explanation, and shows no answer or diagram source", () =>
  visit("index.html", {}, async (page) => {
    const search = async (words) => {
      await page.goto(`${site}index.html?search=${words}`);
      await page.locator("#mdbook-searchresults-header", { hasText: words }).waitFor();
      return page.$$eval("#mdbook-searchresults a", (all) => all.map((link) => link.getAttribute("href")));
    };
    const anchor = readFileSync("docs/glossary.md", "utf8").match(/^\| `EAGAIN` .*(#.*)\)/m)[1];
    assert.ok((await search("EAGAIN"))[0].endsWith(anchor));
    assert.match((await search("connection_send"))[0], /^0[27]_.*#./);
    assert.deepEqual(await search("sequenceDiagram"), []);
    const answer = readFileSync("docs/02_poll.md", "utf8").match(/## Questions[^]*?<\/summary>\s+(.*)/)[1].replaceAll("`", "");
    const previews = await page.evaluate(() => JSON.stringify(window.search.index.documentStore));
    assert.ok(!previews.includes(answer.slice(0, 40)), "a folded answer is in the index");
  }));

test("the page scrolls past a scene, and after Esc in it", () =>
  visit("05_loop_thread.html", phone, async (page) => {
    const cover = page.locator(".scene button").first();
    const escape = async () => {
      await cover.press("Enter");
      await page.keyboard.press("Escape");
      await cover.waitFor();
    };
    for (const [prepare, scroll] of [[() => cover.hover(), () => page.mouse.wheel(0, 200)], [escape, () => page.keyboard.press("Space")]]) {
      await prepare();
      const before = await page.evaluate(() => scrollY);
      await scroll();
      await page.waitForFunction((y) => scrollY >= y + 200, before);
    }
  }));

test("the keyboard alone reaches the text, a copy button, a wide listing, the next page and a diff", () =>
  visit("02_poll.html", phone, async (page) => {
    for (const key of ["Tab", "Enter", "Tab"]) await page.keyboard.press(key);
    assert.ok(await page.$("main :focus"), "the first Tab is no way to the text");
    await tabTo(page, ".command button");
    await page.keyboard.press("Enter");
    await page.getByText("Copied!").waitFor();
    await tabTo(page, "code.language-c");
    await page.keyboard.press("ArrowRight");
    await page.waitForFunction(() => document.activeElement.scrollLeft > 0);
    await page.press(".nav-wrapper .next", "Enter");
    await page.waitForURL(/03_/);
    for (const control of ["#mdbook-sidebar-toggle", ".chapter a[href$='diff/5.html']"]) {
      await tabTo(page, control);
      await page.keyboard.press("Enter");
    }
    await page.waitForURL(/diff\/5/);
  }));
