// A file chooser that reports a file's size first, and sends its bytes only if they will arrive.
function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  const button = Object.assign(document.createElement("button"), { textContent: "Upload a table" });
  input.accept = ".csv,.tsv,.txt,.xlsx";
  button.className = "jupyter-widgets jupyter-button widget-button";
  button.onclick = () => input.click();
  input.onchange = async () => {
    const [file] = input.files;
    if (!file) return;
    const buffers = file.size <= model.get("limit") ? [await file.arrayBuffer()] : [];
    model.send({ name: file.name, size: file.size }, undefined, buffers);
    input.value = ""; // so that the same file can be chosen again after it was corrected
  };
  el.append(button, input);
}

export default { render };
