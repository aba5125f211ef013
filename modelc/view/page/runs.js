// Runs of an exported module, in pieces of work that a frame can interrupt.

// From one state to a later time. It yields now and then, so that a frame can end. The result is
// null if that takes more than `mostSteps`. With `every`, its `path` holds one in so many steps.
// `memory` gives an adaptive method the tolerances that it would have learnt in a longer run.
function* integrate(module, from, t1, dt, params, { rtol, memory, every, mostSteps = Infinity } = {}) {
    if (rtol) module.TOLERANCES.rtol = rtol;
    const run = module.runs.begin(from, t1, dt, params, memory), path = [];
    let passes = 0, steps = 0, before = run.before_event?.slice();
    for (let goesOn = true; goesOn;) {
        goesOn = module.runs.proceed(run);
        if (run.steps > mostSteps) return null;
        // The state just before an event that ends a step is the corner of the path.
        const hasFired = before?.some((x, i) => !Object.is(x, run.before_event[i]));
        if (hasFired) before = run.before_event.slice();
        if (every && run.steps > steps) {
            if (hasFired) path.push({ t: run.t, y: before });
            if (goesOn && (hasFired || run.steps % every === 0)) path.push({ t: run.t, y: run.y.slice() });
        }
        steps = run.steps;
        if (++passes % settings.steps_per_pause === 0) yield;
    }
    return Object.assign(module.runs.result(run), { path });
}

function finished(work) {
    for (;;) {
        const { done, value } = work.next();
        if (done) return value;
    }
}

// The error of a failed run as its result.
function* caught(work) {
    try {
        return yield* work;
    } catch (error) {
        if (error.status === undefined) throw error;
        return error;
    }
}
