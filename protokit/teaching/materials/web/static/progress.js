// The learner's one record in this browser, shared by the book and the notebooks. It is a progress
// file (docs/formats.md), kept in localStorage.
window.protokitProgress = (() => {
  // Several sites can share an origin, as on GitHub Pages.
  const KEY = `protokit-progress:${new URL("..", document.currentScript.src).pathname}`;
  const [VERSION, KINDS] = [2, ["quiz", "practice"]];
  const UNSAVED = "This was not saved, because this browser lets the site store nothing more.";

  function text() {
    return localStorage.getItem(KEY) ?? JSON.stringify({ version: VERSION, quiz: {}, practice: {} });
  }

  // The twin of history.combine. It throws, and stores nothing, if either record is unusable.
  function merge(other) {
    const mine = JSON.parse(text());
    if (![1, VERSION].includes(other.version) || mine.version !== VERSION) throw new TypeError();
    for (const kind of KINDS) {
      for (const [item, entry] of Object.entries(other[kind])) {
        const theirs = other.version === 1 ? { earlier: entry, log: [] } : entry;
        const own = Object.hasOwn(mine[kind], item) ? mine[kind][item] : { log: [] };
        const attempts = [...own.log, ...theirs.log].map(({ time, correct, slips }) => {
          if (isNaN(Date.parse(time)) || typeof correct !== "boolean") throw new TypeError();
          return JSON.stringify({ time, correct, slips: slips.map(String) });
        });
        const later = (theirs.earlier?.attempts ?? 0) > (own.earlier?.attempts ?? 0);
        const { earlier } = later ? theirs : own;
        if (later && isNaN(Date.parse(earlier.last_time))) throw new TypeError();
        const log = [...new Set(attempts)].sort().map((attempt) => JSON.parse(attempt));
        if (earlier || log.length) mine[kind][item] = { earlier, log };
      }
    }
    localStorage.setItem(KEY, JSON.stringify(mine));
  }

  function record(kind, item, { correct, slips }) {
    const log = [{ time: new Date().toISOString().replace("Z", "000+00:00"), correct, slips }];
    try {
      merge({ version: VERSION, quiz: {}, practice: {}, [kind]: { [item]: { log } } });
      return true;
    } catch {
      return false;
    }
  }

  function summary(kind, item) {
    try {
      const { earlier, log } = JSON.parse(text())[kind][item];
      return {
        attempts: (earlier?.attempts ?? 0) + log.length,
        first: earlier?.first_correct ?? log[0].correct,
        last: log.at(-1)?.correct ?? earlier.last_correct,
      };
    } catch {
      return null;
    }
  }

  // The page "Your progress".
  addEventListener("DOMContentLoaded", () => {
    const page = document.getElementById("pk-progress");
    if (!page) return;
    const status = page.querySelector("[role=status]");
    function show() {
      for (const cell of page.querySelectorAll("[data-items]")) {
        const items = cell.dataset.items.split(" ");
        const right = items.filter((item) => summary(cell.dataset.kind, item)?.last);
        cell.textContent = `${right.length} of ${items.length}`;
      }
    }
    page.querySelector("button").onclick = () => {
      const href = URL.createObjectURL(new Blob([text()], { type: "application/json" }));
      Object.assign(document.createElement("a"), { href, download: "protokit-progress.json" }).click();
    };
    page.querySelector("input").onchange = async ({ target }) => {
      try {
        merge(JSON.parse(await target.files[0].text()));
        status.textContent = "Merged.";
      } catch (error) {
        const unreadable = "That is not a progress file of this version. Export it again.";
        status.textContent = error instanceof DOMException ? UNSAVED : unreadable;
      }
      target.value = "";
      show();
    };
    show();
    addEventListener("storage", show);
  });

  return { KEY, UNSAVED, text, merge, record, summary };
})();
