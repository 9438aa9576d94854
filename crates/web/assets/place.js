// The way back from the past leads to the turn that is being read, however far the reader has scrolled.

import { all, closest, isOnScreen } from "./dom.js";

document.addEventListener("click", ({ target }) => {
  const link = closest(target, "a[data-keeps-place]");
  if (!(link instanceof HTMLAnchorElement)) return;
  const inView = all(document, ".turn").filter(isOnScreen);
  const turn = inView.find(({ id }) => link.hash === `#${id}`) ?? inView.at(Math.floor(inView.length / 2));
  if (!turn) return;
  link.search = turn.id.replace("-", "=");
  link.hash = turn.id;
});
