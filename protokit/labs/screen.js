const KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Enter", "n", "N", "p", "P"];

function listen(picture, post) {
  const at = (event) => {
    const box = picture.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
  };
  picture.tabIndex = 0;
  picture.classList.add("pk-touchable");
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
    if (!KEYS.includes(event.key) || !isPlain(event)) return;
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

export default { initialize: claimPlainKeys, render };
