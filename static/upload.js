// Sends a file in chunks, so that no request is large and a dropped connection costs one chunk.

(() => {
  const form = document.getElementById("upload");
  const input = form.elements.file;
  const button = form.querySelector("button");
  const error = document.getElementById("upload-error");
  const ATTEMPTS = 5;
  let shownAt = 0;

  input.multiple = true;

  async function post(url, body, attempts = 1) {
    const headers = { "X-CSRFToken": form.elements.csrfmiddlewaretoken.value };
    for (let attempt = 1; ; attempt++) {
      const response = await fetch(url, { method: "POST", headers, body, redirect: "manual" }).catch(() => null);
      if (response && response.status < 500) return answerIn(response);
      if (attempt === attempts) throw new Error("MemoryHub did not answer, or the file cannot be read. Try again.");
      await new Promise((resume) => setTimeout(resume, 1000 * attempt));
    }
  }

  async function answerIn(response) {
    const answer = await response.json().catch(() => null);
    if (response.ok && answer) return answer;
    if (response.status === 413 && !answer) throw new Error("A proxy in front of MemoryHub refuses requests of 4 MB.");
    throw new Error(answer?.detail ?? "You may have been logged out. Reload this page and try again.");
  }

  async function send(file) {
    const { url, chunk_bytes: size } = await post(form.dataset.begin, new URLSearchParams({
      name: file.name,
      size: file.size,
      modified_at: new Date(file.lastModified).toISOString(),
      project: form.elements.project.value,
      mem0_user: form.elements.mem0_user.value,
    }));
    for (let number = 0; number * size < file.size; number++) {
      if (Date.now() - shownAt > 500) show();
      await post(`${url}/${number}`, file.slice(number * size, (number + 1) * size), ATTEMPTS);
    }
  }

  function show() {
    shownAt = Date.now();
    document.body.dispatchEvent(new Event("upload:progress"));
  }

  const holdPage = (event) => event.preventDefault();

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    button.disabled = error.hidden = true;
    addEventListener("beforeunload", holdPage);
    const failures = [];
    for (const file of [...input.files]) await send(file).catch(({ message }) => failures.push(`${file.name}: ${message}`));
    removeEventListener("beforeunload", holdPage);
    error.textContent = failures.join(" ");
    error.hidden = !failures.length;
    button.disabled = false;
    input.value = "";
    show();
  });

  // Cancelling one import must not leave the page, and so break off the upload of another.
  document.getElementById("imports").addEventListener("submit", async (event) => {
    if (!button.disabled) return;
    event.preventDefault();
    await fetch(event.target.action, { method: "POST", body: new FormData(event.target), redirect: "manual" });
    show();
  });
})();
