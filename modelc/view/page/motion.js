// The motion that the page shows. It comes from the chosen method, in short stretches of time, and
// each stretch is compared with a run of an adaptive method from the same state: the reference.
// Nothing here reads a clock, so the frame rate changes no number.

const { duration } = settings;
const IS_STEP_GIVEN = Boolean(settings.dt && !settings.is_adaptive);
const LONGEST_STRETCH = settings.speed / 240;  // several to a frame, so that the picture moves evenly
const SHORTEST_SHARE = 2e-11;  // of the duration or the time: shorter steps would be lost in its rounding
const SHRINKING = 0.618;  // irrational, so that a shorter stretch does not end on the same event
const ADAPTIVE_RTOL = chosen.TOLERANCES?.rtol;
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
const PREVIEW_RTOL = 1e-6, PREVIEW_SAMPLES = 300, PREVIEW_PAUSES = 30;
// Looking ahead gives a size to a state that starts at zero. Looking far could take it from a blow-up.
const SIZING_SAMPLES = IS_STEP_GIVEN ? 30 : 2;
const MOST_DRAWN_STEPS = 256;  // of a stretch

// A rough run over the duration, or as much of it as a few frames' work covers.
function preview(start, params) {
    const states = [start], stride = duration / PREVIEW_SAMPLES, sizes = new Sizes(start, params);
    const options = { rtol: PREVIEW_RTOL, every: 1, mostSteps: PREVIEW_PAUSES * settings.steps_per_pause };
    for (let last = start; states.length <= PREVIEW_SAMPLES && last.event === null;) {
        options.memory = sizes.memory;
        last = finished(caught(integrate(reference, last, last.t + stride, stride, params, options)));
        if (!last || last instanceof Error) break;  // The run itself will report a failure.
        sizes.note(last);
        sizes.dropRounding(last);
        states.push(last);
        options.mostSteps -= last.steps;
    }
    return states;
}

// `now` is its state, with the `path` that led there from the last one.
class Motion {
    constructor(params, overrides) {
        const y = reference.initial(params, overrides);
        this.params = params;
        this.now = finished(integrate(reference, { t: 0, y }, 0, duration, params));
        this.ahead = preview(this.now, params);
        this.sizes = new Sizes(this.now, params);
        for (const state of this.ahead.slice(1, SIZING_SAMPLES)) this.sizes.note(state);
        if (reference.energy) this.sizes.noteEnergies(this.ahead);
        this.couple(LONGEST_STRETCH / (this.ahead[1]?.steps ?? Infinity));
        this.doubt = null;  // why the run is not to be trusted
        this.stretch = LONGEST_STRETCH;
        this.step = settings.dt ?? LONGEST_STRETCH;
        this.stretches = this.errorSoFar = this.energyError = 0;
        this.unmatched = null;
    }

    // One stretch. It throws if the run fails, and only with a given step goes on past a doubt.
    *advance() {
        const next = yield* (IS_STEP_GIVEN || settings.is_adaptive ? this.byOwnSteps() : this.byControlledStep());
        if (this.doubt && !IS_STEP_GIVEN) throw new Error(this.doubt);
        this.sizes.dropRounding(next);
        this.now = next;
        if (this.doubt) this.sizes.note(next);
    }

    *truth(from, t1, mostSteps) {
        const options = { rtol: REFERENCE_RTOL, memory: this.sizes.memory, every: 1, mostSteps };
        const truth = yield* integrate(reference, from, t1, t1 - from.t, this.params, options);
        if (truth) this.sizes.note(truth);
        return truth;
    }

    // It says whether that could be done: a nudged state may be one that the model cannot take.
    couple(h) {
        try {
            this.sizes.couple(this.now, h);
            return true;
        } catch (error) {
            if (error.status === undefined) throw error;
            return false;
        }
    }

    error(own, truth, negligible) {
        if (own instanceof Error || own.event !== truth.event) return Infinity;
        const rough = this.sizes.error(own, truth, false);
        const isCoupled = rough > negligible && this.couple((truth.t - this.now.t) / (truth.steps || 1));
        return isCoupled ? this.sizes.error(own, truth, true) : rough;
    }

    // In a near collision the energy is a small difference of large terms, and is lost while every
    // state still looks right. That shows once the terms are small again.
    tally(error, own, truth) {
        this.errorSoFar += error;
        if (reference.energy && error < Infinity) {
            const [a, b] = [own, truth].map(({ t, y }) => reference.energy(t, y, this.params));
            this.energyError += Math.abs(a - b) || 0;
        }
        const exceeds = (size) => size > 0 && this.energyError > VISIBLE_ERROR * size;
        if (this.errorSoFar > VISIBLE_ERROR || (exceeds(this.sizes.energy) && exceeds(this.sizes.energyAt(own)))) {
            this.doubt = `By t = ${short(own.t, 3)} its errors add up to over ${100 * VISIBLE_ERROR}%.`;
        }
    }

    *byControlledStep() {
        const { now, params } = this, shortest = SHORTEST_SHARE * Math.max(duration, now.t);
        for (; ; this.stretch *= SHRINKING) {
            const length = this.stretch = Math.max(Math.min(this.stretch, MOST_STEPS * this.step), shortest);
            const isLastTry = length === shortest, t1 = now.t + length;
            const truth = yield* this.truth(now, t1, isLastTry ? MOST_STEPS : MOST_REFERENCE_STEPS);
            yield;
            if (truth) {
                const steps = isLastTry ? MOST_STEPS : Math.max(Math.ceil(length / this.step), truth.steps);
                const dt = length / steps, every = Math.floor(steps / (truth.steps || 1)) || 1;
                const own = yield* caught(integrate(chosen, now, t1, dt, params, { every }));
                const allowed = isLastTry ? JUMP_ERROR : ERROR_BUDGET * length / duration + STEP_NOISE * (steps - 1);
                const error = this.error(own, truth, allowed / 4);
                const factor = Math.min(Math.max(0.8 * (allowed / error) ** (1 / settings.order), 0.2), 1.25);
                // Whole steps must fill a stretch, which shortens them. That must not hold them short.
                this.step = Math.min(factor * (factor > 1 ? Math.max(dt, this.step) : dt), LONGEST_STRETCH);
                if (error <= allowed) {
                    this.stretch = Math.min(2 * length, LONGEST_STRETCH);
                    this.tally(error, own, truth);
                    return Object.assign(own, { dt });
                }
            }
            if (isLastTry) throw new Error(`At t = ${short(now.t, 9)}, no step is short enough to follow the motion.`);
        }
    }

    // With the given step, or those of an adaptive method.
    *byOwnSteps() {
        const { now, params } = this, dt = this.step, steps = Math.max(1, Math.floor(LONGEST_STRETCH / dt));
        const length = IS_STEP_GIVEN ? steps * dt : LONGEST_STRETCH, t1 = ++this.stretches * length;
        const options = IS_STEP_GIVEN ? { every: Math.ceil(steps / MOST_DRAWN_STEPS) } : { rtol: ADAPTIVE_RTOL, memory: this.sizes.memory };
        const own = yield* caught(integrate(chosen, now, t1, dt, params, options));
        const truth = this.doubt ? null : yield* this.judge(own, t1, length);
        if (own instanceof Error) throw own;
        // An adaptive method's own steps may be too long to draw as straight lines.
        if (!IS_STEP_GIVEN && truth) own.path = truth.path.filter(({ t }) => t > now.t && t <= own.t);
        return own;
    }

    // An event at the very end of a stretch may fall on either side of it. So a mismatch counts only
    // if it is still there after the next stretch, and a stop may come a stretch later.
    *judge(own, t1, length) {
        const from = this.unmatched ?? this.now, hasEnded = own instanceof Error || own.event !== null;
        const until = own.event == null ? t1 : t1 + length;
        const truth = from.event !== null ? from : yield* caught(this.truth(from, until, HOPELESS_STEPS * (own.steps || 1)));
        if (truth instanceof Error) {
            if (!(own instanceof Error)) this.doubt = `A more accurate run fails. ${truth.message}`;
            return null;
        }
        const error = truth ? this.error(own, truth, VISIBLE_ERROR * length / duration / 100) : Infinity;
        const waits = truth && !hasEnded && !this.unmatched && error > VISIBLE_ERROR;
        this.unmatched = waits ? truth : null;
        if (!waits) this.tally(error, own, truth);
        return truth;
    }
}
