for (const button of document.querySelectorAll("button[data-save]")) {
  button.addEventListener("click", () => {
    const figure = button.closest("figure");
    // The byte-order mark tells a spreadsheet that the names are UTF-8.
    const [text, type] =
      button.dataset.save === "svg"
        ? [new XMLSerializer().serializeToString(figure.querySelector("svg")), "image/svg+xml"]
        : ["\uFEFF" + figure.dataset.csv, "text/csv"];
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type }));
    link.download = `${figure.id}.${button.dataset.save}`;
    link.click();
  });
}
