// Paints a pose of the scene. view/painter.py does the same for films.

const colourOf = (number) => style.colours[number % style.colours.length];
const TURN = Array.from({ length: 48 }, (_, i) => [Math.cos(i * Math.PI / 24), Math.sin(i * Math.PI / 24)]);
const SQUARE = [[1, 1], [-1, 1], [-1, -1], [1, -1]];
const outline = (shape, centre, u, v) => shape.map(([a, b]) => plus(plus(centre, u, a), v, b));
const closed = (points) => [...points, points[0]];
const between = (a, b, share) => plus(a, plus(b, a, -1), share);
const lengthOf = (part, pose) => Math.hypot(...plus(...vectorsOf(part, pose), -1));

// How far any point, or any shape's centre, lies behind a wall.
function depthBehind(wall, pose) {
    const [origin, normal] = vectorsOf(wall, pose), bodies = scene.parts.filter((part) => isSolid(part) || part.figure === "point");
    return Math.max(...bodies.map((part) => inner(plus(origin, vectorsOf(part, pose)[0], -1), normal)));
}

// The flat faces of a disc or a box.
function facesOf(part, [centre, ...arms]) {
    if (part.figure !== "box") return [outline(TURN, centre, ...arms)];
    if (arms.length === 2) return [outline(SQUARE, centre, ...arms)];
    return AXES.flatMap((k) => [1, -1].map((side) => outline(SQUARE, plus(centre, arms[k], side), arms[(k + 1) % 3], arms[(k + 2) % 3])));
}

class Painter {
    // `notable` are the links that stretch, and the walls that something passes.
    constructor(pen, camera, pose, notable) {
        Object.assign(this, { pen, camera, pose, notable, layers: [], bobs: [] }, camera.lens(pose, pen.width, pen.height));
    }

    seen(places) {
        return places.map((place) => this.project(place));
    }

    // In space the farthest is painted first. In the plane all depths are 0, so the order is kept.
    layer(points, paint) {
        this.layers.push([points.reduce((sum, point) => sum + point[2], 0) / points.length, paint]);
    }

    paint(trail) {
        const { pen, pose } = this;
        if (IS_SPATIAL) this.ground(); else this.grid();
        for (const part of scene.parts) if (part.figure === "wall") this.wall(...vectorsOf(part, pose), !this.notable.has(part));
        for (const part of scene.parts) if (part.has_trail) this.trail(part, trail);
        for (const part of scene.parts) {
            const vectors = vectorsOf(part, pose), colour = part.colour === null ? pen.soft : colourOf(part.colour);
            if (part.figure === "wall" || !vectors.flat().every(Number.isFinite)) continue;
            if (IS_SPATIAL && part.moves) this.shadow(part, vectors);
            if (isSolid(part)) this.solid(part, vectors, colour);
            else if (part.figure === "point") this.point(part, vectors[0], colour);
            else this.segment(part, vectors);
        }
        for (const [, paint] of this.layers.sort((a, b) => b[0] - a[0])) paint();
        for (const part of scene.parts) if (part.label) this.label(part);
    }

    grid() {
        const { pen, scale, width, height, centre } = this, [x0, y0] = this.project(centre), rough = style.grid_pixels / scale;
        for (const [x, digits] of ticks(centre[0] - x0 / scale, centre[0] + (width - x0) / scale, rough)) {
            const across = x0 + scale * (x - centre[0]);
            pen.stroke([[across, 0], [across, height]], pen.line, 1);
            this.layers.push([-1, () => pen.write(digits, across, height - 6, 0.5)]);
        }
        for (const [y, digits] of ticks(centre[1] - (height - y0) / scale, centre[1] + y0 / scale, rough)) {
            const down = y0 - scale * (y - centre[1]);
            pen.stroke([[0, down], [width, down]], pen.line, 1);
            if (down < height - 22) this.layers.push([-1, () => pen.write(digits, 6, down + 4)]);
        }
    }

    // What is in view of the camera's box.
    get room() {
        const [low, high] = this.camera.box;
        return around(this.centre, AXES.map((k) => (high[k] - low[k]) / 2 / Math.max(this.camera.zoom, 0.5)));
    }

    // The ground with its numbers along the two nearest edges, and a ruler at its farthest corner.
    ground() {
        const { pen } = this, [low, high] = this.room, z = this.camera.ground, rough = style.grid_pixels / this.scale;
        const corners = SQUARE.map(([a, b]) => [(a > 0 ? high : low)[0], (b > 0 ? high : low)[1], z]);
        const byDepth = [...corners].sort((a, b) => this.project(a)[2] - this.project(b)[2]), [near] = byDepth;
        pen.fill(this.seen(corners), pen.line, 0.8);
        const note = (words, place, k, pixels) => {
            const [x, y] = this.project(place.map((value, axis) => value + (axis === k) * Math.sign(value - this.centre[k]) * pixels / this.scale));
            this.layers.push([-Infinity, () => pen.write(words, x, y + 6, 0.5)]);
        };
        for (const k of [0, 1]) {
            const at = (value, other) => (k ? [other, value, z] : [value, other, z]);
            note("xy"[k], at(this.centre[k], near[1 - k]), 1 - k, 56);
            for (const [value, digits] of ticks(low[k], high[k], rough)) {
                pen.stroke(this.seen([at(value, low[1 - k]), at(value, high[1 - k])]), pen.soft, 1, 0.3);
                note(digits, at(value, near[1 - k]), 1 - k, 22);
            }
        }
        const [x, y] = byDepth[3], bottom = Math.max(z, low[2]);
        pen.stroke(this.seen([[x, y, bottom], [x, y, high[2]]]), pen.soft, 1, 0.5);
        for (const [value, digits] of ticks(bottom, high[2], rough)) {
            const [across, down] = this.project([x, y, value]);
            pen.stroke([[across - 3, down], [across + 3, down]], pen.soft, 1);
            this.layers.push([Infinity, () => pen.write(`z = ${digits}`, across + 7, down + 4)]);
        }
    }

    onGround(places) {
        return this.seen(places.map(([x, y]) => [x, y, this.camera.ground]));
    }

    shadow(part, vectors) {
        const { pen } = this;
        if (isSolid(part)) for (const face of facesOf(part, vectors)) pen.fill(this.onGround(face), pen.shade);
        else if (vectors.length === 2) pen.stroke(this.onGround(vectors), pen.soft, 2, 0.25);
        else if (part.label) pen.stroke([this.project(vectors[0]), ...this.onGround(vectors)], pen.soft, 1, 0.35);
    }

    wall(origin, normal, isFilled) {
        const { pen, centre } = this, foot = plus(centre, normal, inner(plus(origin, centre, -1), normal));
        const slant = Math.hypot(normal[0], normal[1]), level = slant ? [-normal[1] / slant, normal[0] / slant, 0] : [1, 0, 0];
        if (IS_SPATIAL) {
            const rising = [-normal[2] * level[1], normal[2] * level[0], slant], half = plus(this.room[1], centre, -1);
            const arms = [level, rising].map((arm) => arm.map((x) => x * inner(arm.map(Math.abs), half)));
            const points = this.seen(outline(SQUARE, foot, ...arms));
            pen.fill(points, pen.soft, 0.14);
            pen.stroke(closed(points), pen.soft, 1.5);
            return;
        }
        // One that something passes is only a dashed line.
        // The hatches count from the origin, so that they stay where they are while the view moves.
        const [x, y] = this.project(foot), [u, v] = [level[0], -level[1]], gap = 12;
        const along = inner([this.width / 2 - x, this.height / 2 - y, 0], [u, v, 0]), far = this.width + this.height;
        const at = (run, behind) => [x + (along + run) * u - behind * normal[0], y + (along + run) * v + behind * normal[1]];
        if (isFilled) pen.fill([at(-far, 0), at(far, 0), at(far, far), at(-far, far)], pen.soft, 0.1);
        if (isFilled) pen.stroke([at(-far, 0), at(far, 0)], pen.soft, 2);
        const phase = (this.scale * inner(foot, level) + along) % gap, count = Math.ceil(far / 2 / gap);
        for (let i = -count; i <= count; i++) pen.stroke([at(i * gap - phase, 0), at(i * gap - phase + 7, 7 * isFilled)], pen.soft, 1);
    }

    // It is drawn as the followed body sees it, which shows a moon's orbit around its planet.
    trail(part, poses) {
        const { pen, camera } = this, places = poses.map((pose) => vectorsOf(part, pose)[0]), pieces = 12;
        const points = places.map((place, i) => this.project(place, camera.centreIn(poses[i])));
        if (IS_SPATIAL && !camera.followed) pen.stroke(this.onGround(places), pen.soft, 1.2, 0.4);
        for (let piece = 0; piece < pieces; piece++) {
            const [from, to] = [piece, piece + 1].map((n) => Math.floor(n * points.length / pieces));
            pen.stroke(points.slice(from, to + 1), colourOf(part.colour), 1.8, 0.15 + 0.6 * (piece + 1) / pieces);
        }
    }

    solid(part, vectors, colour) {
        const { pen } = this, [centre, arm] = vectors, middle = this.project(centre);
        if (part.figure === "ball") {
            this.layer([middle], () => pen.dot(middle, Math.max(3, this.scale * middle[3] * Math.hypot(...arm)), colour));
            return;
        }
        for (const points of facesOf(part, vectors).map((face) => this.seen(face))) {
            this.layer(points, () => {
                pen.fill(points, pen.card);
                pen.fill(points, colour, 0.55);
                pen.stroke(closed(points), colour, 2);
                if (part.has_spoke) pen.stroke([middle, points[0]], pen.ink, 2);
            });
        }
    }

    // Only a lone point is a bob. On a shape, in a crowd or beside another it is a small mark.
    point(part, place, colour) {
        const seen = this.project(place), isBeside = this.bobs.some(([x, y]) => Math.hypot(x - seen[0], y - seen[1]) < 6);
        const isBob = part.is_bob && !isBeside;
        if (isBob) this.bobs.push(seen);
        // It comes before all shapes, or one that it lies on could hide it.
        const nearer = [0, 0, seen[2] - 2 * IS_SPATIAL * spanOf(this.camera.box)];
        this.layer([nearer], () => this.pen.dot(seen, (isBob ? 9 : 3.5) * seen[3], colour, isBob));
    }

    segment(part, [a, b]) {
        const { pen } = this, colour = part.moves || part.figure === "link" ? pen.ink : pen.soft;
        if (this.notable.has(part)) {
            const ends = this.seen([a, b]);
            const behindWhatItHolds = [[0, 0, 1]];
            this.layer(IS_SPATIAL ? ends : behindWhatItHolds, () => pen.stroke(coil(...ends), colour, 1.8));
            return;
        }
        // In space it goes in pieces, since it may pass through a disc.
        const pieces = IS_SPATIAL ? 16 : 1;
        for (let i = 0; i < pieces; i++) {
            const ends = this.seen([i, i + 1].map((n) => between(a, b, n / pieces)));
            this.layer(ends, () => pen.stroke(ends, colour, part.figure === "link" ? 2.5 : 2));
        }
    }

    label(part) {
        const [x, y] = this.project(vectorsOf(part, this.pose)[0]);
        style.label_places.some(([across, down]) => this.pen.write(part.label, x + across, y + down, across < 0 ? 1 : 0, this.pen.ink));
    }
}

function coil([x0, y0], [x1, y1]) {
    const length = Math.hypot(x1 - x0, y1 - y0) || 1;
    return style.coil.map(([share, aside]) => [
        x0 + share * (x1 - x0) - aside * (y1 - y0) / length,
        y0 + share * (y1 - y0) + aside * (x1 - x0) / length,
    ]);
}
