// A list of checkboxes. One click chooses an entry or clears it, with no key held down.
function render({ model, el }) {
  const list = document.createElement("fieldset");
  list.style.cssText =
    "width: 190px; height: 100px; overflow: auto; min-width: 0; margin: 2px; padding: 0 6px;" +
    "border: 1px solid var(--jp-border-color1, gray); color: var(--jp-ui-font-color1, inherit)";
  let boxes = [];
  const mark = () => boxes.forEach((box) => (box.checked = model.get("value").includes(box.value)));
  const fill = () => {
    const legend = document.createElement("legend");
    legend.textContent = model.get("description");
    list.replaceChildren(legend);
    boxes = model.get("options").map((name) => {
      const box = Object.assign(document.createElement("input"), { type: "checkbox", value: name });
      const label = document.createElement("label");
      label.style.cssText = "display: block; white-space: nowrap";
      label.append(box, name);
      list.append(label);
      return box;
    });
    mark();
  };
  list.onchange = () => {
    model.set("value", boxes.filter((box) => box.checked).map((box) => box.value));
    model.save_changes();
  };
  model.on("change:options", fill);
  model.on("change:value", mark);
  fill();
  el.append(list);
}

export default { render };
