"use strict";

const count = (number) => number.toLocaleString("en");
const fold = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

// Filters the review queue. Without this script, the page shows every case.
// The filters are kept in the address, so that links, Back and a reload all agree with the list.
function filterQueue(queue) {
  const PAGE = 20;
  const { comparisons, flags } = JSON.parse(queue.dataset.index);
  const controls = [...queue.querySelectorAll(".filters [name]")];
  const lists = controls.filter((control) => control.options);
  const [status, more, exporting] = [".status", ".more", ".export"].map((part) => queue.querySelector(part));
  const cases = [...queue.querySelectorAll(".cases > li")].map((item) => ({
    item,
    kind: item.dataset.kind,
    of: comparisons[item.dataset.of],
    groups: item.dataset.groups.split(" "),
  }));
  for (const each of cases) each.of.held = (each.of.held ?? 0) + 1;
  const isWhole = (of) => (of.held ?? 0) >= (of.totals["/"] ?? 0);
  const chosen = () => Object.fromEntries(controls.map((control) => [control.name, control.value]));
  const covers = (of, { arms, measure }) => (!arms || of.arms === +arms) && (!measure || of.measure === +measure);
  const held = (filters) =>
    cases.filter(
      (each) =>
        covers(each.of, filters) &&
        (!filters.kind || each.kind === filters.kind) &&
        (!filters.group || each.groups.includes(filters.group)),
    );
  const idOf = (each) => (each.id ??= fold(each.item.querySelector("h3").textContent));
  const textOf = (each) =>
    (each.text ??= [...each.item.querySelectorAll(".text")].map((part) => fold(part.textContent)).join("\n"));
  let limit = PAGE;

  // How many cases meet the filters, on the page or not. A group's count is known where the page has one of its cases.
  function total(filters, here) {
    const covered = comparisons.filter((of) => covers(of, filters));
    const key = `${filters.kind}/${filters.group}`;
    const isFind = queue.querySelector(`[name=group] [value="${filters.group}"][data-find]`);
    const isExact = !filters.group || isFind || covered.every((of) => key in of.totals || isWhole(of));
    return { size: Math.max(here, sum(covered.map((of) => of.totals[key] ?? 0))), isExact };
  }

  function describe(filters, filtered, matching) {
    const names = lists.filter((list) => list.value).map((list) => list.selectedOptions[0].dataset.name);
    const wanted = filters.search.trim();
    if (wanted) names.push(`“${wanted}”`);
    const shown = Math.min(limit, matching.length);
    const words = [
      (shown ? `Showing ${count(shown)} of ${count(matching.length)}` : "No case on this page matches") +
        (names.length ? `: ${names.join(", ")}.` : "."),
    ];
    const { size, isExact } = total(filters, filtered.length);
    if (!wanted) {
      if (size > filtered.length) words.push(`There are ${isExact ? "" : "at least "}${count(size)} in all.`);
      else if (!isExact) words.push("There may be others that the page does not hold.");
      return words.join(" ");
    }
    const named = (each) => idOf(each) === fold(wanted);
    if (matching.some(named)) return words.join(" ");
    const hidden = cases.filter((each) => textOf(each).includes(fold(wanted))).length - matching.length;
    if (hidden) words.push(`The other filters hide ${count(hidden)}.`);
    const mayBeId = !matching.length || matching.some((each) => idOf(each).includes(fold(wanted)));
    if (mayBeId && !cases.some(named)) {
      const absent = sum(comparisons.map((of) => of.totals["/"] ?? 0)) - cases.length;
      words.push(
        "No case on this page has that id. The page leaves out the cases that did not change" +
          (absent > 0 ? `, and ${count(absent)} that did.` : "."),
      );
    }
    return words.join(" ");
  }

  function offerCommand(filters) {
    let covered = comparisons.filter((of) => covers(of, filters));
    if (covered.length > 1 && filters.group) covered = covered.filter((of) => `/${filters.group}` in of.totals);
    const isOne = covered.length === 1;
    const flag = filters.group && flags[filters.group];
    exporting.lastElementChild.hidden = !isOne;
    exporting.firstElementChild.textContent = !isOne
      ? `Choose ${filters.measure || !queue.querySelector("[name=measure]") ? "a pair of arms" : "a metric"} to get the command that exports its cases.`
      : `Export ${filters.group && !flag ? "every group" : "all of them"} with:`;
    if (!isOne) return;
    const { command } = covered[0];
    const kind = filters.kind && command.startsWith("evalsql run review_queue") && `--kind ${filters.kind}`;
    exporting.querySelector("code").textContent = [command, flag, kind, "-o review_queue.csv"].filter(Boolean).join(" ");
  }

  function show() {
    const filters = chosen();
    const wanted = fold(filters.search).trim();
    const filtered = held(filters);
    const matching = wanted ? filtered.filter((each) => textOf(each).includes(wanted)) : filtered;
    // A case whose id was typed whole must not wait behind others that merely contain it.
    const named = wanted ? matching.filter((each) => idOf(each) === wanted) : [];
    const shown = new Set([...new Set([...named, ...matching])].slice(0, limit));
    for (const each of cases) each.item.hidden = !shown.has(each);
    for (const each of shown) prepare(each.item);
    more.hidden = matching.length <= limit;
    for (const option of queue.querySelectorAll("[name=kind] [value]:not([value=''])")) {
      const narrowed = { ...filters, kind: option.value };
      const here = held(narrowed).length;
      const { size, isExact } = total(narrowed, here);
      option.text = `${option.dataset.name} (${count(here)}${isExact ? (size > here ? ` of ${count(size)}` : "") : " here"})`;
    }
    status.textContent = describe(filters, filtered, matching);
    offerCommand(filters);
    return matching;
  }

  function followAddress() {
    const given = new URLSearchParams(location.hash.slice(1));
    for (const control of controls) {
      control.value = given.get(control.name) ?? "";
      if (control.selectedIndex < 0) control.value = "";
    }
    limit = PAGE;
    show();
  }

  function reveal() {
    queue.closest("section").scrollIntoView();
    status.focus({ preventScroll: true });
  }

  const collator = new Intl.Collator("en", { numeric: true });
  const groups = queue.querySelector("[name=group]");
  const isFind = (option) => "find" in option.dataset;
  groups.append(...[...groups.options].slice(1).sort((one, other) => isFind(other) - isFind(one) || collator.compare(one.text, other.text)));
  for (const option of queue.querySelectorAll("option")) option.dataset.name = option.textContent;
  groups.parentElement.hidden = groups.length < 3;

  queue.addEventListener("input", () => {
    limit = PAGE;
    show();
    const used = Object.entries(chosen()).filter(([, value]) => value);
    try {
      history.replaceState(null, "", `#cases&${new URLSearchParams(used)}`);
    } catch {
      // A notebook's frame may not change its address.
    }
  });
  more.addEventListener("click", () => {
    const before = limit;
    limit += 5 * PAGE;
    const { item } = show()[before];
    item.tabIndex = -1;
    item.focus();
  });
  for (const link of document.querySelectorAll("a[data-cases]")) {
    link.setAttribute("href", `#${link.dataset.cases}`);
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      location.hash = link.dataset.cases;
      followAddress();
      reveal();
    });
  }
  addEventListener("hashchange", followAddress);
  // A browser puts its own values back in the controls after the script has run.
  addEventListener("pageshow", (event) => event.persisted || followAddress());
  queue.querySelector(".filters").hidden = false;
  followAddress();
  if (location.hash.startsWith("#cases&")) reveal();
}

// A box that scrolls opens at its first difference, and the keyboard can reach it.
function prepare(item) {
  if (item.dataset.prepared) return;
  item.dataset.prepared = "true";
  for (const box of item.querySelectorAll("dd")) {
    if (box.scrollHeight <= box.clientHeight) continue;
    box.tabIndex = 0;
    const mark = box.querySelector("del, ins");
    if (mark) box.scrollTop = mark.offsetTop - box.clientHeight / 4;
    const hidden = box.scrollHeight - box.scrollTop - box.clientHeight;
    if (hidden > box.clientHeight / 8 && box.matches(":only-of-type")) box.after(endingOf(box.querySelector(".text")));
  }
}

// An answer usually stands at the end of a text, so that is repeated under a box that hides it.
function endingOf(text) {
  const ending = Object.assign(document.createElement("dd"), { className: "ending repeated", dir: "auto" });
  let room = 160;
  for (let node = text.lastChild; node && room > 0; node = node.previousSibling) {
    const part = node.cloneNode(true);
    const letters = [...node.textContent];
    part.textContent = letters.slice(-room).join("");
    room -= letters.length;
    ending.prepend(part);
  }
  ending.prepend(Object.assign(document.createElement("span"), { className: "cut", textContent: "It ends:" }));
  return ending;
}

function addCopyButton(block) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "copy", textContent: "Copy" });
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(block);
    let copied = true;
    try {
      await navigator.clipboard.writeText(block.textContent);
    } catch {
      // Pages in a frame, or served without HTTPS, have no clipboard of that kind.
      copied = document.execCommand("copy");
    }
    button.textContent = copied ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  block.after(button);
}

function openWithCommand(box) {
  for (const button of document.querySelectorAll("button.listing")) {
    button.popoverTargetElement = box;
    button.popoverTargetAction = "show";
    button.addEventListener("click", () => (box.querySelector("code").textContent = button.title));
  }
}

document.querySelectorAll("#listing").forEach(openWithCommand);
document.querySelectorAll("#queue").forEach(filterQueue);
document.querySelectorAll(".code > pre").forEach(addCopyButton);

// A statement ends with the query itself, which is the part that most readers want.
for (const details of document.querySelectorAll("details.sql")) {
  const statement = details.querySelector(".statement");
  details.addEventListener("toggle", () => (statement.scrollTop = statement.scrollHeight));
}
