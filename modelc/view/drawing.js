// Canvas drawing. It knows nothing of the model.

const COLOURS = ["#f59e0b", "#2f7cf6", "#e2457a", "#10b981", "#8b5cf6", "#06b6d4"];
const colourOf = (i) => COLOURS[i % COLOURS.length];
const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
const short = (x, digits = 4) => {
    const rounded = Number(x.toPrecision(digits)), size = Math.abs(rounded);
    return size && (size < 1e-3 || size >= 1e6) ? rounded.toExponential() : String(rounded);
};

function clear(canvas) {
    const ratio = window.devicePixelRatio || 1, width = canvas.clientWidth, height = canvas.clientHeight;
    if (canvas.width !== Math.round(width * ratio) || canvas.height !== Math.round(height * ratio)) {
        canvas.width = Math.round(width * ratio);
        canvas.height = Math.round(height * ratio);
    }
    const pen = canvas.getContext("2d");
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    pen.clearRect(0, 0, width, height);
    pen.lineJoin = "round";
    pen.font = "12px system-ui, sans-serif";
    return { pen, width, height };
}

function stroke(pen, points, colour, width, alpha = 1) {
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(x, y);
    Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha });
    pen.stroke();
    pen.globalAlpha = 1;
}

function dot(pen, [x, y], radius, colour) {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: colour, strokeStyle: theme("--card"), lineWidth: 1.5 });
    pen.fill();
    pen.stroke();
}

function text(pen, words, x, y, textAlign = "left", fillStyle = theme("--soft")) {
    Object.assign(pen, { textAlign, fillStyle });
    pen.fillText(words, x, y);
}

// The box around some points, as [left, right, bottom, top].
function extent(points, box = [Infinity, -Infinity, Infinity, -Infinity]) {
    for (const [x, y] of points) {
        if (Number.isFinite(x + y)) {
            box = [Math.min(box[0], x), Math.max(box[1], x), Math.min(box[2], y), Math.max(box[3], y)];
        }
    }
    return box;
}

// Curves in the part [x, y, width, height] of a canvas, with their ranges written on the axes.
function chart(pen, [x, y, width, height], curves, xLabel, yLabel) {
    let [left, right, bottom, top] = extent(curves.flatMap((curve) => curve.points));
    if (left > right) return;
    const least = 1e-3 * Math.max(Math.abs(top), Math.abs(bottom)) || 1e-12;
    if (top - bottom < least) [bottom, top] = [(top + bottom - least) / 2, (top + bottom + least) / 2];
    const margin = Math.max(50, ...[top, bottom].map((end) => pen.measureText(short(end)).width));
    const x0 = x + margin + 8, x1 = x + width - 10, y0 = y + height - 20, y1 = y + (yLabel ? 24 : 8);
    const place = ([u, v]) => [x0 + (x1 - x0) * (u - left) / (right - left || 1), y0 + (y1 - y0) * (v - bottom) / (top - bottom)];
    stroke(pen, [[x0, y1], [x0, y0], [x1, y0]], theme("--line"), 1);
    text(pen, short(top), x0 - 5, y1 + 6, "right");
    text(pen, short(bottom), x0 - 5, y0, "right");
    text(pen, short(left, 3), x0, y0 + 15);
    text(pen, short(right, 3), x1, y0 + 15, "right");
    text(pen, xLabel, (x0 + x1) / 2, y0 + 15, "center");
    let legend = x0;
    for (const { points, colour, label } of curves) {
        stroke(pen, points.map(place), colour, 1.8);
        dot(pen, place(points[points.length - 1]), 4, colour);
        if (yLabel) text(pen, label, legend, y + 14, "left", colour);
        legend += pen.measureText(label).width + 12;
    }
}

// A grid whose spacing is a round number, and a bar that says which.
function grid(pen, width, height, scale, place, [cx, cy]) {
    const power = 10 ** Math.floor(Math.log10(110 / scale));
    const spacing = power * [5, 2, 1].find((m) => m * power * scale <= 110.001);
    const pixels = spacing * scale, [ox, oy] = place([Math.round(cx / spacing) * spacing, Math.round(cy / spacing) * spacing]);
    if (!(pixels > 10 && Number.isFinite(ox + oy))) return;
    for (let x = ox % pixels; x < width; x += pixels) stroke(pen, [[x, 0], [x, height]], theme("--line"), 1, 0.6);
    for (let y = oy % pixels; y < height; y += pixels) stroke(pen, [[0, y], [width, y]], theme("--line"), 1, 0.6);
    stroke(pen, [[16, height - 16], [16 + pixels, height - 16]], theme("--soft"), 2);
    text(pen, short(spacing), 16, height - 23);
}

function coil(pen, [[x0, y0], [x1, y1]], colour) {
    const length = Math.hypot(x1 - x0, y1 - y0) || 1, turns = 16;
    const at = (share, aside) => [
        x0 + share * (x1 - x0) - aside * (y1 - y0) / length,
        y0 + share * (y1 - y0) + aside * (x1 - x0) / length,
    ];
    const bends = Array.from({ length: turns }, (_, i) => at(0.1 + 0.8 * (i + 0.5) / turns, i % 2 ? 8 : -8));
    stroke(pen, [at(0, 0), at(0.1, 0), ...bends, at(0.9, 0), at(1, 0)], colour, 1.8);
}

function fadingTrail(pen, points, colour) {
    const parts = 12;
    for (let part = 0; part < parts; part++) {
        const from = Math.floor(part * points.length / parts), to = Math.floor((part + 1) * points.length / parts);
        stroke(pen, points.slice(from, to + 1), colour, 1.8, 0.1 + 0.65 * (part + 1) / parts);
    }
}
