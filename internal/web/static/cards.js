// Moves the board's cards, by dragging and by the arrow keys. Either way it
// presses a button of the card's own form, and the server draws the result.
"use strict";

{
  /** @type {Record<string, string | undefined>} */
  const directions = { ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right" };

  // These two are outside the body, where no update of the page removes them.
  const marker = Object.assign(document.createElement("div"), { className: "drop-marker", hidden: true });
  const announcer = Object.assign(document.createElement("div"), { className: "announcer", role: "status" });
  document.documentElement.append(marker, announcer);

  /** The id of the card that is being dragged. An update may replace its element meanwhile. */
  let dragged = "";

  /** The card that was sent somewhere, and where it was then. @type {{id: string, from: string} | undefined} */
  let moving;

  /** @param {EventTarget | null} target */
  const cardOf = (target) => (target instanceof Element ? /** @type {HTMLElement | null} */ (target.closest(".story[draggable]")) : null);

  /** @param {Element} column */
  const cardsOf = (column) => /** @type {HTMLElement[]} */ ([...column.querySelectorAll(":scope > .story")]);

  /** Says where a card is, in words. @param {HTMLElement} card */
  const positionOf = (card) => {
    const column = card.closest(".column");
    if (!column) return "";
    const cards = cardsOf(column);
    return `${column.ariaLabel}, ${cards.indexOf(card) + 1} of ${cards.length}`;
  };

  /**
   * Finds where the dragged card would go: its column, and the card that it would come before.
   * @param {DragEvent} event
   */
  const targetOf = (event) => {
    const column = event.target instanceof Element && event.target.closest("[data-place]");
    if (!dragged || !(column instanceof HTMLElement)) return undefined;
    const cards = cardsOf(column);
    const next = cards.find((card) => {
      const box = card.getBoundingClientRect();
      return event.clientY < box.top + box.height / 2;
    });
    return { column, next, last: cards.at(-1) ?? column.firstElementChild };
  };

  const endDrag = () => {
    dragged = "";
    marker.hidden = true;
  };

  document.addEventListener("dragstart", (event) => {
    const card = cardOf(event.target);
    if (!card || !event.dataTransfer) return;
    dragged = card.id;
    event.dataTransfer.effectAllowed = "move";
    event.dataTransfer.clearData(); // A drag that began on a link would carry the board's token.
    event.dataTransfer.setData("text/plain", card.querySelector("h3 a")?.textContent ?? "");
  });

  /** @param {DragEvent} event */
  const hover = (event) => {
    const target = targetOf(event);
    marker.hidden = !target;
    if (!target) return;
    event.preventDefault();
    const box = (target.next ?? target.last ?? target.column).getBoundingClientRect();
    const halfGap = 5;
    marker.style.left = `${box.left}px`;
    marker.style.width = `${box.width}px`;
    marker.style.top = `${target.next ? box.top - halfGap : box.bottom + halfGap}px`;
  };
  document.addEventListener("dragenter", hover);
  document.addEventListener("dragover", hover);
  document.addEventListener("dragend", endDrag);

  document.addEventListener("drop", (event) => {
    const target = targetOf(event);
    const button = document.getElementById(dragged)?.querySelector(".move-anywhere");
    endDrag();
    if (!target || !(button instanceof HTMLButtonElement)) return;
    event.preventDefault();
    button.value = `${target.column.dataset.place}:${target.next?.dataset.story ?? ""}`;
    button.form?.requestSubmit(button);
  });

  document.addEventListener("keydown", (event) => {
    const card = cardOf(event.target);
    const direction = directions[event.key];
    if (!card || !direction || event.altKey || event.ctrlKey || event.metaKey) return;
    // On a card's links and other buttons, the arrows still scroll.
    if (event.target !== card && !card.querySelector(".moves:focus-within")) return;
    event.preventDefault();
    const button = card.querySelector(`.move-${direction}`);
    if (button instanceof HTMLButtonElement) button.form?.requestSubmit(button);
  });

  document.addEventListener("submit", (event) => {
    const card = cardOf(event.target);
    const isMove = event.target instanceof Element && event.target.matches(".moves");
    moving = card && isMove ? { id: card.id, from: positionOf(card) } : undefined;
  });

  // A card that changes columns is drawn anew, so the focus has to follow it.
  new MutationObserver(() => {
    const card = moving && document.getElementById(moving.id);
    if (!card || positionOf(card) === moving?.from) return;
    moving = undefined;
    announcer.textContent = positionOf(card);
    const lost = document.activeElement?.matches("body, main");
    if (lost) card.focus();
    else if (card.matches(":focus-within")) card.scrollIntoView({ block: "nearest" });
  }).observe(document.body, { childList: true, subtree: true });
}
