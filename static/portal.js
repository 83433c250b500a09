// Small comforts. Every page also works without them.

for (const field of document.querySelectorAll("[data-time-zone]")) {
  field.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.copy) return;
  const source = document.getElementById(target.dataset.copy);
  getSelection().selectAllChildren(source);
  // Over plain HTTP there is no clipboard, and the selection has to do.
  await navigator.clipboard?.writeText(source.textContent);
  target.textContent = navigator.clipboard ? "Copied" : "Selected";
  setTimeout(() => (target.textContent = "Copy"), 2000);
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-select-all]")) return;
  for (const box of target.form.querySelectorAll("input[name=id]")) box.checked = target.checked;
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.target.matches("input:not([type=checkbox]), textarea, select")) {
    event.preventDefault();
    search.focus();
  }
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) {
    event.target.form.requestSubmit();
  }
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.verb !== "get" || detail.elt.tagName !== "FORM") return;
  for (const [name, value] of [...detail.formData]) if (!value) detail.formData.delete(name);
  // A new filter starts from the first page. A live update stays on the one that is being read.
  const page = new URLSearchParams(location.search).get("page");
  if (page && detail.triggeringEvent?.type.startsWith("live:")) detail.formData.set("page", page);
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  document.getElementById("unreachable").hidden = [200, 400].includes(detail.xhr.status);
});

// Swapping in the same rows again would drop a text selection, or a click that is under way.
const shown = new Map([...document.querySelectorAll("[data-refreshed]")].map((part) => [part, part.innerHTML]));
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!shown.has(detail.target) || !detail.shouldSwap) return;
  const reply = new DOMParser().parseFromString(detail.serverResponse, "text/html");
  // Not `.id`, which on a form means its field of that name.
  const fresh = reply.getElementById(detail.target.getAttribute("id"))?.innerHTML;
  const live = detail.requestConfig.triggeringEvent?.type.startsWith("live:");
  if (live && fresh === shown.get(detail.target)) detail.shouldSwap = false;
  shown.set(detail.target, fresh);
});
