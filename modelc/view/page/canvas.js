// Strokes, words and charts on a canvas. It knows nothing of the model.

const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
const font = (pixels) => `${pixels}px system-ui, sans-serif`;

function short(x, digits = 4) {
    const rounded = Number(x.toPrecision(digits)), size = Math.abs(rounded);
    return size && (size < 1e-3 || size >= 1e6) ? rounded.toExponential() : String(rounded);
}

// The multiples of a round spacing between two values, each with its digits.
function ticks(low, high, roughSpacing) {
    const power = 10 ** Math.floor(Math.log10(roughSpacing));
    const spacing = power * ([5, 2].find((m) => m * power <= roughSpacing) ?? 1);
    const first = Math.ceil(low / spacing - 1e-9), count = Math.floor(high / spacing + 1e-9) - first + 1;
    if (!(count < 200 && Math.abs(first) < 1e13)) return [];
    return Array.from({ length: count }, (_, i) => [(first + i) * spacing, short((first + i) * spacing, 14)]);
}

class Pen {
    constructor(canvas) {
        const ratio = window.devicePixelRatio || 1;
        [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
        const [width, height] = [this.width, this.height].map((side) => Math.round(side * ratio));
        if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
        this.context = canvas.getContext("2d");
        this.context.setTransform(ratio, 0, 0, ratio, 0, 0);
        this.context.clearRect(0, 0, this.width, this.height);
        Object.assign(this.context, { lineJoin: "round", lineCap: "round", font: font(12) });
        for (const name of ["ink", "soft", "shade", "line", "card"]) this[name] = theme(`--${name}`);
        this.written = [];
    }

    trace(points, globalAlpha) {
        this.context.beginPath();
        for (const [x, y] of points) this.context.lineTo(x, y);
        this.context.globalAlpha = globalAlpha;
    }

    stroke(points, strokeStyle, lineWidth, alpha = 1) {
        this.trace(points, alpha);
        Object.assign(this.context, { strokeStyle, lineWidth }).stroke();
    }

    fill(points, fillStyle, alpha = 1) {
        this.trace(points, alpha);
        Object.assign(this.context, { fillStyle }).fill();
    }

    dot([x, y], radius, fillStyle, hasRim = true) {
        this.trace([], 1);
        this.context.arc(x, y, radius, 0, 2 * Math.PI);
        Object.assign(this.context, { fillStyle, strokeStyle: this.card, lineWidth: 1.5 }).fill();
        if (hasRim) this.context.stroke();
    }

    widthOf(words) {
        return this.context.measureText(words).width;
    }

    // Words are left out where they would cover others or leave the canvas. It says whether they fit.
    write(words, x, y, align = 0, fillStyle = this.soft) {
        const width = this.widthOf(words), left = x - align * width;
        const isFree = this.written.every(([from, to, line]) => left > to + 4 || left + width < from - 4 || Math.abs(y - line) > 12);
        if (!(isFree && left >= 0 && left + width <= this.width && y >= 10 && y <= this.height)) return false;
        this.written.push([left, left + width, y]);
        Object.assign(this.context, { fillStyle, strokeStyle: this.card, lineWidth: 3, globalAlpha: 0.7 }).strokeText(words, left, y);
        this.context.globalAlpha = 1;
        this.context.fillText(words, left, y);
        return true;
    }

    // Curves in the part [x, y, width, height]. Ranges below the two in `least` would be noise.
    chart([x, y, width, height], curves, xLabel, least) {
        let [[left, bottom], [right, top]] = including(EMPTY_BOX, curves.flatMap((curve) => curve.points.map(([u, v]) => [u, v, 0])));
        if (left > right) return;
        const widened = (low, high, span) => (high - low < span ? [(low + high - span) / 2, (low + high + span) / 2] : [low, high]);
        [[left, right], [bottom, top]] = [widened(left, right, least[0]), widened(bottom, top, least[1] || (top === bottom))];
        const hasLegend = curves.some((curve) => curve.label), y0 = y + height - 32, y1 = y + (hasLegend ? 26 : 8);
        const levels = ticks(bottom, top, (top - bottom) * Math.min(0.5, 60 / (y0 - y1)));
        const x0 = x + 8 + Math.max(34, ...levels.map(([, digits]) => this.widthOf(digits))), x1 = x + width - 14;
        const place = ([u, v]) => [x0 + (x1 - x0) * (u - left) / (right - left || 1), y0 + (y1 - y0) * (v - bottom) / (top - bottom)];
        for (const [v, digits] of levels) {
            this.stroke([place([left, v]), [x1, place([left, v])[1]]], this.line, 1);
            this.write(digits, x0 - 5, place([left, v])[1] + 4, 1);
        }
        for (const [u, digits] of ticks(left, right, (right - left) * Math.min(0.5, 110 / (x1 - x0)))) {
            this.stroke([place([u, bottom]), place([u, top])], this.line, 1);
            this.write(digits, place([u, bottom])[0], y0 + 15, 0.5);
        }
        this.context.font = font(hasLegend ? 16 : 12);  // or the dot of a rate is lost
        this.write(xLabel, (x0 + x1) / 2, y0 + 30, 0.5);
        let legend = x0;
        for (const { points, colour, label } of curves) {
            this.stroke(points.map(place), colour, 1.8);
            this.dot(place(points[points.length - 1]), 4, colour);
            this.write(label, legend, y + 16, 0, colour);
            legend += this.widthOf(label) + 12;
        }
        this.context.font = font(12);
    }
}
