// Acts only while jupyterlab-deck presents a notebook. It fits each slide to the screen and turns a
// whole slide at each key press, where jupyterlab-deck would stop at every cell.
const STYLE = new URL("deck.css", import.meta.url);
const TURNS = { ArrowRight: 1, PageDown: 1, Space: 1, ArrowLeft: -1, PageUp: -1 };
// [size of the text, zoom], in the order tried: the text gives way before the pictures do.
const SIZES = [30, 28, 26].map((text) => [text, 1]);
for (let percent = 100; percent >= 40; percent -= 2) SIZES.push([24, percent / 100]);

const kind = (cell) => cell.model.getMetadata("slideshow")?.slide_type;
const hidden = (cell) => ["notes", "skip"].includes(kind(cell));

function activate(app) {
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: STYLE });
  document.head.append(link);

  function presented() {
    const panel = app.shell.currentWidget;
    const on = document.body.dataset.jpDeckMode === "presenting" && panel?.hasClass("jp-Deck");
    return on && panel.content?.activeCell ? panel.content : null;
  }

  // The cells at which something new comes on the screen.
  function stops(notebook) {
    const starts = ["slide", "subslide", "fragment"];
    return notebook.widgets.flatMap((cell, i) => (!i || starts.includes(kind(cell)) ? [i] : []));
  }

  function turn(notebook, step) {
    const all = stops(notebook);
    const here = all.findLastIndex((i) => i <= notebook.activeCellIndex);
    notebook.deselectAll();
    notebook.activeCellIndex = all[Math.max(0, Math.min(here + step, all.length - 1))];
    notebook.mode = "command";
    notebook.node.focus({ preventScroll: true });
  }

  function onKey(event) {
    const notebook = presented();
    if (notebook && event.code === "Escape" && event.shiftKey) app.commands.execute("deck:stop");
    if (!notebook || !(event.code in TURNS)) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // Controls and labs keep the arrow keys and the space bar. A clicker's page keys always turn.
    const own = ".jp-OutputArea-output *, .cm-editor, input, textarea, select, button, summary";
    if (event.target.closest(".lm-CommandPalette, .jp-Dialog, .lm-Menu")) return;
    if (!event.code.startsWith("Page") && event.target.closest(own)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    turn(notebook, event.code === "Space" && event.shiftKey ? -1 : TURNS[event.code]);
  }

  function onClick(event) {
    const notebook = presented();
    const arrow = event.target.closest(".jp-Deck-Remote button");
    const step = arrow?.matches(".jp-deck-mod-direction-forward") ? 1 : -1;
    if (!notebook || !arrow?.matches("[class*=jp-deck-mod-direction]")) return;
    event.stopImmediatePropagation();
    turn(notebook, step);
  }

  // Slides are laid out for 1280 × 720. Take the largest size at which all is seen.
  function fit(notebook, slide) {
    const full = Math.min(innerWidth / 1280, innerHeight / 720);
    const wide = (node) => node.scrollWidth > node.clientWidth + 2;
    const parts = ".jp-MarkdownOutput, .jp-OutputArea-output, .cm-scroller, pre";
    const fits = () =>
      slide.at(-1).getBoundingClientRect().bottom <= innerHeight - 8 &&
      !slide.some((cell) => [...cell.querySelectorAll(parts)].some(wide));
    for (const [text, share] of SIZES) {
      document.body.style.setProperty("--pk-text", `${text}px`);
      document.body.style.setProperty("--pk-zoom", full * share);
      notebook.node.querySelector(".jp-WindowedPanel-outer").scrollTop = 0;
      if (fits()) break;
    }
  }

  // Pictures, formulas and widgets arrive late and change size, so look again at every frame.
  let fitted = "";
  function watch() {
    if (document.body.dataset.jpDeckMode !== "presenting") return;
    requestAnimationFrame(watch);
    const notebook = presented();
    if (!notebook) return;
    // This mode, the default in JupyterLab 4.4, removes cells that it believes are out of view.
    if (notebook.notebookConfig.windowingMode === "full") {
      notebook.notebookConfig = { ...notebook.notebookConfig, windowingMode: "none" };
    }
    if (hidden(notebook.activeCell)) turn(notebook, 0); // jupyterlab-deck would show nothing.
    const slide = [...notebook.node.querySelectorAll(".jp-deck-mod-onscreen")];
    const state = () =>
      [innerWidth, innerHeight, notebook.activeCellIndex, slide.map((c) => c.offsetHeight)].join();
    if (slide.length && state() !== fitted) {
      fit(notebook, slide);
      fitted = state();
    }
  }

  window.addEventListener("keydown", onKey, true);
  window.addEventListener("click", onClick, true);
  new MutationObserver(() => {
    fitted = "";
    watch();
  }).observe(document.body, { attributeFilter: ["data-jp-deck-mode"] });
}

export default activate;
