// The program has drawn each figure, with users' names escaped. Those of one kind share a place, with a choice among them.
function charts(figures) {
  const place = (kind) => {
    const alike = figures.filter((figure) => figure.kind === kind);
    const choice = element("select", { "aria-label": "Configurations" }, alike.map((figure, value) => element("option", { value }, figure.case)));
    const plot = element("div");
    choice.onchange = () => {
      const { svg, file } = alike[choice.value];
      const save = element("a", { download: file, href: `data:image/svg+xml,${encodeURIComponent(svg)}` }, "Save as SVG");
      plot.replaceChildren(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement, save);
    };
    choice.onchange();
    return element("div", { class: "chart" }, alike.length > 1 ? choice : null, plot);
  };
  return element("div", { class: "charts" }, [...new Set(figures.map((figure) => figure.kind))].map(place));
}
