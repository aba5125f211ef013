// Plays the motion, and shows it: the picture, the charts, the values and what there is to say.

const element = (id) => document.getElementById(id);
const HAS_SCENE = scene.parts.length > 0;
const MILLISECONDS_OF_WORK = 12;  // in a frame; what does not fit is not owed, so the motion slows
const LONGEST_FRAME = 0.25;  // seconds; after a longer wait, as in a hidden tab, it does not catch up
const MOST_SAMPLES = 6000, MOST_FRAMED_STEPS = 4;
const SAMPLE_SHARE = 0.01;  // of its size, by which a state moves from one sample to the next
const ROUNDING_SHARE = 1e-9;  // of its last change: a value within that has just reached 0
const MOST_VALUES_IN_WORDS = 8;

const camera = new Camera(), notable = new Set();  // links that stretch, and walls that something passes
const [LINKS, WALLS] = ["link", "wall"].map((figure) => scene.parts.filter((part) => part.figure === figure));
let motion = null, work = null, samples = [];
let isPlaying = true, hasEnded = false, isInSight = true, speedFactor = 1;
let wanted = 0, lastFrame = null, pace = 1;

function sample({ t, y }) {
    const { params } = motion;
    return { t, y, pose: reference.pose?.(t, y, params), energy: reference.energy?.(t, y, params) };
}

function setText(id, words) {
    if (element(id).textContent !== words) element(id).textContent = words;
}

function say(words, failed = false) {
    setText("message", words);
    element("message").classList.toggle("failed", failed);
}

const doubts = () => (IS_STEP_GIVEN && motion.doubt ? `The step ${short(settings.dt)} is too coarse for these values. ${motion.doubt} Export the page with a smaller dt, or without one.` : "");

function setPlaying(value) {
    isPlaying = value;
    setText("play", value ? "Pause" : "Play");
}

function end(words, failed) {
    hasEnded = true;
    setPlaying(false);
    say(words, failed);
}

function notePose(pose, first) {
    for (const link of LINKS) {
        if (Math.abs(lengthOf(link, pose) / lengthOf(link, first) - 1) > style.stretch) notable.add(link);
    }
    for (const wall of WALLS) if (depthBehind(wall, pose) > style.overlap * spanOf(camera.box)) notable.add(wall);
}

function frameTheMotion() {
    if (!HAS_SCENE || !motion) return;
    const states = motion.ahead.flatMap((state) => [...state.path.slice(-MOST_FRAMED_STEPS), state]);
    const poses = states.map(({ t, y }) => reference.pose(t, y, motion.params));
    camera.frame(poses, states[states.length - 1].event !== null);
    for (const wall of WALLS) notable.delete(wall);
    for (const pose of poses) notePose(pose, poses[0]);
}

// `objection` is why these values will not do, if that is known already.
function restart(params, overrides, objection) {
    if (hasEnded) setPlaying(true);
    [motion, work, samples, wanted, hasEnded] = [null, null, [], 0, false];
    say("");
    try {
        if (objection) throw new RangeError(objection);
        motion = new Motion({ ...params }, overrides);
    } catch (error) {
        return end(`It cannot start with these values. ${error.message}`, true);
    }
    samples = [sample(motion.now)];
    frameTheMotion();
}

function valuesNow() {
    const { t, y } = motion.now, before = samples[Math.max(samples.length - 2, 0)].y, named = reference.outputs(t, y, motion.params);
    const outputs = reference.OUTPUTS.map((name) => named[name]);
    return [...y.map((x, i) => (Math.abs(x) < ROUNDING_SHARE * Math.abs(x - before[i]) ? 0 : x)), ...outputs];
}

// With more digits for a state that moves little for its value.
function written(values, i) {
    const more = Math.log10(Math.abs(values[i]) / motion.sizes.of(i));
    return short(values[i], 4 + (more > 0 ? Math.min(Math.floor(more), 4) : 0));
}

function keepSample() {
    const { now, sizes } = motion;
    for (const state of [...now.path, now]) {
        // The newest sample stands for the present, and stays only if it is far enough from the last.
        const [last, newest] = samples.slice(-2), isNear = (a, b) => a.y.every((x, i) => Math.abs(x - b.y[i]) <= SAMPLE_SHARE * sizes.of(i));
        if (newest && state.t - last.t < LONGEST_STRETCH && isNear(last, newest) && isNear(newest, state)) samples.pop();
        samples.push(sample(state));
    }
    if (HAS_SCENE) notePose(samples[samples.length - 1].pose, samples[0].pose);
    if (now.event === null) return motion.doubt && say(doubts(), true);
    const values = valuesNow(), state = settings.shown.slice(0, MOST_VALUES_IN_WORDS).map(({ index, name }) => `${name} = ${written(values, index)}`);
    end(`Stopped at t = ${short(now.t)} by the event “${now.event}”, with ${state.join(", ")}. ${doubts()}`.trim(), Boolean(motion.doubt));
}

function play(seconds) {
    const began = performance.now(), before = motion.now.t, owed = seconds * settings.speed * speedFactor;
    wanted += owed;
    try {
        while (isPlaying && motion.now.t < wanted && performance.now() - began < MILLISECONDS_OF_WORK) {
            work ??= motion.advance();
            if (!work.next().done) continue;
            work = null;
            keepSample();
        }
    } catch (error) {
        end(`The run failed or blew up. ${error.message} ${doubts() || "Try other values."}`, true);
    }
    const isBehind = isPlaying && motion.now.t < wanted;
    pace += Math.min(1, 2 * seconds) * ((isBehind ? Math.min(1, (motion.now.t - before) / (owed || 1)) : 1) - pace);
    if (isBehind) wanted = motion.now.t;
    const memory = Math.max(duration, 2.5 * settings.speed), first = samples.findIndex(({ t }) => t >= motion.now.t - memory);
    samples.splice(0, Math.max(first - 1, samples.length - MOST_SAMPLES));
}

function paintScene(pen) {
    const { pose, t } = samples[samples.length - 1], since = LINKS.length ? t - style.linked_trail * duration : 0;
    camera.keepInSight(pose, pen.width, pen.height);
    const painter = new Painter(pen, camera, pose, notable);
    painter.paint(samples.filter((s) => s.t >= since).map((s) => s.pose));
    camera.scale = painter.scale;
}

// Without a drawing: the coordinates over time, and a phase portrait.
function paintCharts(pen) {
    const { width, height } = pen, { curves, portrait } = settings;
    const overTime = curves.map(({ index, name }, i) => ({ label: name, colour: colourOf(i + 1), points: samples.map((s) => [s.t, s.y[index]]) }));
    const second = (s) => (portrait.index ? s.y[portrait.index] : reference.rhs(s.t, s.y, motion.params)[0]);
    const orbit = { label: portrait.name, colour: colourOf(2), points: samples.map((s) => [s.y[0], second(s)]) };
    const least = (i) => Math.max(STILL_SHARE * motion.sizes.peaks[i], motion.sizes.noise[i] / VISIBLE_ERROR);
    const [w, h] = width > 1.1 * height ? [width / 2, height - 30] : [width, (height - 30) / 2];
    pen.chart([0, 24, w, h], overTime, settings.time, [0, Math.max(...curves.map(({ index }) => least(index)))]);
    pen.chart([width - w, height - 6 - h, w, h], [orbit], curves[0].name, [least(0), portrait.index ? least(portrait.index) : 0]);
}

function paintEnergy() {
    const pen = new Pen(element("trace")), { energy } = samples[samples.length - 1], energySize = motion.sizes.energyAt(motion.now);
    const curve = { label: "", colour: theme("--accent"), points: samples.map((s) => [s.t, s.energy]) };
    pen.chart([0, 0, pen.width, pen.height], [curve], settings.time, [0, 1e-3 * energySize]);
    setText("trace-value", short(Math.abs(energy) < STILL_SHARE * motion.sizes.energyChange(motion.now) ? 0 : energy, 6));
}

function show() {
    const pen = new Pen(element("scene")), values = motion ? valuesNow() : [];
    for (const { index } of settings.shown) setText(`value-${index}`, motion ? written(values, index) : "–");
    if (!motion) {
        for (const id of ["clock", "pace", "trace-value"]) setText(id, "");
        return new Pen(element("trace"));
    }
    const { t, dt } = motion.now, decimals = 2 - Math.floor(Math.log10(settings.speed));
    setText("clock", `t = ${decimals > 6 || decimals < -4 ? t.toExponential(3) : t.toFixed(Math.max(0, decimals))}`);
    setText("pace", isPlaying && pace < 0.8 ? "slowed down to keep it accurate" : "");
    if (dt) setText("step", `, now ${short(dt, 2)}`);
    if (HAS_SCENE) paintScene(pen); else paintCharts(pen);
    if (reference.energy) paintEnergy();
}

function frame(time) {
    requestAnimationFrame(frame);
    const seconds = Math.min((time - (lastFrame ?? time)) / 1000, LONGEST_FRAME);
    lastFrame = time;
    if (!isInSight) return;
    if (isPlaying) play(seconds);
    show();
}
