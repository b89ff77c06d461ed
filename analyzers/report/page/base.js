// What all blocks share. Text enters the page only as text nodes, through make().

function make(tag, classes, ...children) {
    const element = document.createElement(tag);
    if (classes) element.className = classes;
    element.append(...children.flat().filter((child) => child !== null && child !== false));
    return element;
}

function styled(element, properties) {
    for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
    return element;
}

function percent(share) {
    return `${100 * share}%`;
}

function scaled(value, step, units) {
    let unit = 0;
    for (; Math.abs(value) >= step - 0.5 && unit + 1 < units.length; unit++) value /= step;
    const digits = Math.abs(value) < 999.5 ? Number(value.toPrecision(3)) : Math.round(value);
    return `${digits} ${units[unit]}`;
}

const spell = {
    count: (value) =>
        Math.abs(value) > Number.MAX_SAFE_INTEGER
            ? value.toPrecision(6)
            : value.toLocaleString("en-US"),
    bytes: (value) => scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", "ZiB"]),
    seconds: (value) => (value ? scaled(value * 1e9, 1000, ["ns", "us", "ms", "s"]) : "0 s"),
    percent: (value) => `${Number(value.toFixed(1))}%`,
    plural: (count, noun) => `${spell.count(count)} ${noun}${Math.abs(count) === 1 ? "" : "s"}`,
};

// The least of 1, 2, 5, 10, 20, ... that reaches the value.
function roundUp(value, steps = [1, 2, 5, 10]) {
    const power = 10 ** Math.floor(Math.log10(value));
    return power * (steps.find((step) => step * power >= value) ?? 10);
}

// Labels at round ranks, along an axis that is `span` ranks long.
function rankAxis(axis, ranks, span) {
    const labels = make("div", axis);
    const step = roundUp(Math.max(ranks / (ranks > 100 ? 8 : 16), 1));
    for (let rank = 0; rank < ranks; rank += step) {
        const place = { [axis === "x" ? "left" : "top"]: percent((rank + 0.5) / span) };
        labels.append(styled(make("span", "", spell.count(rank)), place));
    }
    return labels;
}

// "rank 3", or the ranks that share a cell or bar.
function spellRanks(index, bin, ranks) {
    const [first, last] = [index * bin, Math.min(index * bin + bin, ranks) - 1];
    return first === last ? `rank ${first}` : `ranks ${first}\u2013${last}`;
}

// Shows the lines that `describe` gives for the pointer's place.
function explainOnHover(element, describe) {
    const tip = document.getElementById("tip");
    element.addEventListener("mousemove", (event) => {
        tip.textContent = describe(event).join("\n");
        tip.hidden = false;
        styled(tip, { left: "0", top: "0" });
        const beside = (at, size, room) => (at + 16 + size < room ? at + 16 : at - 16 - size);
        styled(tip, {
            left: `${Math.max(beside(event.clientX, tip.offsetWidth, innerWidth - 16), 0)}px`,
            top: `${Math.max(beside(event.clientY, tip.offsetHeight, innerHeight), 0)}px`,
        });
    });
    element.addEventListener("mouseleave", () => (tip.hidden = true));
}

// A cell is null if unknown, a text, or a number as [text, value].
function drawTable({ title, columns, rows, more }) {
    if (!rows.length) return [];
    const layouts = columns.map((column, i) => {
        const values = rows.filter((row) => Array.isArray(row[i])).map((row) => row[i][1]);
        const shares = rows.some((row) => Array.isArray(row[i]) && row[i][0].endsWith("%"));
        const isText = (row) => typeof row[i] === "string" && !/^[-+]\d/.test(row[i]);
        return { classes: rows.some(isText) ? "" : "number", most: shares ? 1 : Math.max(...values) };
    });
    const drawCell = (cell, i) => {
        const { classes, most } = layouts[i];
        if (cell === null) return make("td", `${classes} dim`, "unknown");
        if (!Array.isArray(cell)) return make("td", classes, cell);
        if (!columns[i].bar) return make("td", classes, cell[0]);
        const share = percent(most > 0 ? cell[1] / most : 0);
        return styled(make("td", `${classes} bar`, cell[0]), { "--share": share });
    };
    const head = columns.map((column, i) => make("th", layouts[i].classes, column.heading));
    const body = rows.map((row) => make("tr", "", row.map(drawCell)));
    const table = make("table", "", make("thead", "", make("tr", "", head)), make("tbody", "", body));
    return [
        make("h3", "", title),
        make("div", "scroll", table),
        more > 0 && make("p", "dim small", `Not shown: ${spell.plural(more, "more row")}.`),
    ];
}
