// The speaker's window. It copies what the deck has already rendered, and hands its keys back.
const part = (id) => document.getElementById(id);
const shown = {};
let started = Number((sessionStorage.pkStarted ??= Date.now()));

function deck() {
  try {
    return opener?.protokitDeck;
  } catch {
    return null; // That tab has gone to another site.
  }
}

// What a cell shows the class. Of a widget, that is its picture or its question.
function content({ node: cell, model }) {
  const all = (selector) => [...cell.querySelectorAll(selector)];
  const html = (nodes) => nodes.map((node) => `<div>${node.innerHTML}</div>`).join("");
  if (!cell.matches(".jp-CodeCell")) return html(all(".jp-MarkdownOutput"));
  const polls = all(".pk-poll .widget-htmlmath-content");
  if (polls.length) return `<div class="pk-poll">${html(polls)}</div>`;
  const pictures = all(".jp-OutputArea img");
  if (pictures.length) return pictures.map((picture) => picture.outerHTML).join("");
  const code = document.createElement("pre");
  code.textContent = model.sharedModel.getSource();
  return code.outerHTML + html(all(".jp-OutputArea-output"));
}

// The rules for formulas, which MathJax adds to as it meets new symbols, and those for polls.
function borrowedStyle() {
  const ours = (node) => /MJX|\.pk-(poll|option)/.test(node?.textContent);
  const sheets = [...opener.document.styleSheets].filter((sheet) => ours(sheet.ownerNode));
  return sheets.flatMap((sheet) => [...sheet.cssRules].map((rule) => rule.cssText)).join("\n");
}

function fill(id, html) {
  if (shown[id] === html) return false;
  part(id).innerHTML = shown[id] = html;
  for (const details of part(id).querySelectorAll("details")) details.open ||= id === "notes";
  return true;
}

function update() {
  const seconds = Math.floor((Date.now() - started) / 1000);
  const twoDigits = String(seconds % 60).padStart(2, "0");
  part("elapsed").textContent = `${Math.floor(seconds / 60)}:${twoDigits} elapsed`;
  part("clock").textContent = new Date().toLocaleTimeString([], { timeStyle: "short" });
  const view = deck()?.speakerView();
  part("place").textContent = view?.place ?? "No deck is running.";
  if (!view) return;
  const light = opener.document.body.dataset.jpThemeLight !== "false";
  document.documentElement.style.colorScheme = light ? "light" : "dark";
  const parts = ["notes", "slide", "next"];
  const changed = parts.filter((id) => fill(id, view[id].map(content).join("")));
  if (changed.includes("notes")) part("notes").parentNode.scrollTop = 0;
  if (changed.length) part("borrowed").textContent = borrowedStyle();
  const votes = view.slide.map((cell) => cell.node.querySelector(".pk-poll")?.pkNotes ?? "");
  fill("votes", votes.join(""));
  for (const frame of document.querySelectorAll(".frame")) {
    frame.firstChild.style.zoom = frame.clientWidth / 1280;
  }
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || /^s$/i.test(event.key)) return;
  if (deck()?.press(event)) event.preventDefault();
  update();
});
part("elapsed").onclick = () => (sessionStorage.pkStarted = started = Date.now());
setInterval(update, 400);
update();
