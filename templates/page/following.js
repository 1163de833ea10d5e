// A served page asks its server what has changed. The address holds all that a reload must keep.
"use strict";

const FOLLOWING_INTERVAL = 250;

async function follow() {
  const problem = document.getElementById("problem"), { version } = problem.dataset;
  const rows = typeof recording === "undefined" ? 0 : (recording?.size ?? 0);
  let message;
  try {
    const changes = await (await fetch(`changes?version=${version}&rows=${rows}`)).json();
    if (changes.version !== version) return location.reload();
    if (changes.batches.length) takeRows(changes.batches);
    message = changes.error;
  } catch {
    message = "treegen show --serve has stopped, so this page no longer follows the files.";
  }
  if (problem.textContent !== message) problem.textContent = message;
  setTimeout(follow, FOLLOWING_INTERVAL);
}

follow();
