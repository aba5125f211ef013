// Where the scene is seen from. A box is its lowest and its highest corner. view/camera.py does the
// same for films.

const { scene, style } = settings;
const IS_SPATIAL = scene.dimensions === 3;
const AXES = [0, 1, 2];
const EMPTY_BOX = [AXES.map(() => Infinity), AXES.map(() => -Infinity)];

const plus = (a, b, factor = 1) => AXES.map((k) => a[k] + factor * b[k]);
const inner = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const vectorsOf = (part, pose) => part.vectors.map((i) => pose.slice(3 * i, 3 * i + 3));
const isSolid = (part) => ["disc", "ball", "box"].includes(part.figure);
const middleOf = ([low, high]) => AXES.map((k) => (low[k] + high[k]) / 2);
const spanOf = ([low, high]) => Math.max(0, ...AXES.map((k) => high[k] - low[k]));
const around = (centre, half) => [plus(centre, half, -1), plus(centre, half)];
const cornersOf = (box) => [0, 1, 2, 3, 4, 5, 6, 7].map((n) => AXES.map((k) => box[(n >> k) & 1][k]));
const MOVING = scene.parts.filter((part) => part.moves && part.figure !== "wall");

function including(box, places) {
    const [low, high] = box.map((corner) => [...corner]);
    for (const place of places) {
        if (!place.every(Number.isFinite)) continue;
        for (const k of AXES) [low[k], high[k]] = [Math.min(low[k], place[k]), Math.max(high[k], place[k])];
    }
    return [low, high];
}

function outermost(part, pose) {
    const vectors = vectorsOf(part, pose), [centre, ...arms] = vectors;
    if (!isSolid(part)) return vectors;
    const reach = (sides) => (part.figure === "box" ? sides.reduce((sum, x) => sum + Math.abs(x), 0) : Math.hypot(...sides));
    return around(centre, AXES.map((k) => reach(arms.map((arm) => arm[k]))));
}

const boundsOf = (parts, poses) => including(EMPTY_BOX, poses.flatMap((pose) => parts.flatMap((part) => outermost(part, pose))));

// The length of what moves. Points have none, and so cannot shrink to specks.
const bodySize = (pose) => spanOf(boundsOf(MOVING.filter((part) => part.figure !== "point"), [pose]));

// The box to show for a motion, and the widest that it may be if the motion travels on and on.
function framing(poses, hasEnded) {
    const isScenery = (part) => part.figure === "line" && !part.moves;
    const box = boundsOf(scene.parts.filter((part) => part.figure !== "wall" && !isScenery(part)), poses);
    // A line that reaches far beyond the rest, such as the ground, runs out of the picture.
    const reach = style.scenery_reach * spanOf(box) || Infinity, middle = middleOf(box);
    const ends = scene.parts.filter(isScenery).flatMap((part) => vectorsOf(part, poses[0]));
    const way = poses.map((pose) => middleOf(boundsOf(MOVING, [pose]))), gained = plus(way[way.length - 1], way[0], -1).map(Math.abs);
    const k = gained.indexOf(Math.max(...gained)), length = way.reduce((sum, place, i) => sum + Math.abs(place[k] - way[i && i - 1][k]), 0);
    const travels = !hasEnded && gained[k] > 0 && length <= style.travel_detour * gained[k];
    return {
        box: including(box, ends.filter((end) => !(Math.hypot(...plus(end, middle, -1)) > reach))),
        widest: (travels && style.body_lengths * bodySize(poses[0])) || Infinity,
    };
}

class Camera {
    constructor() {
        this.base = null;
        this.isHeld = false;  // while a slider is being dragged
        this.straighten();
    }

    straighten() {
        Object.assign(this, { zoom: 1, shift: [0, 0], followed: null });
        [this.yaw, this.pitch] = IS_SPATIAL ? [style.yaw, style.pitch] : [0, Math.PI / 2];
    }

    // The first motion's box stays in the view, so that a smaller motion looks smaller.
    frame(poses, hasEnded) {
        const own = framing(poses, hasEnded);
        this.base ??= own;
        if (this.isHeld && this.framed) {
            this.box = this.framed;
            return;
        }
        let box = including(this.base.box, own.box);
        if (!(box[0][0] <= box[1][0])) box = including(EMPTY_BOX, [[0, 0, 0]]);
        const distance = Math.hypot(...box[0]), isDot = spanOf(box) <= style.rounding * distance;
        const span = isDot ? distance || 1 : spanOf(box), widest = Math.max(own.widest, spanOf(this.base.box) * (this.base.widest === Infinity));
        // In space the ground is at 0 if that is near, and is never a mere strip.
        if (IS_SPATIAL && box[0][2] > 0 && box[0][2] < span) box[0][2] = 0;
        const least = (k) => (isDot ? span : IS_SPATIAL && k < 2 ? style.narrowest_ground * span : 0);
        const half = AXES.map((k) => Math.min(Math.max(box[1][k] - box[0][k], least(k)), widest) / 2);
        const start = middleOf(boundsOf(MOVING, poses.slice(0, 1)));
        // A box that has been cut down begins where the body does.
        this.play = AXES.map((k) => Math.max(0, (box[1][k] - box[0][k]) / 2 - half[k]));
        const centre = middleOf(box).map((x, k) => (this.play[k] ? Math.min(Math.max(start[k], x - this.play[k]), x + this.play[k]) : x));
        this.box = this.framed = around(centre, half);
        this.ground = box[0][2];
    }

    // The view moves along with a body that would leave it, and widens if moving does not help.
    keepInSight(pose, width, height) {
        if (this.zoom !== 1 || this.followed || this.shift.some(Boolean)) return;
        const [low, high] = boundsOf(MOVING, [pose]), hasSize = bodySize(pose) > 0;
        const { scale } = this.lens(pose, width, height), box = this.box.map((corner) => [...corner]);
        for (const k of AXES) {
            const own = box[1][k] - box[0][k];
            let spare = IS_SPATIAL || k === 2 ? 0 : Math.max(0, (([width, height][k] - 2 * style.margin) / scale - own) / 2);
            if (this.play[k] && high[k] - low[k] < style.free_share * own) spare = (style.free_share - 1) * own / 2;
            const below = Math.max(0, box[0][k] - spare - low[k]), above = Math.max(0, high[k] - box[1][k] - spare);
            if (hasSize && high[k] - low[k] <= own + 2 * spare) {
                for (const corner of box) corner[k] += above - below;
            } else if (!this.isHeld) {
                if (below) box[0][k] = low[k];
                if (above) box[1][k] = high[k];
            }
        }
        this.box = box;
        this.ground = Math.min(this.ground, box[0][2]);
    }

    centreIn(pose) {
        return this.followed ? vectorsOf(this.followed, pose)[0] : middleOf(this.box);
    }

    // `project(place)` gives pixels across and down, the depth, and the magnification there.
    lens(pose, width, height) {
        const eye = IS_SPATIAL ? style.eye_distance * spanOf(this.box) : Infinity;
        const viewer = (yaw, pitch) => {
            const [c, s, level, raised] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
            return (place, centre) => {
                const [x, y, z] = plus(place, centre, -1), away = c * y - s * x;
                const depth = level * away - raised * z, near = 1 / Math.max(1 + depth / eye, style.nearest);
                return [near * (c * x + s * y), near * (raised * away + level * z), IS_SPATIAL ? depth : 0, near];
            };
        };
        // The scale goes by the first angles, so that it does not pulse while the scene is turned.
        const first = IS_SPATIAL ? viewer(style.yaw, style.pitch) : viewer(0, Math.PI / 2);
        const seen = including(EMPTY_BOX, cornersOf(this.box).map((corner) => first(corner, middleOf(this.box))));
        const fits = [width, height].map((pixels, k) => Math.max(pixels - 2 * style.margin, 1) / (seen[1][k] - seen[0][k]));
        const scale = this.zoom * Math.min(...fits), view = viewer(this.yaw, this.pitch), centre = this.centreIn(pose);
        const [across, up] = this.followed ? [0, 0] : middleOf(seen);
        const project = (place, from = centre) => {
            const [x, y, depth, near] = view(place, from);
            return [width / 2 + scale * (x - across + this.shift[0]), height / 2 - scale * (y - up + this.shift[1]), depth, near];
        };
        return { project, scale, centre, width, height };
    }

    zoomBy(factor) {
        this.zoom = Math.min(1e9, Math.max(1e-3, this.zoom * factor));
    }

    // By so many pixels: it turns a scene in space, and shifts a flat one.
    drag(across, down, scale) {
        if (IS_SPATIAL) {
            this.yaw -= across / 150;
            this.pitch = Math.min(Math.max(this.pitch + down / 150, 0.02), Math.PI / 2);
        } else {
            this.shift = [this.shift[0] + across / scale, this.shift[1] - down / scale];
        }
    }
}
