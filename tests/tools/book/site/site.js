// What the book adds to mdBook's pages: diagrams, and use by the keyboard alone.

// Mermaid is large, so only a page that has a diagram loads it. Such pages stand beside it.
if (document.querySelector("[data-diagram]")) {
  const script = Object.assign(document.createElement("script"), { src: "mermaid.min.js" });
  script.onload = async () => {
    const mermaid = Reflect.get(window, "mermaid");
    mermaid.initialize({ startOnLoad: false, sequence: { mirrorActors: false, actorMargin: 24, height: 44 } });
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
