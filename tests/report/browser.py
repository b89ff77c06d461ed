"""Opens a report in headless Chromium, and asks it questions."""

import html
import json
import os
import re

from harness import Case, require

require("chromium")

FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--window-size=1200,900",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
)

# Runs before the page's own script. The page's policy turns any request into a violation.
WATCH = """<script>
const faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("securitypolicyviolation", (event) => faults.push(event.blockedURI));
</script>"""

ASK = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent);
const rows = (selector) =>
    all(`${selector} tbody tr`).map((row) => [...row.cells].map((cell) => cell.textContent));
const shown = (selector) => all(`${selector} tbody tr`).filter((row) => row.offsetHeight).length;
function hover(element, x = 0.5, y = 0.5) {
    element.scrollIntoView({ block: "center" });
    const box = element.getBoundingClientRect();
    const place = { clientX: box.left + x * box.width, clientY: box.top + y * box.height };
    element.dispatchEvent(new MouseEvent("mousemove", { ...place, bubbles: true }));
    const tip = document.getElementById("tip");
    return tip.hidden ? null : tip.textContent.split("\\n");
}
function cell(src, dst) {
    const [canvas] = all("canvas");
    return hover(canvas, (dst + 0.5) / canvas.width, (src + 0.5) / canvas.height);
}
const pixel = (src, dst) =>
    [...all("canvas")[0].getContext("2d").getImageData(dst, src, 1, 1).data];
const bar = (section, index, chart = 0) => hover(all(`#${section} .bars`)[chart].children[index]);
function choose(id, text) {
    const select = document.getElementById(id);
    select.value = [...select.options].find((option) => option.textContent === text).value;
    select.dispatchEvent(new Event("change", { bubbles: true }));
}
let answers;
try {
    answers = QUESTIONS;
} catch (error) {
    faults.push(String(error));
}
setTimeout(() => {
    const requests = performance.getEntriesByType("resource").map((entry) => entry.name);
    const answer = Object.assign(document.createElement("pre"), { id: "answer" });
    answer.textContent = JSON.stringify({ answers, faults: [...faults, ...requests] });
    document.documentElement.replaceChildren(answer);
}, 100);
</script>"""


class Browser(Case):
    def report(self, *arguments):
        self.ringtrace("report", *(arguments or ["trace"]), "-o", "report.html")
        return (self.dir / "report.html").read_text(encoding="utf-8")

    def ask(self, page, **questions):
        """The values of JavaScript expressions, taken in order. An error or a request fails."""
        answer = self.visit(page, **questions)
        self.assertEqual(answer["faults"], [])
        return answer["answers"]

    def visit(self, page, **questions):
        code = "{" + ", ".join(f"{name}: ({text})" for name, text in questions.items()) + "}"
        probe = self.dir / "probe.html"
        watched = page.replace("<title>", WATCH + "<title>", 1)
        probe.write_text(watched + ASK.replace("QUESTIONS", code), encoding="utf-8")
        options = (f"--user-data-dir={self.dir}/chromium", "--virtual-time-budget=2000")
        dom = self.sh("chromium", *FLAGS, *options, "--dump-dom", probe.as_uri()).stdout
        found = re.search('<pre id="answer">(.*)</pre>', dom, re.DOTALL)
        self.assertTrue(found, dom[-2000:])
        return json.loads(html.unescape(found[1]))
