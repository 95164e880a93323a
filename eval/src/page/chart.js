const SERIES_COLOURS = ["#ff9a4d", "#5cc8ff", "#8fdc6e", "#ff7ab8", "#ffd966", "#b79cff", "#5fe0c8", "#f0857d", "#9db4d6", "#c8a878"];
const PLOT = { width: 560, height: 320, left: 56, right: 18, top: 12, bottom: 42 };

const seriesColour = (at) => SERIES_COLOURS[at % SERIES_COLOURS.length];
const compact = (number) => number.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });

// Maps values to `from`..`to`, and offers round values to mark.
function axis(values, from, to, logarithmic) {
  const [warp, unwarp] = logarithmic ? [Math.log10, (power) => 10 ** power] : [Number, Number];
  const least = warp(values.reduce((a, b) => Math.min(a, b)));
  const most = warp(values.reduce((a, b) => Math.max(a, b)));
  const margin = (most - least) * 0.05 || 0.2;
  const [low, high] = [least - margin, most + margin];
  const power = 10 ** Math.floor(Math.log10((unwarp(high) - unwarp(low)) / 4));
  const step = [1, 2, 5, 10].map((digit) => digit * power).find((size) => (unwarp(high) - unwarp(low)) / size < 7);
  const marks = logarithmic && high - low > 0.8
    ? [-1, 0, 1, 2, 3, 4, 5, 6].flatMap((exponent) => [1, 2, 5].map((digit) => digit * 10 ** exponent))
    : Array.from({ length: 8 }, (_, at) => (Math.ceil(unwarp(low) / step) + at) * step + 0);
  return {
    place: (value) => from + ((warp(value) - low) / (high - low)) * (to - from),
    marks: marks.filter((mark) => warp(mark) >= low && warp(mark) <= high),
  };
}

// Each series has a name, a colour and points {x, y, interval}. The y axis is logarithmic.
// With `xNames`, each x is an index into those.
function chart(series, { xLabel, yLabel, logX, xNames }) {
  const points = series.flatMap((line) => line.points);
  const { width, height, left, right, top, bottom } = PLOT;
  const floor = height - bottom;
  const x = axis(points.map((point) => point.x), left, width - right, logX);
  if (xNames) x.marks = xNames.map((_, at) => at);
  const y = axis(points.map((point) => point.y), floor, top, true);
  const within = (value) => Math.max(top, Math.min(floor, y.place(Math.max(value, 1e-9))));
  const rule = (x1, y1, x2, y2, stroke = "#333d36") => shape("line", { x1, y1, x2, y2, stroke });
  const label = (at, text, anchor) => shape("text", { ...at, "text-anchor": anchor }, text);

  const lines = series.map(({ name, colour, points, dashed }) => {
    const path = points.map((point) => `${x.place(point.x)},${y.place(point.y)}`).join(" ");
    const dots = points.length > 40 ? [] : points.map(({ x: across, y: up, interval }) =>
      shape("g", {},
        interval && rule(x.place(across), within(interval[0]), x.place(across), within(interval[1]), colour),
        shape("circle", { cx: x.place(across), cy: y.place(up), r: 3.5, fill: colour }, shape("title", {}, `${name}: ${compact(up)}`))));
    const style = { fill: "none", stroke: colour, "stroke-width": 2, "stroke-dasharray": dashed ? "5 4" : "none" };
    return shape("g", {}, shape("polyline", { points: path, ...style }), dots);
  });
  const picture = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${yLabel} against ${xLabel}` },
    y.marks.flatMap((mark) => [rule(left, y.place(mark), width - right, y.place(mark)), label({ x: left - 6, y: y.place(mark) + 4 }, compact(mark), "end")]),
    x.marks.flatMap((mark) => [rule(x.place(mark), top, x.place(mark), floor), label({ x: x.place(mark), y: floor + 16 }, xNames?.[mark] ?? compact(mark), "middle")]),
    label({ x: (left + width) / 2, y: height - 6 }, xLabel, "middle"),
    label({ transform: `translate(12 ${floor / 2}) rotate(-90)` }, yLabel, "middle"),
    lines);
  const keys = [...new Map(series.map((line) => [line.name, line.colour]))];
  const legend = keys.map(([name, colour]) => element("span", { style: `color: ${colour}` }, `● ${name}`));
  const save = element("a", { download: "plot.svg", href: standalone(picture, keys) }, "Save as SVG");
  return [picture, element("div", { class: "legend" }, legend, save)];
}

// The address of a file that holds the picture with its own background and legend.
function standalone(picture, keys) {
  const columns = 3;
  const height = PLOT.height + 18 * Math.ceil(keys.length / columns) + 8;
  const place = (at) => ({ x: PLOT.left + (at % columns) * 165, y: PLOT.height + 14 + 18 * Math.floor(at / columns) });
  const file = shape("svg", { viewBox: `0 0 ${PLOT.width} ${height}`, width: PLOT.width, fill: "#9aa59a", "font-family": "sans-serif", "font-size": 12 },
    shape("rect", { width: PLOT.width, height, fill: "#1f2622" }),
    [...picture.cloneNode(true).childNodes],
    keys.map(([name, colour], at) => shape("text", { ...place(at), fill: colour }, `● ${name}`)));
  return `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(file))}`;
}
