// Every page works without this file. It adds copying, local times and live updates.
"use strict";

const here = document.body.dataset.here;
// A reload should not repeat a form, a message or a revealed secret.
history.replaceState(null, "", here + location.hash);

const clock = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium", timeStyle: "medium" });

function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time")) time.textContent = clock.format(new Date(time.dateTime));
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  try {
    await navigator.clipboard.writeText(source.textContent);
  } catch {
    // Plain HTTP and most iframes have no clipboard API.
    getSelection().selectAllChildren(source);
    if (!document.execCommand("copy")) return;
  }
  button.dataset.label ??= button.textContent;
  button.textContent = button.dataset.copied;
  setTimeout(() => (button.textContent = button.dataset.label), 2000);
});

// A test can take seconds. Show that it is under way, and let no second click send it twice.
document.addEventListener("submit", (event) => {
  if (event.target.querySelector("[aria-busy]")) event.preventDefault();
  else event.submitter?.setAttribute("aria-busy", "true");
});
addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("[aria-busy]")) button.removeAttribute("aria-busy");
});

// Regions marked data-live are replaced when the server draws them differently.
const drawn = new Map([...document.querySelectorAll("[data-live]")].map((region) => [region.id, region.outerHTML]));
const interval = document.querySelector("[data-slow]") ? 10000 : 2500;

function inUse(region) {
  const selection = getSelection();
  return region.querySelector("select:focus, [aria-busy]") || (!selection.isCollapsed && selection.containsNode(region, true));
}

function redraw(page) {
  for (const [id, html] of drawn) {
    const [shown, fresh] = [document.getElementById(id), page.getElementById(id)];
    if (!fresh || fresh.outerHTML === html || inUse(shown)) continue;
    if (fresh.hasAttribute("data-live")) drawn.set(id, fresh.outerHTML);
    else drawn.delete(id);
    const focused = shown.contains(document.activeElement) && document.activeElement.href;
    showLocalTimes(fresh);
    shown.replaceWith(fresh);
    [...fresh.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
  }
}

async function refresh() {
  const started = performance.now();
  if (!document.hidden) {
    const response = await fetch(here, { redirect: "manual" }).catch(() => null);
    document.body.classList.toggle("stale", !response?.ok);
    // Signed out, expired or deleted: leave what is on screen, and stop asking.
    if (response && !response.ok && response.status < 500) return;
    if (response?.ok) redraw(new DOMParser().parseFromString(await response.text().catch(() => ""), "text/html"));
  }
  // A slow server is asked less often.
  if (drawn.size) setTimeout(refresh, Math.max(interval, 10 * (performance.now() - started)));
}

showLocalTimes(document);
if (drawn.size) setTimeout(refresh, interval);
