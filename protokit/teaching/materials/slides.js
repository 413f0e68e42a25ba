// [size of the text, zoom], in the order tried: the text gives way before the pictures do.
const SIZES = [30, 28, 26].map((text) => [text, 1]);
for (let percent = 100; percent >= 40; percent -= 2) SIZES.push([24, percent / 100]);

// Shrink a slide until all of it is on the screen.
function fit() {
  const slide = Reveal.getCurrentSlide();
  const content = slide.querySelector(".content");
  const fits = () =>
    content.getBoundingClientRect().bottom <= slide.getBoundingClientRect().bottom - 8 &&
    content.scrollWidth <= content.clientWidth + 1;
  for (const [text, zoom] of SIZES) {
    content.style.setProperty("--text", `${text}px`);
    content.style.zoom = zoom;
    if (fits()) break;
  }
}

Reveal.initialize({
  width: 1280,
  height: 720,
  margin: 0,
  center: false,
  controls: false,
  hash: true,
  slideNumber: "c/t",
  transition: "none",
  scrollActivationWidth: 0,
  plugins: [RevealNotes],
})
  .then(() => MathJax.startup.promise)
  .then(() => {
    // The speaker's window lacks the style that hides each formula's twin for screen readers.
    document.querySelectorAll(".notes mjx-assistive-mml").forEach((twin) => twin.remove());
    fit();
    Reveal.on("slidechanged", fit);
    document.addEventListener("toggle", fit, true);
    document.body.dataset.ready = "true";
  });
