// A button that sends the answer in its question's form to the kernel. The form itself belongs
// to an HTMLMath widget, which is what typesets the formulas.
function render({ model, el }) {
  const button = el.appendChild(document.createElement("button"));
  button.className = "jupyter-widgets jupyter-button widget-button";
  button.textContent = "Check";
  button.addEventListener("click", () => {
    const form = el.closest(".pk-question").querySelector("form");
    const chosen = [...form.querySelectorAll(":checked")].map((input) => Number(input.value));
    model.send({ answer: form.querySelector("[type=text]")?.value ?? chosen });
  });
}

export default { render };
