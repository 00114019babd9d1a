// What the book adds to mdBook's pages: diagrams, scenes, and use by the keyboard alone.

// Mermaid is large, so only a page that has a diagram loads it. Such pages stand beside it.
if (document.querySelector("[data-diagram]")) {
  const script = Object.assign(document.createElement("script"), { src: "mermaid.min.js" });
  script.onload = async () => {
    const mermaid = Reflect.get(window, "mermaid");
    mermaid.initialize({ startOnLoad: false, sequence: { mirrorActors: false, actorMargin: 24, height: 44, width: 110, diagramMarginX: 10 } });
    for (const [number, place] of document.querySelectorAll("[data-diagram]").entries()) {
      place.innerHTML = (await mermaid.render(`diagram-${number}`, place.getAttribute("data-diagram"))).svg;
      const svg = /** @type {SVGSVGElement} */ (place.firstElementChild);
      svg.style.minWidth = `${0.7 * svg.viewBox.baseVal.width}px`; // its 16 px labels stay legible
    }
    // The diagrams have changed the page's height since the browser went to the anchor.
    document.querySelector(":target")?.scrollIntoView();
  };
  document.head.append(script);
}

for (const picture of document.querySelectorAll(".picture, main p:has(> img)"))
  picture.addEventListener("click", () => picture.classList.toggle("whole"));

// A scene takes the wheel and the keys only from a press of its button until the reader leaves it.
for (const player of document.querySelector("main")?.querySelectorAll("iframe") ?? []) {
  const leave = () => {
    if (document.activeElement === player) player.parentElement?.focus({ preventScroll: true });
    player.inert = true;
  };
  player.nextElementSibling?.addEventListener("click", () => {
    player.inert = false;
    player.focus();
  });
  addEventListener("focus", leave);
  addEventListener("message", (event) => event.data === "escape" && leave());
  new IntersectionObserver(([seen]) => seen.isIntersecting || leave()).observe(player);
}

document.body.insertAdjacentHTML("afterbegin", '<a class="skip" href="#mdbook-content">Skip to the text</a>');

// mdBook's sidebar button is a label, which takes no keys.
const toggle = /** @type {HTMLElement} */ (document.getElementById("mdbook-sidebar-toggle"));
Object.assign(toggle, { tabIndex: 0, role: "button" }).addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  toggle.click();
  if (toggle.ariaExpanded === "true") /** @type {HTMLElement} */ (document.querySelector(".chapter .active")).focus();
});

// Left and Right scroll what is wide. mdBook would turn the page.
addEventListener("keydown", (event) => /^Arrow(Left|Right)$/.test(event.key) && event.stopPropagation(), true);
