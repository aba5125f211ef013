// The motion that the page shows. It comes from the chosen method, in short stretches of time, and
// each stretch is compared with a run of an adaptive method from the same state: the reference.
// Nothing here reads a clock, so the frame rate changes no number.

const { duration } = settings;
const IS_STEP_GIVEN = Boolean(chosen && settings.dt);  // `chosen` is null for an adaptive method
const LONGEST_STRETCH = settings.speed / 240;  // several to a frame, so that the picture moves evenly
const SHORTEST_SHARE = 2e-11;  // of the duration or the time: shorter steps would be lost in its rounding
const SHRINKING = 0.618;  // irrational, so that a shorter stretch does not end on the same event
const REFERENCE_RTOL = 1e-11, PREVIEW_RTOL = 1e-6, ADAPTIVE_RTOL = reference.TOLERANCES.rtol;
const REFERENCE_SLACK = 10;  // tolerances, by which the reference itself may be off
// The reference shortens its steps for a close pass or a pulse, and a stretch shrinks with them.
const MOST_REFERENCE_STEPS = 16;
const MOST_STEPS = 4096;  // of the chosen method in one stretch
// The share of its size by which a state may stray over the duration. Low orders cannot afford less.
const ERROR_BUDGET = { 1: 1e-3, 2: 1e-5 }[settings.order] ?? 1e-7;
const STEP_NOISE = 1e-11;  // allowed for each further step, since more steps cannot undo rounding
const JUMP_ERROR = 1e-6;  // what a jump that no step locates may cost, in the shortest stretch
// Beyond this sum of errors a given step is too coarse, and any other run stops.
const VISIBLE_ERROR = IS_STEP_GIVEN ? 1e-3 : Math.max(1e-3, 50 * ERROR_BUDGET);
const HOPELESS_STEPS = 1e4;  // of the reference to each one of the run, which is then surely wrong
const KIN_SHARE = 1e-3;  // no state counts as smaller than this share of another in the same unit
const PREVIEW_SAMPLES = 300, PREVIEW_PAUSES = 30;
// Looking ahead gives a size to a state that starts at zero. Looking far could take it from a blow-up.
const SIZING_SAMPLES = IS_STEP_GIVEN ? 30 : 2;

// From one state to a later time. It yields now and then, so that a frame can end. The result is
// null if that takes more than `mostSteps`.
function* integrate(module, from, t1, dt, params, { rtol, mostSteps = Infinity } = {}) {
    if (rtol) module.TOLERANCES.rtol = rtol;
    const run = module.runs.begin(from.t, from.y, t1, dt, params);
    Object.assign(run, from.counts);
    let passes = 0;
    while (module.runs.proceed(run)) {
        if (run.steps > mostSteps) return null;
        if (++passes % settings.steps_per_pause === 0) yield;
    }
    return module.runs.result(run);
}

function finished(work) {
    for (;;) {
        const { done, value } = work.next();
        if (done) return value;
    }
}

// What a failing piece of work threw, as its result.
function* caught(work) {
    try {
        return yield* work;
    } catch (error) {
        if (error.status === undefined) throw error;
        return error;
    }
}

// A rough run over the duration, or as much of it as a few frames' work covers.
function preview(start, params) {
    const states = [start], stride = duration / PREVIEW_SAMPLES;
    let mostSteps = PREVIEW_PAUSES * settings.steps_per_pause;
    for (let last = start; states.length <= PREVIEW_SAMPLES && last.event === null;) {
        const options = { rtol: PREVIEW_RTOL, mostSteps };
        last = finished(caught(integrate(reference, last, last.t + stride, stride, params, options)));
        if (!last || last instanceof Error) break;  // The run itself will report a failure.
        states.push(last);
        mostSteps -= last.steps;
    }
    return states;
}

// How much the energy typically changes with the state. It may itself be 0, as a level chain's is.
function sizeOfEnergy(states, params) {
    const nudge = 1e-6, energy = (t, y) => reference.energy(t, y, params);
    const changes = states.map(({ t, y }) => Math.abs(energy(t, y.map((x) => x * (1 + nudge))) - energy(t, y)) / nudge);
    return changes.filter(Number.isFinite).sort((a, b) => a - b)[changes.length >> 1] ?? 0;
}

class Motion {
    constructor(params, overrides) {
        const y = reference.initial(params, overrides);
        this.params = params;
        this.now = finished(integrate(reference, { t: 0, y }, 0, duration, params));
        this.ahead = preview(this.now, params);
        this.energySize = reference.energy ? sizeOfEnergy(this.ahead, params) : 0;
        this.doubt = null;  // why the run is not to be trusted
        this.stretch = LONGEST_STRETCH;
        this.step = settings.dt ?? LONGEST_STRETCH;
        this.stretches = this.errorSoFar = 0;
        this.unmatched = null;
        this.peaks = y.map(() => 0);
        this.ahead.slice(0, SIZING_SAMPLES).forEach((state) => this.notePeaks(state));
    }

    notePeaks({ t, y }) {
        if (reference.energy) this.energySize = Math.max(this.energySize, Math.abs(reference.energy(t, y, this.params)) || 0);
        y.forEach((value, i) => { this.peaks[i] = Math.max(this.peaks[i], Math.abs(value)); });
        const largest = y.map(() => 0);
        settings.kin.forEach((first, i) => { largest[first] = Math.max(largest[first], this.peaks[i]); });
        this.sizes = this.peaks.map((peak, i) => Math.max(peak, KIN_SHARE * largest[settings.kin[i]]));
        // What may dwindle and come back, as a population can, is judged by its present size.
        for (const i of settings.regrowing) this.sizes[i] = Math.max(Math.abs(y[i]), Math.abs(this.now.y[i]));
    }

    // As a share of each state's size, at worst.
    error(own, truth) {
        if (own instanceof Error || own.event !== truth.event) return Infinity;
        const shares = own.y.map((value, i) => {
            const slack = REFERENCE_SLACK * (truth.atol[i] + REFERENCE_RTOL * this.sizes[i]);
            const excess = Math.abs(value - truth.y[i]) - slack;
            return excess > 0 ? excess / this.sizes[i] : 0;
        });
        return shares.reduce((a, b) => Math.max(a, b));
    }

    // The same with the energy. In a near collision that is a small difference of large terms, and
    // is lost while every state still looks right.
    errorWithEnergy(own, truth) {
        const error = this.error(own, truth);
        if (!this.energySize || error === Infinity) return error;
        const [a, b] = [own, truth].map(({ t, y }) => reference.energy(t, y, this.params));
        return Math.max(error, Math.abs(a - b) / this.energySize || 0);
    }

    tally(error, t) {
        this.errorSoFar += error;
        if (this.errorSoFar > VISIBLE_ERROR) this.doubt = `By t = ${short(t, 3)} its errors add up to over ${100 * VISIBLE_ERROR}%.`;
    }

    // One stretch. It throws if the run fails, and only with a given step goes on past a doubt.
    *advance() {
        const next = yield* (chosen && !IS_STEP_GIVEN ? this.byControlledStep() : this.byOwnSteps());
        if (this.doubt && !IS_STEP_GIVEN) throw new Error(this.doubt);
        this.now = next;
        this.notePeaks(next);
    }

    *byControlledStep() {
        const { now, params } = this, shortest = SHORTEST_SHARE * Math.max(duration, now.t);
        for (; ; this.stretch *= SHRINKING) {
            const length = this.stretch = Math.max(Math.min(this.stretch, MOST_STEPS * this.step), shortest);
            const isLastTry = length === shortest, t1 = now.t + length;
            const options = { rtol: REFERENCE_RTOL, mostSteps: isLastTry ? MOST_STEPS : MOST_REFERENCE_STEPS };
            const truth = yield* integrate(reference, now, t1, length, params, options);
            yield;
            if (truth) {
                this.notePeaks(truth);
                const steps = isLastTry ? MOST_STEPS : Math.max(Math.ceil(length / this.step), truth.steps);
                const dt = length / steps, own = yield* caught(integrate(chosen, now, t1, dt, params));
                const allowed = isLastTry ? JUMP_ERROR : ERROR_BUDGET * length / duration + STEP_NOISE * (steps - 1);
                const excess = this.error(own, truth) / allowed;
                const factor = Math.min(Math.max(0.8 * excess ** (-1 / settings.order), 0.2), 1.25);
                // Whole steps must fill a stretch, which shortens them. That must not hold them short.
                this.step = Math.min(factor * (factor > 1 ? Math.max(dt, this.step) : dt), LONGEST_STRETCH);
                if (excess <= 1) {
                    this.stretch = Math.min(2 * length, LONGEST_STRETCH);
                    this.tally(this.errorWithEnergy(own, truth), t1);
                    return Object.assign(own, { dt });
                }
            }
            if (isLastTry) throw new Error(`At t = ${short(now.t, 9)}, no step is short enough to follow the motion.`);
        }
    }

    // With the given step, or those of an adaptive method.
    *byOwnSteps() {
        const { now, params } = this, dt = this.step, steps = Math.max(1, Math.floor(LONGEST_STRETCH / dt));
        const length = chosen ? steps * dt : LONGEST_STRETCH, t1 = ++this.stretches * length;
        const options = chosen ? {} : { rtol: ADAPTIVE_RTOL };
        const own = yield* caught(integrate(chosen ?? reference, now, t1, dt, params, options));
        if (!this.doubt) yield* this.judge(own, t1, length);
        if (own instanceof Error) throw own;
        return own;
    }

    // An event at the very end of a stretch may fall on either side of it. So a mismatch counts only
    // if it is still there after the next stretch, and a stop may come a stretch later.
    *judge(own, t1, length) {
        const from = this.unmatched ?? this.now, hasEnded = own instanceof Error || own.event !== null;
        const options = { rtol: REFERENCE_RTOL, mostSteps: HOPELESS_STEPS * (own.steps || 1) };
        const until = own.event == null ? t1 : t1 + length;
        const truth = from.event !== null ? from : yield* caught(integrate(reference, from, until, length, this.params, options));
        if (truth instanceof Error) {
            if (!(own instanceof Error)) this.doubt = `A more accurate run fails. ${truth.message}`;
            return;
        }
        if (truth) this.notePeaks(truth);
        const error = truth ? this.errorWithEnergy(own, truth) : Infinity;
        const waits = truth && !hasEnded && !this.unmatched && error > VISIBLE_ERROR;
        this.unmatched = waits ? truth : null;
        if (!waits) this.tally(error, own.t);
    }
}
