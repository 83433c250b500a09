// Django's search box and its choosers have no name that a screen reader can say. The choosers exist only once loaded.
addEventListener("load", () => {
  document.getElementById("searchbar")?.setAttribute("aria-label", "Search");
  if (!window.django?.jQuery) return;
  django.jQuery(() => {
    for (const select of document.querySelectorAll("select.admin-autocomplete")) {
      for (const part of select.nextElementSibling.querySelectorAll("[role]:not([role=presentation]), input")) {
        part.setAttribute("aria-label", select.labels[0].textContent);
      }
    }
  });
});
