const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Links. The address names the task that was opened last, so that a reload finds it open.

function openLinked() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!target) return;
  if (target.closest("[hidden]")) clearFilter();
  if (target.matches("details")) target.open = true;
  target.scrollIntoView();
}

for (const link of all("a[href^='#']")) {
  link.addEventListener("click", () => setTimeout(openLinked)); // also if the address stays the same
}
for (const task of all(".task")) {
  task.querySelector("summary").addEventListener("click", () => {
    history.replaceState(null, "", task.open ? "#" : `#${task.id}`);
  });
}
addEventListener("hashchange", openLinked);

// The filter. A task whose heading has every word is shown whole; of the rest, the lines that do.

const MOST_MARKS = 2000;
const box = document.getElementById("filter");
const status = document.getElementById("matches");
let wasOpen = null; // of each details element, before the filter opened it
let found = [];
let current = 0;

function filter() {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = (node) => words.every((word) => node.textContent.toLowerCase().includes(word));
  removeMarks();
  wasOpen ??= new Map(all("details").map((details) => [details, details.open]));
  const whole = new Set(all(".task").filter((task) => fits(task.querySelector("summary"))));
  const isWhole = (node) => !words.length || whole.has(node.closest(".task"));
  for (const item of all(".item")) item.hidden = !isWhole(item) && !fits(item);
  for (const charts of all(".charts")) charts.hidden = !isWhole(charts);
  for (const holder of all(".lines, .part, .card, .group").reverse()) {
    const hasMatch = holder.querySelector(".item:not([hidden]), .task:not([hidden])");
    holder.hidden = !isWhole(holder) && !hasMatch;
  }
  found = words.length ? all(".task > summary, .item").filter(fits) : [];
  for (const [details, open] of wasOpen) {
    details.open = words.length ? found.some((node) => details.contains(node)) : open;
  }
  if (!words.length) wasOpen = null;
  for (const node of found.slice(0, MOST_MARKS)) mark(node, words);
  status.textContent = words.length ? "Nothing matches." : "";
  goTo(0);
}

function clearFilter() {
  box.value = "";
  filter();
}

function mark(node, words) {
  const escaped = words.map((word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  const pattern = new RegExp(`(${escaped.join("|")})`, "i");
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts) {
    const pieces = text.data.split(pattern); // every second one is a match
    const marked = (piece) => Object.assign(document.createElement("mark"), { textContent: piece });
    text.replaceWith(...pieces.map((piece, at) => (at % 2 ? marked(piece) : piece)));
  }
}

function removeMarks() {
  for (const marked of all("mark")) marked.replaceWith(marked.textContent);
  for (const node of found) {
    node.classList.remove("current");
    node.normalize();
  }
}

function goTo(index) {
  if (!found.length) return;
  found[current]?.classList.remove("current");
  current = (index + found.length) % found.length;
  found[current].classList.add("current");
  const target = found[current].querySelector("mark") ?? found[current];
  target.scrollIntoView({ block: "center", inline: "nearest" });
  status.textContent = `${current + 1} of ${found.length}`;
}

box.addEventListener("input", filter);
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== box) {
    event.preventDefault();
    box.focus();
  } else if (event.key === "Enter" && event.target === box) {
    goTo(current + (event.shiftKey ? -1 : 1));
  } else if (event.key === "Escape") {
    clearFilter();
  }
});

// Tables. Numbers come before words, and empty cells last, whichever way a column is sorted.

function sortBy(heading) {
  const table = heading.closest("table");
  const reversed = { ascending: "descending", descending: "ascending" };
  const order = reversed[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
  for (const other of all("th", table)) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  const sign = order === "ascending" ? 1 : -1;
  const rank = (cell) => (cell.dataset.number ? 0 : cell.textContent.trim() ? 1 : 2);
  const compare = (a, b) =>
    a.dataset.number
      ? a.dataset.number - b.dataset.number
      : a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
  const cells = all("tbody tr", table).map((row) => row.cells[heading.cellIndex]);
  cells.sort((a, b) => rank(a) - rank(b) || sign * compare(a, b));
  table.tBodies[0].append(...cells.map((cell) => cell.parentElement));
}

for (const heading of all("th")) heading.addEventListener("click", () => sortBy(heading));

// Charts. The caption reads out the dot nearest to the pointer, or the one that the keys reach.

function readOut(figure, dots) {
  for (const dot of all(".dot.read", figure)) dot.classList.remove("read");
  for (const dot of dots) dot.classList.add("read");
  const readings = new Set(dots.map((dot) => dot.parentNode.querySelector("title").textContent));
  figure.querySelector("figcaption").textContent = [...readings].join("\n");
}

for (const figure of all("figure")) {
  const dots = all(".dot", figure).sort((a, b) => a.getAttribute("cx") - b.getAttribute("cx"));
  let at = -1;
  const readNearest = (event) => {
    const distances = dots.map((dot) => {
      const { x, y, width, height } = dot.getBoundingClientRect();
      return Math.hypot(x + width / 2 - event.clientX, y + height / 2 - event.clientY);
    });
    const least = Math.min(...distances);
    at = distances.indexOf(least);
    // Dots that cover each other are read together.
    readOut(figure, dots.filter((_, index) => distances[index] < least + 1));
  };
  figure.querySelector("svg").addEventListener("pointermove", readNearest);
  figure.querySelector("svg").addEventListener("pointerdown", readNearest);
  figure.addEventListener("keydown", (event) => {
    const next = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: dots.length - 1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    at = Math.min(Math.max(next, 0), dots.length - 1);
    readOut(figure, [dots[at]]);
  });
}

openLinked();
