// Keeps a page up to date and sends its forms, without losing what is typed.
// The server draws everything; the pages also work without this script.
"use strict";

/** @param {string} html */
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

/** @param {Element} element */
const textFields = (element) =>
  /** @type {(HTMLTextAreaElement | HTMLInputElement)[]} */ ([...element.querySelectorAll("textarea, input[type=text]")]);

/** Whether a node holds text that has not been sent. @param {Node} node */
const hasDraft = (node) => node instanceof Element && textFields(node).some((field) => field.value !== field.defaultValue);

/** What a node is known by from one version of a page to the next. @param {Node} node */
const key = (node) => node.nodeName + (node instanceof Element ? ` ${node.id || node.classList[0]}` : "");

/**
 * Makes a node like its newer version, touching only what differs, so that focus,
 * selection, scrolling and open panels stay as they are.
 * @param {Node} node
 * @param {Node} fresh
 */
function morph(node, fresh) {
  if (!(node instanceof Element && fresh instanceof Element)) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
    return;
  }
  if (node instanceof HTMLFormElement && (node.ariaBusy || hasDraft(node))) return;
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }

  /** @type {Map<string, ChildNode[]>} */
  const unmatched = new Map();
  for (const child of node.childNodes) {
    const alike = unmatched.get(key(child));
    if (alike) alike.push(child);
    else unmatched.set(key(child), [child]);
  }
  const pairs = [...fresh.childNodes].map((child) => ({ child, old: unmatched.get(key(child))?.shift() }));
  for (const gone of [...unmatched.values()].flat()) {
    if (gone instanceof Element && hasDraft(gone)) gone.toggleAttribute("data-stale", true);
    else if (!(gone instanceof Element && gone.hasAttribute("data-local"))) gone.remove();
  }
  // Only new nodes and text are moved into place: moving an element takes the focus from it.
  /** @type {ChildNode | null} */
  let last = null;
  for (const { child, old } of pairs) {
    const placed = old ?? child;
    if (old) morph(old, child);
    /** @type {boolean} */
    const inOrder = old instanceof Element && !(last && last.compareDocumentPosition(old) & Node.DOCUMENT_POSITION_PRECEDING);
    /** @type {ChildNode | null} */
    const next = last ? last.nextSibling : node.firstChild;
    if (!inOrder && next !== placed) node.insertBefore(placed, next);
    last = placed;
  }
  if (!(node instanceof HTMLFormElement)) return;
  // A field that was once typed in no longer follows its default by itself.
  for (const field of textFields(node)) if (field.value !== field.defaultValue) field.value = field.defaultValue;
}

/** @param {Document} fresh */
function update(fresh) {
  const root = document.documentElement;
  const atEnd = scrollY > 0 && innerHeight + scrollY >= root.scrollHeight - 40;
  const focused = document.activeElement;
  if (!fresh.body.hasAttribute("data-live") && hasDraft(document.body)) return;
  document.title = fresh.title;
  morph(document.body, fresh.body);
  if (focused instanceof HTMLElement && focused !== document.activeElement) {
    // A keyboard keeps its place, but never lands on a button that it could press by mistake.
    (focused.isConnected ? focused : document.querySelector("main"))?.focus({ preventScroll: true });
  }
  if (atEnd && document.querySelector("[data-follow]")) scrollTo(0, root.scrollHeight);
}

/** @type {EventSource | undefined} */
let stream;

// Browsers allow few connections to one host, so a hidden tab gives up its own.
function follow() {
  stream?.close();
  if (document.hidden || !document.body.hasAttribute("data-live")) return;
  stream = new EventSource(location.href);
  stream.onmessage = (message) => update(parse(JSON.parse(message.data)));
  stream.onopen = stream.onerror = (event) =>
    document.documentElement.toggleAttribute("data-offline", event.type === "error");
}

/**
 * Sends a form, and reports whether it was taken. One that is refused keeps its text, and shows why.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function send(form, button) {
  const body = new FormData(form, button);
  form.querySelector("[data-local]")?.remove();
  form.ariaBusy = "true";
  let problem;
  try {
    const response = await fetch(form.action, { method: "POST", body });
    const html = await response.text();
    if (response.ok) {
      form.reset();
      form.ariaBusy = null;
      form.closest("details")?.removeAttribute("open");
      if (new URL(response.url).pathname !== location.pathname) location.assign(response.url);
      else {
        update(parse(html));
        follow(); // The stream may have been ahead of this answer.
      }
      return true;
    }
    problem = parse(html).querySelector(".problem") ?? notice(html);
  } catch {
    problem = notice("The board does not answer. Is `pear serve` still running?");
  }
  form.ariaBusy = null;
  problem.toggleAttribute("data-local", true);
  // The form may have left the page while it waited.
  (form.isConnected ? form : document.querySelector("#notices"))?.append(problem);
  problem.scrollIntoView({ block: "nearest" });
  return false;
}

/** @param {string} textContent */
const notice = (textContent) =>
  Object.assign(document.createElement("div"), { className: "problem", role: "alert", textContent });

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.method !== "post") return;
  event.preventDefault();
  document.querySelector("#notices")?.replaceChildren();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const unsent = [...(form.closest(".gate")?.querySelectorAll("form") ?? [])].filter((other) => other !== form && hasDraft(other));
  if (unsent.length > 0 && !confirm("You have typed text under another choice, which this answer leaves out. Discard that text?")) return;
  send(form, event.submitter).then((sent) => sent && unsent.forEach(discard));
});

/** Drops a form's text, and its gate if that stayed only for the text's sake. @param {HTMLFormElement} form */
function discard(form) {
  form.reset();
  dropIfStale(form);
}

/** @param {EventTarget | null} within */
function dropIfStale(within) {
  const stale = within instanceof Element && within.closest("[data-stale]");
  if (stale && !hasDraft(stale)) stale.remove();
}

document.addEventListener("keydown", (event) => {
  const target = event.target;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && target instanceof HTMLTextAreaElement) {
    target.form?.requestSubmit();
  } else if (event.key === "Escape" && target instanceof Element) {
    const panel = target.closest("details[open]");
    panel?.removeAttribute("open");
    panel?.querySelector("summary")?.focus();
  }
});

document.addEventListener("click", (event) => {
  const target = event.target;
  if (!(target instanceof Element)) return;
  // By the second click of a double click, the first may have put another button in the same place.
  if (event.detail > 1 && target.closest("button")) return event.preventDefault();
  const panel = target.closest("summary.button")?.parentElement;
  if (panel) setTimeout(() => /** @type {HTMLElement | null} */ (panel.querySelector("input:not([type=hidden]), textarea"))?.focus());
  if (target instanceof HTMLButtonElement && target.classList.contains("suggestion")) {
    const field = target.form?.querySelector("textarea");
    if (!field) return;
    // It takes the place of another suggestion, but only adds to a person's own words.
    const offered = [...(target.parentElement?.children ?? [])].some((other) => other.textContent === field.value);
    field.value = [offered ? "" : field.value.trim(), target.textContent].filter(Boolean).join(" ");
    field.focus();
  }
});

document.addEventListener("input", (event) => dropIfStale(event.target));

document.addEventListener("visibilitychange", follow);
follow();
