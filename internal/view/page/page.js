// @ts-check
// Search, the folding of long lists, and the fading of an old page. Without this script the page shows everything.
"use strict";

/** @typedef {{rows: {node: HTMLElement, text: string}[], limit: number, searched: boolean, more: HTMLButtonElement, none: HTMLElement}} List */

const search = /** @type {HTMLElement} */ (document.querySelector("[role=search]"));
const input = /** @type {HTMLInputElement} */ (search.querySelector("input"));
const tally = /** @type {HTMLElement} */ (search.querySelector("[role=status]"));

/**
 * What a row shows while it is folded. Its conditions would match nearly every search.
 * @param {Node} node
 * @returns {string}
 */
function wording(node) {
  if (node.nodeName === "DETAILS") return "";
  return node.nodeValue ?? Array.from(node.childNodes, wording).join(" ");
}

/**
 * @param {HTMLElement} card
 * @returns {List}
 */
function enlist(card) {
  const nodes = /** @type {NodeListOf<HTMLElement>} */ (card.querySelectorAll(".rows > li"));
  const list = {
    rows: Array.from(nodes, (node) => ({ node, text: wording(node).toLowerCase() })),
    limit: Number(card.dataset.list),
    searched: !("unsearched" in card.dataset),
    more: document.createElement("button"),
    none: Object.assign(document.createElement("p"), { className: "empty", textContent: "No match." }),
  };
  list.more.addEventListener("click", () => {
    const folded = list.rows.filter((row) => row.node.hidden);
    list.limit = Infinity;
    show();
    // The button is gone now, and the keyboard must not lose its place.
    folded.find((row) => !row.node.hidden)?.node.querySelector("a")?.focus();
  });
  card.querySelector(".rows")?.after(list.none, list.more);
  return list;
}

const lists = Array.from(/** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-list]")), enlist);

/**
 * A number such as #12 matches itself, and not #120.
 * @param {string} text
 * @param {string} word
 * @returns {boolean}
 */
function has(text, word) {
  return /^#\d+$/.test(word) ? new RegExp(word + "(?!\\d)").test(text) : text.includes(word);
}

function show() {
  const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
  let total = 0;
  for (const list of lists) {
    let found = 0;
    for (const row of list.rows) {
      const matches = !list.searched || words.every((word) => has(row.text, word));
      row.node.hidden = !matches || ++found > list.limit;
    }
    list.none.hidden = found > 0;
    list.more.hidden = found <= list.limit;
    list.more.textContent = `Show all ${found}`;
    if (list.searched) total += found;
  }
  tally.textContent = words.length === 0 ? "" : total === 1 ? "1 match" : `${total} matches`;
}

input.addEventListener("input", show);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== input && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    input.focus();
  } else if (event.key === "Escape" && event.target === input) {
    input.value = "";
    show();
  }
});
search.hidden = false;
show();

// A page that nothing has made anew for hours cannot vouch for the queue: whatever stopped it may have stopped that too.
const hoursOld = (Date.now() - Date.parse(document.querySelector("header time")?.getAttribute("datetime") ?? "")) / 3600e3;
if (hoursOld > 6) {
  for (const pill of document.querySelectorAll(".pill.merging, .pill.idle")) {
    pill.className = "pill";
    if (pill.closest(".lane")) pill.prepend("was ");
  }
}
