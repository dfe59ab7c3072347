// What the page has to say of a level: that it is loading, what was untidy, or why it was refused.

const box = /** @type {HTMLElement} */ (document.getElementById("notice"));
const MOST_LINES = 4;
let timer = 0;

/** The core advises those who have its command line and its scenes. @type {[RegExp, string][]} */
const ADVICE = [
  [/use --scale (\S+), or `scale: \S+` in a scene/, "set Scale to $1"],
  [/; move it, or shrink it with --scale or `scale`/, ""],
  [/; a scene names one with `map`/, ", which this page does not take"],
  [/; move that file beside the level, or export a \.glb/, "; export a .glb"],
  [/`scale` must be/, "Scale must be"],
];

/** Shows some lines until they are clicked, or have had time to be read. @param {string[]} lines */
export function notify(lines, { stays = false } = {}) {
  const shown = lines.slice(0, MOST_LINES).map((line) => ADVICE.reduce((text, it) => text.replace(...it), line));
  if (lines.length > MOST_LINES) shown.push(`and ${lines.length - MOST_LINES} more`);
  box.textContent = shown.join("\n");
  clearTimeout(timer);
  if (!stays) timer = window.setTimeout(() => notify([], { stays: true }), 4000 + 40 * box.textContent.length);
}

box.addEventListener("click", () => notify([]));
