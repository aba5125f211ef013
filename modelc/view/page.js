// The live page. Time moves in ticks of whole steps, so the frame rate changes no number.

const element = (id) => document.getElementById(id);
const stepsPerTick = Math.max(1, Math.floor(settings.speed / 240 / settings.dt));
const tickLength = stepsPerTick * settings.dt;
const TICKS_KEPT = Math.min(6000, Math.max(600, Math.ceil(settings.duration / tickLength)));
const MILLISECONDS_OF_WORK = 12;

const params = Object.create(null), overrides = new Map();
const camera = { zoom: 1, follow: -1, box: null };
let now, ticks, history, names = [], isMoving = [], isElastic = [];
let isPlaying = true, hasEnded = false, owed = 0, lastFrame = null;

function sample({ t, y }) {
    const positions = model.points ? Object.values(model.points(t, y, params)).map((axes) => [...axes]) : [];
    const flat = ([x, v, z]) => [x, z === undefined ? v : v * Math.sin(settings.tilt) + z * Math.cos(settings.tilt)];
    return { t, y, positions, places: positions.map(flat), energy: model.energy?.(t, y, params) };
}

function say(words, failed = false) {
    element("message").textContent = words;
    element("message").className = failed ? "failed" : "";
}

function setPlaying(value) {
    isPlaying = value;
    element("play").textContent = value ? "Pause" : "Play";
}

function end(words, failed) {
    hasEnded = true;
    setPlaying(false);
    say(words, failed);
}

// Look ahead, so that the view need not keep growing, and to learn which points are fixed.
function frameTheMotion() {
    const began = performance.now(), first = history[0].places, stride = Math.max(tickLength, settings.duration / 300);
    camera.box = extent(first);
    isMoving = first.map(() => false);
    isElastic = settings.links.map(() => false);
    try {
        for (let ahead = now; ahead.event == null && ahead.t < settings.duration && performance.now() - began < 80;) {
            ahead = model.advance(ahead.t, ahead.y, ahead.t + stride, settings.dt, params);
            const seen = sample(ahead);
            watch(seen.places, first);
            watchLinks(seen, history[0]);
        }
    } catch {
        camera.box = extent(first);  // The run itself will report the failure.
    }
}

function watch(places, earlier) {
    camera.box = extent(places, camera.box);
    places.forEach(([x, y], i) => { isMoving[i] ||= x !== earlier[i][0] || y !== earlier[i][1]; });
}

const endsOf = (link, places) => link.map((name) => places[names.indexOf(name)]);

// A link whose length changes is drawn as a spring.
function watchLinks({ positions }, earlier) {
    const length = ([a, b]) => Math.hypot(...a.map((x, axis) => x - (b[axis] ?? 0)));
    settings.links.forEach((link, i) => {
        const [before, after] = [earlier.positions, positions].map((all) => length(endsOf(link, all)));
        isElastic[i] ||= Math.abs(after - before) > 0.01 * before;
    });
}

function reset() {
    if (hasEnded) setPlaying(true);
    [ticks, owed, hasEnded] = [0, 0, false];
    say("");
    try {
        const y = model.initial(params, Object.fromEntries(overrides));
        now = model.advance(0, y, 0, settings.dt, params);
        history = [sample(now)];
        if (model.points) names = Object.keys(model.points(0, now.y, params));
        frameTheMotion();
    } catch (error) {
        end(`It cannot start with these values. ${error.message}`, true);
    }
}

function tick() {
    try {
        now = model.advance(now.t, now.y, ++ticks * tickLength, settings.dt, params);
    } catch (error) {
        return end(`The run failed or blew up. ${error.message} Try other values, then reset.`, true);
    }
    history.push(sample(now));
    watch(history[history.length - 1].places, history[0].places);
    if (now.event !== null) end(`Stopped at t = ${short(now.t)} by the event “${now.event}”.`, false);
}

function drawBodies() {
    const { pen, width, height } = clear(element("scene"));
    const [left, right, bottom, top] = camera.box, latest = history[history.length - 1].places;
    const span = Math.max((right - left) / (width - 70), (top - bottom) / (height - 70)) || 2 / height;
    const scale = camera.zoom / span, follows = camera.follow >= 0;
    const centreOf = (places) => (follows ? places[camera.follow] : [(left + right) / 2, (bottom + top) / 2]);
    const onScreen = ([x, y], [cx, cy]) => [width / 2 + scale * (x - cx), height / 2 - scale * (y - cy)];
    const place = (point) => onScreen(point, centreOf(latest));
    grid(pen, width, height, scale, place, centreOf(latest));
    const colours = [];
    let moving = 0;
    names.forEach((_, i) => { colours[i] = isMoving[i] ? colourOf(moving++) : theme("--ink"); });
    // Trails are drawn as the followed body sees them, which shows a moon's orbit around it.
    const recent = history.slice(settings.links.length ? -Math.ceil(TICKS_KEPT / 4) : 0);
    names.forEach((_, i) => {
        if (isMoving[i] && moving <= 24) fadingTrail(pen, recent.map((s) => onScreen(s.places[i], centreOf(s.places))), colours[i]);
    });
    settings.links.forEach((link, i) => {
        const ends = endsOf(link, latest).map(place);
        if (isElastic[i]) coil(pen, ends, theme("--ink")); else stroke(pen, ends, theme("--ink"), 2.5);
    });
    const labelled = [];
    names.forEach((name, i) => {
        const [x, y] = place(latest[i]), isCrowded = labelled.some(([u, v]) => Math.hypot(u - x, v - y) < 16);
        dot(pen, [x, y], isMoving[i] && !isCrowded && moving <= 24 ? 9 : 4.5, colours[i]);
        if (!settings.links.length && !isCrowded && moving <= 24) {
            const side = x > width - 80 ? -1 : 1;
            text(pen, name, x + 13 * side, y - 8, side < 0 ? "right" : "left");
        }
        if (!settings.links.length) labelled.push([x, y]);
    });
}

function drawStates() {
    const { pen, width, height } = clear(element("scene"));
    const { STATES } = model, other = Math.min(settings.coordinates < STATES.length ? settings.coordinates : 1, STATES.length - 1);
    const curves = STATES.slice(0, Math.min(settings.coordinates, 6)).map((label, i) => (
        { label, colour: colourOf(i + 1), points: history.map((s) => [s.t, s.y[i]]) }
    ));
    const second = (s) => (other ? s.y[other] : model.rhs(s.t, s.y, params)[0]);
    const portrait = { label: other ? STATES[other] : `${STATES[0]}'`, colour: colourOf(2), points: history.map((s) => [s.y[0], second(s)]) };
    const [w, h] = width > 1.3 * height ? [width / 2, height - 30] : [width, (height - 30) / 2];
    chart(pen, [0, 22, w, h], curves, "t", true);
    chart(pen, [width - w, height - 8 - h, w, h], [portrait], STATES[0], true);
}

function drawEnergy() {
    const { pen, width, height } = clear(element("trace"));
    chart(pen, [0, 0, width, height], [{ label: "", colour: theme("--accent"), points: history.map((s) => [s.t, s.energy]) }], "t");
    element("trace-value").textContent = short(history[history.length - 1].energy, 7);
}

const speedFactor = () => 2 ** Number(element("speed").value);

function frame(time) {
    requestAnimationFrame(frame);
    if (isPlaying) {
        owed += Math.min((time - (lastFrame ?? time)) / 1000, 0.25) * settings.speed * speedFactor() / tickLength;
        const began = performance.now();
        for (; owed >= 1 && isPlaying && performance.now() - began < MILLISECONDS_OF_WORK; owed--) tick();
        owed %= 1;  // What could not be computed in time is not owed: the motion slows down instead.
    }
    lastFrame = time;
    if (!history) return;
    history.splice(0, history.length - TICKS_KEPT);
    element("clock").textContent = `t = ${now.t.toFixed(Math.max(0, Math.min(20, 2 - Math.floor(Math.log10(settings.speed)))))}`;
    if (model.points) drawBodies(); else drawStates();
    if (model.energy) drawEnergy();
}

function addSlider({ name, value, low, high, is_state: isState }) {
    const [label, caption, input, output] = ["label", "span", "input", "output"].map((tag) => document.createElement(tag));
    [low, high] = [Math.min(low, value), Math.max(high, value)];
    Object.assign(input, { type: "range", min: low, max: high, step: "any", value });
    input.setAttribute("aria-label", name);
    label.className = "slider";
    caption.textContent = caption.title = name;
    output.textContent = short(value);
    input.addEventListener("input", () => {
        const chosen = Number(Number(input.value).toPrecision(4));
        if (isState) overrides.set(name, chosen); else params[name] = chosen;
        output.textContent = short(chosen);
        reset();
    });
    label.append(caption, input, output);
    element(isState ? "states" : "params").append(label);
}

function togglePlay() {
    if (hasEnded) reset(); else setPlaying(!isPlaying);
}

function zoomBy(factor) {
    camera.zoom = Math.min(1e9, Math.max(1e-3, camera.zoom * factor));
}

function follow(index) {
    camera.follow = index;
    element("follow").selectedIndex = index + 1;
}

const KEYS = {
    " ": togglePlay,
    r: reset,
    "+": () => zoomBy(2),
    "=": () => zoomBy(2),
    "-": () => zoomBy(0.5),
    f: () => follow((camera.follow + 2) % (names.length + 1) - 1),
};

document.addEventListener("keydown", (event) => {
    const action = KEYS[event.key.toLowerCase()], tag = event.target.tagName;
    if (!action || event.ctrlKey || event.metaKey || event.altKey || tag === "SELECT" || (tag === "BUTTON" && event.key === " ")) return;
    event.preventDefault();
    action();
});
element("play").addEventListener("click", togglePlay);
element("reset").addEventListener("click", reset);
element("zoom-in").addEventListener("click", KEYS["+"]);
element("zoom-out").addEventListener("click", KEYS["-"]);
element("follow").addEventListener("change", (event) => follow(event.target.selectedIndex - 1));
element("scene").addEventListener("wheel", (event) => {
    if (!model.points) return;
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 300));
}, { passive: false });
element("speed").addEventListener("input", () => { element("speed-value").textContent = `${short(speedFactor(), 2)}×`; });

element("speed-value").textContent = "1×";
element("about").textContent = `Integrated live by ${settings.method}, in steps of ${short(settings.dt)}.`;
settings.sliders.forEach(addSlider);
for (const id of ["params", "states"]) element(id).hidden = element(id).children.length < 2;
element("trace-card").hidden = !model.energy;
element("camera").hidden = !model.points;
reset();
for (const name of names) element("follow").add(new Option(name));
requestAnimationFrame(frame);
