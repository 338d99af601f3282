const box = document.getElementById("filter");
const tasks = [...document.querySelectorAll(".task")];
const wasOpen = new Map(tasks.map((task) => [task, task.open]));

// A task whose name or goal has every word is shown whole; of the others, the lines that do.
function filter() {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = (node) => words.every((word) => node.textContent.toLowerCase().includes(word));
  for (const task of tasks) {
    const whole = fits(task.querySelector("summary"));
    for (const item of task.querySelectorAll(".item")) item.hidden = !whole && !fits(item);
    for (const figure of task.querySelectorAll("figure")) figure.hidden = !whole;
    for (const part of [...task.querySelectorAll(".part, .lines"), task]) {
      part.hidden = !whole && !part.querySelector(".item:not([hidden])");
    }
    task.open = words.length > 0 || wasOpen.get(task);
    document.querySelector(`nav a[href="#${task.id}"]`).hidden = task.hidden;
  }
  const any = tasks.some((task) => !task.hidden) || !words.length;
  document.getElementById("matches").textContent = any ? "" : "Nothing matches.";
}

box.addEventListener("input", filter);
addEventListener("hashchange", () => document.getElementById(location.hash.slice(1))?.setAttribute("open", ""));
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== box) {
    event.preventDefault();
    box.focus();
  } else if (event.key === "Escape") {
    box.value = "";
    filter();
  }
});
