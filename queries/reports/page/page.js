"use strict";

// Filters the review queue. Without this script, the page shows every case.
function filterQueue(queue) {
  const PAGE = 20;
  const [kind, slice, search] = ["kind", "slice", "search"].map((name) => queue.querySelector(`[name=${name}]`));
  const cases = [...queue.querySelectorAll(".cases > li")];
  const status = queue.querySelector(".status");
  const more = queue.querySelector("button");
  const fold = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
  const count = (number) => number.toLocaleString("en");
  const texts = new Map();
  let limit = PAGE;

  function textOf(item) {
    if (!texts.has(item)) {
      texts.set(item, [...item.querySelectorAll(".text")].map((part) => fold(part.textContent)).join("\n"));
    }
    return texts.get(item);
  }

  function show() {
    const wanted = fold(search.value).trim();
    const matching = cases.filter(
      (item) =>
        (!kind.value || item.dataset.kind === kind.value) &&
        (!slice.value || item.dataset.slice === slice.value) &&
        (!wanted || textOf(item).includes(wanted)),
    );
    const shown = new Set(matching.slice(0, limit));
    for (const item of cases) item.hidden = !shown.has(item);
    shown.forEach(scrollToDifference);
    more.hidden = matching.length <= limit;
    const filters = [kind, slice].filter((list) => list.value).map((list) => list.selectedOptions[0].text);
    if (wanted) filters.push(`“${search.value.trim()}”`);
    status.textContent =
      (matching.length ? `Showing ${count(shown.size)} of ${count(matching.length)}` : "No case on this page matches") +
      (filters.length ? `: ${filters.join(", ")}.` : ".");
  }

  const slices = [...new Set(cases.map((item) => item.dataset.slice))];
  for (const name of slices.sort(new Intl.Collator("en", { numeric: true }).compare)) slice.add(new Option(name, name));
  queue.addEventListener("input", () => {
    limit = PAGE;
    show();
  });
  more.addEventListener("click", () => {
    limit += 5 * PAGE;
    show();
  });
  queue.querySelector(".filters").hidden = false;
  show();
}

// In a long output, the first difference may lie below the part of its box that shows.
function scrollToDifference(item) {
  for (const box of item.querySelectorAll(".outputs dd")) {
    const mark = box.querySelector("del, ins");
    if (mark && !box.scrollTop) box.scrollTop = mark.offsetTop - box.clientHeight / 4;
  }
}

document.querySelectorAll("#queue").forEach(filterQueue);

// A statement ends with the query itself, which is the part that most readers want.
for (const details of document.querySelectorAll("details.sql")) {
  const statement = details.querySelector(".statement");
  details.addEventListener("toggle", () => (statement.scrollTop = statement.scrollHeight));
}
