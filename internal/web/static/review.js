// A run's diff: opens folded lines, fetches files as they come into view, and takes comments.
// It builds on board.js, and draws nothing itself.
"use strict";

/** Replaces a file with its full version, unless somebody has begun to write in it. @param {Element} file @param {string} link */
async function loadFile(file, link) {
  const fresh = parse(await (await fetch(link)).text()).getElementById(file.id);
  if (!fresh || file.querySelector("form")) return;
  const focused = file.contains(document.activeElement);
  const target = document.querySelector(":target");
  const holdsTarget = target !== file && file.contains(target);
  file.replaceChildren(...fresh.childNodes);
  file.removeAttribute("data-more");
  if (focused) file.querySelector("table")?.focus({ preventScroll: true });
  if (holdsTarget && target) document.getElementById(target.id)?.scrollIntoView();
}

const nearby = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const link = target.getAttribute("data-more");
      if (!isIntersecting || !link) continue;
      nearby.unobserve(target);
      loadFile(target, link).catch(() => {}); // The plain version stays, or its link.
    }
  },
  { rootMargin: "100% 0px" },
);
for (const file of document.querySelectorAll("[data-more]")) nearby.observe(file);

const codeRow = "tr.add, tr.del, tr.same";

/** Returns the place for the remarks on a line, which is a row under it. @param {HTMLTableRowElement} row */
function remarksUnder(row) {
  if (!row.nextElementSibling?.matches(".remarks")) {
    const under = Object.assign(document.createElement("tr"), { className: "remarks" });
    under.insertCell().colSpan = 3;
    row.after(under);
  }
  return row.nextElementSibling?.firstElementChild;
}

/** Opens the form for a comment on a line, or with none on the file. @param {Element} file @param {HTMLTableRowElement} [row] */
function beginComment(file, row) {
  const place = row ? remarksUnder(row) : file.querySelector("div.remarks");
  const template = document.querySelector("#comment-form");
  if (!place || !(template instanceof HTMLTemplateElement)) return;
  if (!place.querySelector("form")) place.append(...document.importNode(template.content, true).children);
  const gone = row?.matches(".del");
  const values = { path: file.getAttribute("data-path"), line: row?.cells[gone ? 0 : 1].textContent, side: gone ? "old" : "new" };
  for (const [name, value] of Object.entries(values)) place.querySelector(`[name=${name}]`)?.setAttribute("value", value ?? "");
  file.toggleAttribute("open", true);
  place.querySelector("textarea")?.focus();
}

/** Takes a form or a comment off the page, or puts another in its place. @param {Element} remark @param {Element | null} [other] */
function endRemark(remark, other) {
  const place = remark.parentElement;
  const home = remark.closest("table") ?? remark.closest(".file")?.querySelector("summary");
  remark.replaceWith(...(other ? [other] : []));
  if (place?.children.length === 0) place.closest("tr")?.remove();
  home?.focus({ preventScroll: true });
}

/**
 * Adds or removes a comment, and leaves the rest of the page as it is.
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement | null} button
 */
async function sendRemark(form, button) {
  const remark = button?.closest(".comment") ?? form;
  if (remark.ariaBusy) return;
  remark.querySelector(".problem")?.remove();
  remark.ariaBusy = "true";
  let problem;
  try {
    const response = await fetch(remark === form ? form.action : (button?.formAction ?? ""), { method: "POST", body: new FormData(form) });
    const html = await response.text();
    const fresh = parse(html);
    if (response.ok) {
      const added = new URL(response.url).searchParams.get("added");
      endRemark(remark, remark === form ? fresh.getElementById(`comment-${added}`) : null);
      document.querySelector("#tray")?.replaceChildren(...(fresh.querySelector("#tray")?.childNodes ?? []));
      return;
    }
    problem = fresh.querySelector(".problem") ?? notice(html);
  } catch {
    problem = notice("The board does not answer. Is `pear serve` still running?");
  }
  remark.ariaBusy = null;
  remark.append(problem);
}

// These come before board.js's own listeners.
document.addEventListener(
  "submit",
  (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement)) return;
    const leavesDraft = [...document.querySelectorAll("form.remark")].some(hasDraft);
    if (form.hasAttribute("data-remark")) sendRemark(form, /** @type {HTMLButtonElement | null} */ (event.submitter));
    else if (!leavesDraft || confirm("A comment that you have typed is not added yet. Go on without it?")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

document.addEventListener(
  "keydown",
  (event) => {
    const target = event.target;
    if (!(target instanceof Element)) return;
    const form = target.closest("form.remark");
    if (form && event.key === "Escape") {
      event.stopPropagation(); // It would close the file.
      if (!hasDraft(form)) endRemark(form);
    } else if (target.matches("[data-comments] table") && moveCursor(target, event.key)) {
      event.preventDefault();
    }
  },
  true,
);

/** Lets the arrow keys pick a line, and Enter comment on it. It reports whether it took the key. @param {Element} table @param {string} key */
function moveCursor(table, key) {
  const rows = /** @type {HTMLTableRowElement[]} */ ([...table.querySelectorAll(`tbody:not([hidden]) > :is(${codeRow})`)]);
  const at = rows.findIndex((row) => row.matches(".cursor"));
  const file = table.closest(".file");
  if (key === "Enter" && file) {
    beginComment(file, rows[Math.max(at, 0)]);
    return true;
  }
  const next = rows[key === "ArrowDown" ? at + 1 : key === "ArrowUp" ? at - 1 : -1];
  if (!next) return false;
  rows[at]?.classList.remove("cursor");
  next.classList.add("cursor");
  next.scrollIntoView({ block: "nearest" });
  return true;
}

document.addEventListener("click", (event) => {
  const target = event.target;
  if (!(target instanceof Element)) return;
  const file = target.closest(".file");
  const row = target.closest("tr");
  const fold = target.closest(".fold");
  const form = target.closest("form.remark");
  if (fold) {
    fold.nextElementSibling?.removeAttribute("hidden");
    fold.closest("table")?.focus({ preventScroll: true });
    fold.remove();
  } else if (file && target instanceof HTMLAnchorElement && target.matches(".later a")) {
    event.preventDefault();
    loadFile(file, target.href).catch(() => location.assign(target.href));
  } else if (file && target.matches(".on-file")) {
    event.preventDefault();
    beginComment(file);
  } else if (file && row?.matches(codeRow) && target.matches("[data-comments] td:not(:last-child)")) {
    beginComment(file, row);
  } else if (form && target.matches(".cancel")) {
    endRemark(form);
  }
});
