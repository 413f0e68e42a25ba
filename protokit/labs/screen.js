const KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Enter", "n", "N", "p", "P"];
const PATIENCE_MS = 4000;

function add(parent, tag, className) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

// One event is with the kernel at a time. While it is, a newer move replaces a waiting one, so
// the picture follows the pointer instead of replaying its path.
function mailbox(model, notice) {
  const waiting = [];
  let timer = null;
  function next() {
    clearTimeout(timer);
    timer = null;
    notice.hidden = true;
    if (waiting.length === 0) return;
    timer = setTimeout(() => (notice.hidden = false), PATIENCE_MS);
    model.send(waiting.shift());
  }
  model.on("msg:custom", next);
  return (event) => {
    if (event.droppable && waiting.at(-1)?.droppable) waiting.pop();
    waiting.push(event);
    if (timer === null) next();
  };
}

function listen(picture, post) {
  const at = (event) => {
    const box = picture.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
  };
  picture.tabIndex = 0;
  picture.classList.add("pk-touchable");
  // Keeps JupyterLab's own shortcuts, such as the arrow keys, off the picture.
  picture.dataset.lmSuppressShortcuts = "true";
  picture.addEventListener("mousedown", (event) => event.stopPropagation());
  picture.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    event.preventDefault();
    picture.focus({ preventScroll: true });
    picture.setPointerCapture(event.pointerId);
    post({ type: "press", at: at(event) });
  });
  picture.addEventListener("pointermove", (event) => {
    if (picture.hasPointerCapture(event.pointerId)) {
      post({ type: "drag", at: at(event), droppable: true });
    }
  });
  picture.addEventListener("keydown", (event) => {
    if (!KEYS.includes(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    post({ type: "key", key: event.key, shift: event.shiftKey, droppable: event.repeat });
  });
}

function render({ model, el }) {
  const stage = add(el, "div", "pk-stage");
  const picture = add(stage, "img", "pk-picture");
  const readout = add(el, "div", "pk-readout");
  const notice = add(el, "div", "pk-notice");
  picture.draggable = false;
  picture.alt = model.get("alt");
  picture.width = model.get("width");
  readout.setAttribute("role", "status");
  notice.hidden = true;
  notice.textContent = "Waiting for Python. If the kernel was restarted, run this cell again.";

  function showPicture() {
    URL.revokeObjectURL(picture.src);
    picture.src = URL.createObjectURL(new Blob([model.get("picture")], { type: "image/jpeg" }));
  }
  const showReadout = () => (readout.textContent = model.get("readout"));
  model.on("change:picture", showPicture);
  model.on("change:readout", showReadout);
  showPicture();
  showReadout();

  const post = mailbox(model, notice);
  if (model.get("hint")) {
    add(el, "div", "pk-hint").textContent = model.get("hint");
    stage.setAttribute("role", "application");
    stage.setAttribute("aria-label", model.get("hint"));
    listen(stage, post);
  }
  if (devicePixelRatio > 1) post({ type: "sharpen", ratio: devicePixelRatio });
  return () => URL.revokeObjectURL(picture.src);
}

// The arrow keys belong to a menu or slider that has the focus; JupyterLab would change the cell.
function initialize() {
  function claimArrows({ target, key }) {
    if (target.closest?.(".pk-controls")) {
      target.toggleAttribute("data-lm-suppress-shortcuts", key.startsWith("Arrow"));
    }
  }
  window.addEventListener("keydown", claimArrows, true);
  return () => window.removeEventListener("keydown", claimArrows, true);
}

export default { initialize, render };
