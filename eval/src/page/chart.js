const SERIES_COLOURS = ["#ff9a4d", "#5cc8ff", "#8fdc6e", "#ff7ab8", "#ffd966", "#b79cff", "#5fe0c8", "#f0857d", "#9db4d6", "#c8a878"];
const PLOT = { width: 560, height: 320, left: 56, right: 18, top: 12, bottom: 42 };

const seriesColour = (at) => SERIES_COLOURS[at % SERIES_COLOURS.length];
const percent = (share) => `${Math.floor(share * 1000 + 1e-9) / 10}%`;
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

// Each series has a name, a colour and points {x, y, interval, finished}. The y axis is logarithmic, unless an
// interval reaches 0. With `xNames`, each x is an index into those.
function chart(series, { xLabel, yLabel, logX, xNames }) {
  const points = series.flatMap((line) => line.points);
  const { width, height, left, right, top, bottom } = PLOT;
  const floor = height - bottom;
  const x = axis(points.map((point) => point.x), left, width - right, logX);
  if (xNames) x.marks = xNames.map((_, at) => at);
  const heights = points.flatMap((point) => [point.y, ...(point.interval ?? [])]);
  const y = axis(heights, floor, top, heights.every((value) => value > 0));
  const barred = series.filter((line) => line.points.some((point) => point.interval));
  // Series stand a little apart, so that no bar hides another.
  const aside = (line) => (barred.includes(line) ? (barred.indexOf(line) - (barred.length - 1) / 2) * Math.min(5, 30 / barred.length) : 0);
  const rule = (x1, y1, x2, y2, stroke = "#333d36") => shape("line", { x1, y1, x2, y2, stroke });
  const label = (at, text, anchor) => shape("text", { ...at, "text-anchor": anchor }, text);

  const lines = series.map((line) => {
    const { name, colour, points, dashed } = line;
    const across = (point) => x.place(point.x) + aside(line);
    // Where no game was finished the height is only the tick limit, so no line leads there.
    const isJoined = (at) => at > 0 && points[at].finished !== 0 && points[at - 1].finished !== 0;
    const path = points.map((point, at) => `${isJoined(at) ? "L" : "M"}${across(point)},${y.place(point.y)}`).join("");
    const mark = (point) => {
      const [cx, cy] = [across(point), y.place(point.y)];
      const title = shape("title", {}, `${name}: ${compact(point.y)}${point.finished < 1 ? `, ${percent(point.finished)} finished` : ""}`);
      if (point.finished === 0) return shape("path", { class: "none-finished", d: `M${cx - 4},${cy - 4}l8,8m0,-8l-8,8`, stroke: colour, "stroke-width": 2 }, title);
      return shape("circle", { cx, cy, r: 3.5, fill: point.finished < 1 ? "#1f2622" : colour, stroke: colour }, title);
    };
    const bar = (point) => shape("line", { class: "bar", x1: across(point), x2: across(point), y1: y.place(point.interval[0]), y2: y.place(point.interval[1]), stroke: colour });
    const dots = points.length > 40 && !barred.includes(line) ? [] : points.map((point) => shape("g", {}, point.interval && bar(point), mark(point)));
    const style = { fill: "none", stroke: colour, "stroke-width": 2, "stroke-dasharray": dashed ? "5 4" : "none" };
    return shape("g", {}, shape("path", { class: "series", d: path, ...style }), dots);
  });
  const picture = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${yLabel} against ${xLabel}` },
    y.marks.flatMap((mark) => [rule(left, y.place(mark), width - right, y.place(mark)), label({ x: left - 6, y: y.place(mark) + 4 }, compact(mark), "end")]),
    x.marks.flatMap((mark) => [rule(x.place(mark), top, x.place(mark), floor), label({ x: x.place(mark), y: floor + 16 }, xNames?.[mark] ?? compact(mark), "middle")]),
    label({ x: (left + width) / 2, y: height - 6 }, xLabel, "middle"),
    label({ transform: `translate(12 ${floor / 2}) rotate(-90)` }, yLabel, "middle"),
    lines);
  const keys = [...new Map(series.map((line) => [`● ${line.name}`, line.colour]))];
  if (points.some((point) => point.finished > 0 && point.finished < 1)) keys.push(["○ some unfinished", "#9aa59a"]);
  if (points.some((point) => point.finished === 0)) keys.push(["× none finished", "#9aa59a"]);
  const legend = keys.map(([name, colour]) => element("span", { style: `color: ${colour}` }, name));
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
    keys.map(([name, colour], at) => shape("text", { ...place(at), fill: colour }, name)));
  return `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(file))}`;
}
