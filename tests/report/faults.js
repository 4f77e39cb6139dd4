// What a reader would find wrong with the page's text: cut off, overlapping, repeated, tiny or faint.
() => {
  document.querySelectorAll("details").forEach((details) => (details.open = true));
  const faults = [], pieces = [], root = document.documentElement;
  for (const box of [root, ...document.querySelectorAll(".fit")])
    if (box.scrollWidth > box.clientWidth + 1) faults.push(`scrolls sideways: ${box.tagName}`);
  for (const chart of document.querySelectorAll("figure")) {
    const names = [...chart.querySelectorAll("text, li span")].map((label) => label.textContent);
    names.forEach((name, k) => {
      if (/\p{L}/u.test(name) && names.indexOf(name) < k) faults.push(`repeated: ${name}`);
    });
  }

  const memoised = (compute, known = new Map()) => (key) =>
    known.get(key) ?? known.set(key, compute(key)).get(key);
  const channels = memoised((colour) => colour.match(/[\d.]+/g).map(Number));
  const behind = memoised((element) => {
    if (!element) return [255, 255, 255];
    const [r, g, b, alpha = 1] = channels(getComputedStyle(element).backgroundColor);
    const under = behind(element.parentElement);
    return alpha ? [r, g, b].map((value, k) => alpha * value + (1 - alpha) * under[k]) : under;
  });
  const boxOf = memoised((element) => element.getBoundingClientRect());
  const grey = (rgb) => [0.2126, 0.7152, 0.0722].reduce(
    (sum, weight, k) => sum + weight * ((rgb[k] / 255 + 0.055) / 1.055) ** 2.4, 0.05);

  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (walker.nextNode()) {
    const node = walker.currentNode, parent = node.parentElement, text = node.data.trim();
    if (!text || !parent.checkVisibility() || parent.closest(".skip, .unseen")) continue;
    const style = getComputedStyle(parent), svg = parent.closest("svg");
    const size = parseFloat(style.fontSize) * (svg ? svg.getScreenCTM().a : 1);
    if (size < 9.9) faults.push(`tiny: ${text}`);
    const greys = [grey(channels(svg ? style.fill : style.color)), grey(behind(parent))];
    if (Math.max(...greys) / Math.min(...greys) < 3.9) faults.push(`faint: ${text}`);
    const frame = boxOf(svg ?? parent.closest("td, table, body"));
    range.selectNodeContents(node);
    for (const { left, right, top, bottom } of range.getClientRects()) {
      // A line's box is taller than its letters.
      const ink = { left, right, top: top + size / 5, bottom: bottom - size / 5, node, text };
      if (left < frame.left - 1 || right > frame.right + 1 || ink.top < frame.top - 1 || ink.bottom > frame.bottom + 1)
        faults.push(`clipped: ${text}`);
      pieces.push(ink);
    }
  }
  pieces.sort((a, b) => a.top - b.top).forEach((a, k) => {
    for (let n = k + 1; n < pieces.length && pieces[n].top < a.bottom - 0.5; n++) {
      const b = pieces[n];
      if (a.node !== b.node && Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5)
        faults.push(`overlap: ${a.text} | ${b.text}`);
    }
  });
  return faults;
}
