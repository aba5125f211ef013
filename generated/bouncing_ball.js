/**
 * Model bouncing_ball, exported by modelc. Export it again rather than edit it.
 *
 *     y'' = -g
 *
 * States:     y, y_dot
 * Parameters: m = 1, g = 9.81, e = 0.8
 * Events:     floor
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side
 *
 *     const { t, y } = simulate(10, { dt: 0.01 }), state = initial();
 *     step(0, state, 0.01, undefined, state);  // in place, allocating nothing
 *
 * @typedef {Object<string, number>} Params Overrides for PARAMS.
 * @typedef {ArrayLike<number>} State
 */

const DEFAULTS = [["m", 1.0], ["g", 9.81], ["e", 0.8]];
export const STATES = Object.freeze(["y", "y_dot"]);
export const PARAMS = Object.freeze(Object.fromEntries(DEFAULTS));
export const OUTPUTS = Object.freeze([]);
export const EVENTS = Object.freeze(["floor"]);
const OK = 0, DONE = 1, NONFINITE = -1, SINGULAR = -2, TOO_MANY_STEPS = -4,
    TOO_MANY_EVENTS = -5, UNSOLVED_CONTACTS = -6, CONTRADICTION = -7, BAD_ARGUMENT = -8;
const zeros = (size) => new Float64Array(size);

// The right-hand side, dy/dt.
function derivative(y, p, dydt) {
    const y_dot = y[1], g = p[1];
    dydt[0] = y_dot;
    dydt[1] = -g;
}

// Whether a mass is zero.
function lacks_inertia(p) {
    const m = p[0];
    return m === 0;
}

function evaluate_rhs(t, y, p, dydt) {
    derivative(y, p, dydt);
    return lacks_inertia(p) ? SINGULAR : OK;
}

// dy/dt while nothing rests or sticks.
function free_motion(y, p, dydt) {
    const y_dot = y[1], g = p[1];
    dydt[0] = y_dot;
    dydt[1] = -g;
}

// The rows, and the responses to their forces.
function contact_geometry(y, p, held, velocities, offsets, gradients, responses) {
    const y_dot = y[1], m = p[0];
    for (let i = 0; i < 2; i++) gradients[i] = 0;
    for (let i = 0; i < 2; i++) responses[i] = 0;
    gradients[1] = 1;
    velocities[0] = y_dot;
    offsets[0] = 0;
    if (held[0] > 0) {
        let force = gradients[1];
        responses[1] = force * (1 / m);
    }
}

// How the multipliers of the loaded rows act.
function linearise_contacts(y, p, held, free_rates, velocities, offsets, gradients, responses, matrix) {
    free_motion(y, p, free_rates);
    contact_geometry(y, p, held, velocities, offsets, gradients, responses);
    matrix[0] = 0;
    if (held[0] > 0) {
        let entry = 0;
        let size = 0;
        for (let i = 0; i < 2; i++) {
            const v1 = gradients[i] * responses[i];
            entry = entry + v1;
            size = size + Math.abs(v1);
        }
        matrix[0] = Math.abs(entry) < 1.4590863174395355e-13 * Math.abs(size) ? 0 : entry;
    }
}

const hold_arrays = { factors: zeros(1), more: zeros(1) };
// Add the responses that bring each loaded row to zero.
function hold(held, offsets, gradients, responses, matrix, x, multipliers) {
    const { factors, more } = hold_arrays;
    factors[0] = matrix[0];
    multipliers[0] = 0;
    more[0] = 0;
    // The loaded rows are independent, so elimination needs no exchanges.
    const v1 = held[0] > 0;
    if (v1) factors[0] = factors[0] === 0 ? 1 : factors[0];
    for (let refinement = 0; refinement < 2; refinement++) {
        if (v1) {
            let along = 0;
            for (let i = 0; i < 2; i++) along = along + gradients[i] * x[i];
            more[0] = -(offsets[0] + along);
        }
        if (v1) {
            more[0] = more[0] / factors[0];
            multipliers[0] = multipliers[0] + more[0];
            for (let i = 0; i < 2; i++) x[i] = x[i] + more[0] * responses[i];
        }
    }
}

const held_motion_arrays = { free_rates: zeros(2), velocities: zeros(1), offsets: zeros(1),
    gradients: zeros(2), responses: zeros(2), matrix: zeros(1) };
// The motion, with what rests or sticks held on its surface.
function held_motion(y, p, held, dydt, forces, loads) {
    const { free_rates, velocities, offsets, gradients, responses,
        matrix } = held_motion_arrays;
    forces[0] = 0;
    loads[0] = 0;
    if (held[0] !== 0) {
        linearise_contacts(y, p, held, free_rates, velocities, offsets, gradients, responses, matrix);
        for (let i = 0; i < 2; i++) dydt[i] = free_rates[i];
        hold(held, offsets, gradients, responses, matrix, dydt, forces);
        loads[0] = forces[0];
        if (held[0] === -1) {
            let along = 0;
            for (let i = 0; i < 2; i++) along = along + gradients[i] * dydt[i];
            loads[0] = offsets[0] + along;
        }
    } else {
        free_motion(y, p, dydt);
    }
}

const derivative_2_arrays = { forces: zeros(1), loads: zeros(1) };
// The right-hand side, dy/dt.
function derivative_2(y, p, held, dydt) {
    const { forces, loads } = derivative_2_arrays;
    held_motion(y, p, held, dydt, forces, loads);
}

// dy/dt: in a run, with each switch held on its side.
function rates(y, p, held, is_frozen, dydt) {
    if (is_frozen) {
        derivative_2(y, p, held, dydt);
    } else {
        derivative(y, p, dydt);
    }
}

const method_step_arrays = { k2: zeros(2), k3: zeros(2), k4: zeros(2), stage: zeros(2) };
// One step of the classical Runge-Kutta method, in place.
function method_step(y, dt, p, held, is_frozen, k1) {
    const { k2, k3, k4, stage } = method_step_arrays;
    for (let i = 0; i < 2; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    rates(stage, p, held, is_frozen, k2);
    for (let i = 0; i < 2; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    rates(stage, p, held, is_frozen, k3);
    for (let i = 0; i < 2; i++) stage[i] = y[i] + dt * k3[i];
    rates(stage, p, held, is_frozen, k4);
    for (let i = 0; i < 2; i++) y[i] = y[i] + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
}

const take_step_arrays = { held: zeros(1), k1: zeros(2) };
function take_step(t, y, dt, p) {
    const { held, k1 } = take_step_arrays;
    held[0] = 0;
    derivative(y, p, k1);
    method_step(y, dt, p, held, false, k1);
    return lacks_inertia(p) ? SINGULAR : OK;
}

// The initial values, as declared.
function declared_state(p, y) {
    y[0] = 1; y[1] = 0;
}

// Each gap that is negative.
function overlaps(y, gaps) {
    const y_2 = y[0], y_dot = y[1];
    const abs_y_2 = Math.abs(y_2);
    const v1 = 1.4901161193847656e-08 * abs_y_2 + 2.220446049250313e-13 * (abs_y_2 + Math.abs(y_dot));
    gaps[0] = y_2 >= -v1 ? 0 : y_2;
}

// Change the free initial values as little as is needed.
function make_consistent(y, missed_gaps) {
    overlaps(y, missed_gaps);
    let missed = 0;
    missed = missed + Math.abs(missed_gaps[0]);
    return missed === 0;
}

const complete_state_arrays = { missed_gaps: zeros(1) };
// Solve for any initial values that constraints decide.
function complete_state(t, p, y) {
    const { missed_gaps } = complete_state_arrays;
    const is_met = make_consistent(y, missed_gaps);
    return is_met ? OK : CONTRADICTION;
}

function compute_points(t, y, p, out) {
    const y_2 = y[0];
    out[0] = -0.5; out[1] = 0; out[2] = 0.5; out[3] = 0;
    out[4] = 0;
    out[5] = y_2;
}

// Whether a mass is zero.
function lacks_inertia_2(p) {
    const m = p[0];
    return m === 0;
}

// Each guard's value, slope and size.
function measure_gap(y, dydt, value, slope, size) {
    const y_2 = y[0];
    value[0] = y_2;
    slope[0] = dydt[0];
    size[0] = Math.abs(y_2);
}

// Each contact's restitution and friction.
function coefficients(p, restitution, kinetic, static_2) {
    const e = p[2];
    restitution[0] = e;
    kinetic[0] = 0; static_2[0] = 0;
}

// How far the given speeds go in a unit of time.
function displacement(speeds, shift) {
    shift[0] = speeds[1];
}

const resolve_impacts_arrays = { restitution: zeros(1), kinetic: zeros(1), static_2: zeros(1),
    free_rates: zeros(2), velocities: zeros(1), offsets: zeros(1), gradients: zeros(2),
    responses: zeros(2), matrix: zeros(1), included: zeros(1), rates_2: zeros(1),
    sizes: zeros(1), multipliers: zeros(1), results: zeros(1), rebounds: zeros(1),
    plastic: zeros(1), change: zeros(2), shift: zeros(1) };
// Change the velocities until no touching gap closes.
function resolve_impacts(run, touches, gaps, struck) {
    const { restitution, kinetic, static_2, free_rates, velocities, offsets, gradients,
        responses, matrix, included, rates_2, sizes, multipliers, results, rebounds, plastic,
        change, shift } = resolve_impacts_arrays;
    coefficients(run.p, restitution, kinetic, static_2);
    if (!(restitution[0] >= 0 && kinetic[0] >= 0 && static_2[0] >= kinetic[0])) {
        run.status = BAD_ARGUMENT;
    }
    run.held[0] = touches[0];
    linearise_contacts(run.y, run.p, run.held, free_rates, velocities, offsets, gradients, responses, matrix);
    run.held[0] = 0;
    struck[0] = 0;
    included[0] = 0;
    rates_2[0] = 0;
    sizes[0] = 0;
    multipliers[0] = 0;
    results[0] = 0;
    let again = run.status >= 0;
    let rounds = 0;
    while (again) {
        const v1 = touches[0] > 0;
        if (v1) {
            let terms = 0;
            for (let i = 0; i < 2; i++) terms = terms + Math.abs(gradients[i] * run.y[i]);
            sizes[0] = Math.max(sizes[0], terms + Math.abs(velocities[0]));
        }
        let is_passive = true;
        let has_plastic = false;
        rebounds[0] = 0;
        const e = rounds > 20000 && restitution[0] < 1 ? 0 : restitution[0];
        const closing = -run.direction * velocities[0];
        const closes = v1 && closing > 2.220446049250313e-13 * sizes[0] + 1.4916681462400413e-154;
        included[0] = closes ? 1 : 0;
        plastic[0] = e === 0 ? touches[0] : 0;
        if (closes) {
            struck[0] = Math.max(struck[0], closing);
            rebounds[0] = closing * (run.direction < 0 ? 1 / e : e);
            is_passive = is_passive && closing >= rebounds[0];
            has_plastic = has_plastic || e === 0;
            if (run.direction < 0 && (e === 0 || (rounds > 0 && e !== 1))) {
                run.status = UNSOLVED_CONTACTS;
            }
        }
        // Plastic contacts pass no wave on, so all that touch act as one.
        included[0] = has_plastic && plastic[0] > 0 ? 1 : included[0];
        let any = 0;
        any = Math.max(any, included[0]);
        again = any > 0;
        if (again) {
            let low = 0;
            let high = 1;
            let share = 1;
            let tries = 0;
            let is_settled = run.status < 0;
            while (!is_settled) {
                rates_2[0] = run.direction * velocities[0] - share * rebounds[0];
                const wanted = included[0] > 0 && rates_2[0] < 0 ? (matrix[0] > 0 ? -rates_2[0] / matrix[0] : Infinity) : 0;
                multipliers[0] = wanted >= Infinity ? 0 : wanted;
                results[0] = rates_2[0] + matrix[0] * multipliers[0];
                const is_solved = !(wanted >= Infinity);
                const fits = is_solved;
                is_settled = (fits && tries === 0) || tries > 44;
                if (is_settled && !is_solved) run.status = UNSOLVED_CONTACTS;
                low = fits ? share : low;
                high = fits ? high : share;
                share = tries < 44 ? 0.5 * (low + high) : low;
                tries = tries + 1;
            }
            if (run.status >= 0) {
                for (let i = 0; i < 2; i++) {
                    let new_2 = run.y[i];
                    let terms = Math.abs(run.y[i]);
                    if (included[0] > 0) {
                        const v2 = run.direction * multipliers[0] * responses[i];
                        new_2 = new_2 + v2;
                        terms = terms + Math.abs(v2);
                    }
                    run.y[i] = Math.abs(new_2) < 1.4590863174395355e-13 * Math.abs(terms) ? 0 : new_2;
                }
                velocities[0] = velocities[0] + run.direction * (results[0] - rates_2[0]);
            }
            if (rounds > 40000) run.status = TOO_MANY_EVENTS;
            rounds = rounds + 1;
            again = run.status >= 0;
        }
    }
    if (rounds > 0) {
        for (let i = 0; i < 2; i++) change[i] = 0;
        if (struck[0] > 0) {
            const push = gaps[0] < 0 && matrix[0] > 0 ? -gaps[0] / matrix[0] : 0;
            for (let i = 0; i < 2; i++) change[i] = change[i] + push * responses[i];
        }
        displacement(change, shift);
        const v3 = run.y[0] + shift[0];
        run.y[0] = Math.abs(v3) < 1.4590863174395355e-13 * Math.abs(run.y[0]) ? 0 : v3;
    }
}

// Each loaded gap, and the largest as a relative error.
function loaded_gaps(y, held, extent, gaps, error) {
    const y_2 = y[0];
    const v1 = held[0] > 0 ? y_2 : 0;
    gaps[0] = v1;
    error[0] = Math.max(0, v1 === 0 ? 0 : Math.abs(v1) / (Math.abs(y_2) + extent));
}

const project_on_contacts_arrays = { free_rates: zeros(2), velocities: zeros(1),
    offsets: zeros(1), gradients: zeros(2), responses: zeros(2), matrix: zeros(1),
    multipliers: zeros(1), change: zeros(2), error: zeros(1), gaps: zeros(1), shift: zeros(1) };
// Close the loaded gaps, and stop each loaded row.
function project_on_contacts(y, p, unmet, held) {
    const { free_rates, velocities, offsets, gradients, responses, matrix, multipliers, change,
        error, gaps, shift } = project_on_contacts_arrays;
    if (held[0] > 0) {
        let count = 0;
        let extent = 0;
        extent = Math.max(extent, Math.abs(y[0]));
        error[0] = Infinity;
        while (error[0] > 2.220446049250313e-14 && count < 12) {
            linearise_contacts(y, p, held, free_rates, velocities, offsets, gradients, responses, matrix);
            error[0] = 0;
            count = count + 1;
            for (let i = 0; i < 2; i++) change[i] = 0;
            hold(held, velocities, gradients, responses, matrix, change, multipliers);
            for (let i = 0; i < 2; i++) {
                const v1 = y[i] + change[i];
                y[i] = Math.abs(v1) < 1.4590863174395355e-13 * Math.abs(y[i]) ? 0 : v1;
            }
            loaded_gaps(y, held, extent, gaps, error);
            for (let i = 0; i < 2; i++) change[i] = 0;
            hold(held, gaps, gradients, responses, matrix, change, multipliers);
            displacement(change, shift);
            const v2 = y[0] + shift[0];
            y[0] = Math.abs(v2) < 1.4590863174395355e-13 * Math.abs(y[0]) ? 0 : v2;
        }
        if (error[0] > 1.4901161193847656e-08) unmet[0] = 1;
    }
}

const settle_arrays = { touches: zeros(1), free_rates: zeros(2), velocities: zeros(1),
    offsets: zeros(1), gradients: zeros(2), responses: zeros(2), matrix: zeros(1),
    included: zeros(1), rates_2: zeros(1), sizes: zeros(1), multipliers: zeros(1),
    results: zeros(1), is_loaded: zeros(1), negligible: zeros(1), speeds: zeros(1),
    remainder: zeros(1) };
// Resolve impacts, and choose the mode of each contact and switch.
function settle(run) {
    const { touches, free_rates, velocities, offsets, gradients, responses, matrix, included,
        rates_2, sizes, multipliers, results, is_loaded, negligible, speeds,
        remainder } = settle_arrays;
    derivative_2(run.y, run.p, run.held, run.slope);
    measure_gap(run.y, run.slope, run.gap_value, run.gap_slope, run.gap_size);
    const v1 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(run.gap_slope[0]);
    const v2 = 8 * (2.220446049250313e-16 * run.gap_size[0] + v1);
    run.gap_band[0] = Math.max(run.gap_band[0], v2 < Infinity ? v2 : 0);
    run.gap_band[0] = Math.max(run.gap_band[0], -run.gap_value[0]) + 1.821831989445408e-231;
    touches[0] = 0;
    touches[0] = run.gap_value[0] <= 64 * run.gap_band[0] ? 1 : 0;
    resolve_impacts(run, touches, run.gap_value, run.gap_struck);
    // A switch that is passed through may change the forces, and so what they hold.
    let changed = true;
    let sweeps = 0;
    while (changed && sweeps < 10) {
        changed = false;
        sweeps = sweeps + 1;
        run.held[0] = 0;
        included[0] = 0;
        rates_2[0] = 0;
        sizes[0] = 0;
        multipliers[0] = 0;
        results[0] = 0;
        is_loaded[0] = 0;
        included[0] = touches[0];
        run.held[0] = included[0];
        let has_failed = false;
        linearise_contacts(run.y, run.p, run.held, free_rates, velocities, offsets, gradients, responses, matrix);
        if (included[0] > 0) {
            let along = 0;
            for (let i = 0; i < 2; i++) along = along + gradients[i] * free_rates[i];
            rates_2[0] = offsets[0] + along;
            let terms = 0;
            for (let i = 0; i < 2; i++) terms = terms + Math.abs(gradients[i] * free_rates[i]);
            sizes[0] = terms + Math.abs(offsets[0]);
        }
        speeds[0] = 0;
        if (included[0] > 0) {
            let terms = 0;
            for (let i = 0; i < 2; i++) terms = terms + Math.abs(gradients[i] * run.y[i]);
            speeds[0] = terms + Math.abs(velocities[0]);
        }
        const v3 = 2.2737367544323206e-13 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new));
        const v4 = 2.220446049250313e-13 * speeds[0] + v3 * sizes[0];
        negligible[0] = 128 * sizes[0] * run.gap_band[0] + v4 * v4 + 2.2250738585072014e-308;
        if (run.direction * velocities[0] > 0 && velocities[0] * velocities[0] > negligible[0]) {
            included[0] = 0;
        }
        if (run.gap_struck[0] * run.gap_struck[0] <= negligible[0]) run.gap_struck[0] = 0;
        const wanted = included[0] > 0 && rates_2[0] < 0 ? (matrix[0] > 0 ? -rates_2[0] / matrix[0] : Infinity) : 0;
        multipliers[0] = wanted >= Infinity ? 0 : wanted;
        results[0] = rates_2[0] + matrix[0] * multipliers[0];
        is_loaded[0] = wanted > 0 && !(wanted >= Infinity) ? 1 : 0;
        const is_solved = !(wanted >= Infinity);
        has_failed = !is_solved;
        if (has_failed && run.status >= 0) run.status = UNSOLVED_CONTACTS;
        remainder[0] = matrix[0];
        run.held[0] = 0;
        for (let turn = 0; turn < 2; turn++) {
            if (included[0] > 0) {
                let support = 1;
                const v5 = is_loaded[0] > 0 || (!(turn === 0) && Math.abs(results[0]) <= 1.833426431250518e-11 * sizes[0]);
                if (v5 && support > 0 && run.held[0] <= 0) {
                    const own = Math.abs(remainder[0] / matrix[0]);
                    const v6 = Math.abs(results[0]) <= 1.833426431250518e-11 * own * sizes[0] && own > 1.4901161193847656e-08;
                    const is_new = (turn === 0 && (Math.abs(own) < 1.4590863174395355e-13 ? 0 : own) > 0) || v6;
                    run.held[0] = is_new ? 1 : -1;
                }
            }
        }
        if (included[0] > 0) {
            const v7 = run.held[0] > 0 ? Math.abs(matrix[0]) : 1;
            run.load_margins[0] = 3.666852862501036e-11 * (v7 > 0 ? sizes[0] / v7 : 0);
        }
        if (included[0] > 0 && run.held[0] === 0) {
            run.gap_unwatched_until[0] = run.elapsed + 1.5 * run.direction * run.dt;
        }
    }
    if (changed && run.status >= 0) run.status = UNSOLVED_CONTACTS;
    if (run.status >= 0) project_on_contacts(run.y, run.p, run.unmet, run.held);
}

// dy/dt, the multipliers, and the rates of the guards.
function motion(y, p, held, dydt, forces, loads) {
    held_motion(y, p, held, dydt, forces, loads);
}

const watch_arrays = { now_dydt: zeros(2), now_forces: zeros(1), now_loads: zeros(1),
    soon_dydt: zeros(2), soon_forces: zeros(1), soon_loads: zeros(1), ahead: zeros(2) };
// Each guard, or for one that is held, the load that holds it.
function watch(run, time, y, dydt, gap_value, gap_slope, gap_size) {
    const { now_dydt, now_forces, now_loads, soon_dydt, soon_forces, soon_loads,
        ahead } = watch_arrays;
    measure_gap(y, dydt, gap_value, gap_slope, gap_size);
    if (run.direction * time < run.direction * run.gap_unwatched_until[0]) {
        gap_value[0] = 1; gap_slope[0] = 0;
    }
    if (run.held[0] !== 0) {
        const v1 = Math.max(Math.abs(run.h), 0.0001220703125 * Math.abs(run.last_elapsed - run.t_start));
        const v2 = Math.max(0.0001220703125 * Math.min(v1, run.events_piece), 3.552713678800501e-15 * Math.abs(time));
        const v3 = run.direction * v2;
        const v4 = time + v3;
        const later = run.direction * run.last_elapsed < run.direction * v4 ? time - v3 : v4;
        for (let i = 0; i < 2; i++) ahead[i] = y[i] + (later - time) * dydt[i];
        motion(y, run.p, run.held, now_dydt, now_forces, now_loads);
        motion(ahead, run.p, run.held, soon_dydt, soon_forces, soon_loads);
        if (run.held[0] !== 0) {
            gap_value[0] = now_loads[0];
            gap_slope[0] = (soon_loads[0] - now_loads[0]) / (later - time);
            gap_size[0] = Math.abs(now_loads[0]) + run.load_margins[0] / 3.666852862501036e-11;
        }
    }
}

// Settle the modes at a new state, and watch the guards from there.
function restart(run) {
    if (!(run.fired[0] !== 0 || run.fired[1] !== 0)) {
        for (let i = 0; i < 2; i++) run.before_event[i] = run.y[i];
    }
    run.gap_rested[0] = Math.abs(run.held[0]);
    run.gap_unwatched_until[0] = run.elapsed;
    run.held[0] = 0;
    settle(run);
    derivative_2(run.y, run.p, run.held, run.slope);
    watch(run, run.elapsed, run.y, run.slope, run.gap_value, run.gap_slope, run.gap_size);
    run.events_time = run.elapsed;
    run.events_piece = Infinity;
    run.fired[0] = run.gap_struck[0] > 0 ? 1 : 0;
    run.fired[1] = run.gap_rested[0] > 0 && run.held[0] === 0 ? 1 : 0;
    const v1 = Math.abs(run.gap_value[0]) <= 1.4901161193847656e-08 * run.gap_size[0] ? 1.7763568394002505e-15 * run.gap_size[0] : 0;
    run.gap_low[0] = Math.min(run.gap_value[0], 0) - v1;
    run.gap_high[0] = Infinity;
    run.gap_band[0] = 0;
    if (run.held[0] !== 0) {
        run.gap_low[0] = Math.min(run.gap_value[0], 0) - run.load_margins[0];
        run.gap_high[0] = Math.max(run.gap_value[0], run.held[0] === -1 ? 0 : Infinity) + run.load_margins[0];
        const v2 = Math.max(-run.gap_value[0], run.gap_value[0] - (run.held[0] === -1 ? 0 : Infinity));
        if (v2 > 0.01 * (run.load_margins[0] / 3.666852862501036e-11) && run.status === OK) {
            // The rows are so nearly singular that their solution does not hold.
            run.status = UNSOLVED_CONTACTS;
        }
    }
}

// Begin a run from the time, state and settings in the record.
function start(run) {
    run.origin = 2 * Math.abs(run.t_end - run.t) <= Math.abs(run.t) ? run.t : 0;
    run.elapsed = run.t - run.origin;
    run.last_elapsed = run.t_end - run.origin;
    run.t_start = run.elapsed;
    run.t_new = run.elapsed;
    run.direction = run.last_elapsed < run.elapsed ? -1 : 1;
    run.held[0] = 0;
    run.unmet[0] = 0;
    const v1 = Math.max(Math.abs(run.origin + run.elapsed), Math.abs(run.origin + run.last_elapsed));
    const shortest = 8.881784197001252e-16 * v1;
    if (run.dt > shortest && Math.abs(run.dt + Math.abs(run.last_elapsed - run.elapsed)) < Infinity) {
        const steps = Math.abs(run.last_elapsed - run.elapsed) / run.dt - Math.max(1e-09, 0.5 * shortest / run.dt);
        run.grid_index = 1;
        run.grid_count = -Math.floor(-steps);
    } else {
        run.status = BAD_ARGUMENT;
    }
    run.lap_began = run.elapsed;
    let finite = true;
    for (let i = 0; i < 2; i++) finite = finite && Math.abs(run.y[i]) < Infinity;
    if (!finite) run.status = NONFINITE;
    if (lacks_inertia_2(run.p)) run.status = SINGULAR;
    run.gap_band[0] = 0;
    for (let i = 0; i < 2; i++) run.fired[i] = 0;
    run.events_piece = Infinity;
    if (run.status === OK) {
        run.has_slope = false;
        for (let i = 0; i < 2; i++) run.y_new[i] = run.y[i];
        restart(run);
        for (let number = 0; number < 2; number++) {
            if (run.fired[number] !== 0) run.fired[number] = 0;
        }
        let finite_2 = true;
        for (let i = 0; i < 2; i++) finite_2 = finite_2 && Math.abs(run.y[i]) < Infinity;
        if (!finite_2) {
            // Projecting failed, so keep the state from before.
            for (let i = 0; i < 2; i++) run.y[i] = run.y_new[i];
            run.status = NONFINITE;
        }
    }
    if (run.status === OK) run.status = run.elapsed === run.last_elapsed ? DONE : OK;
}

// Prepare to interpolate within the step just taken.
function fit_interpolant(run) {
    derivative_2(run.y_new, run.p, run.held, run.slope_new);
    run.has_new_slope = true;
    for (let i = 0; i < 2; i++) {
        const v1 = run.y_new[i] - run.y[i];
        const v2 = run.h * run.slope[i] - v1;
        const v3 = v1 - run.h * run.slope_new[i] - v2;
        run.term1[i] = v1;
        run.term2[i] = v2;
        run.term3[i] = Math.abs(v3) < Infinity ? v3 : 0;
    }
}

// The state and its rate at a time within the step just taken.
function interpolate(run, time, y, dydt) {
    const inverse = 1 / run.h;
    const theta = (time - run.elapsed) * inverse;
    for (let i = 0; i < 2; i++) {
        const v1 = 1 - theta;
        const v2 = run.term2[i] + theta * run.term3[i];
        const v3 = run.term1[i] + v1 * v2;
        y[i] = run.y[i] + theta * v3;
        dydt[i] = (v3 + theta * (v1 * run.term3[i] - v2)) * inverse;
    }
    if (time === run.t_new) {
        for (let i = 0; i < 2; i++) y[i] = run.y_new[i];
    }
}

const probe_arrays = { y: zeros(2), dydt: zeros(2) };
// What is watched, at a time within the step.
function probe(run, time, gap_value, gap_slope, gap_size) {
    const { y, dydt } = probe_arrays;
    interpolate(run, time, y, dydt);
    watch(run, time, y, dydt, gap_value, gap_slope, gap_size);
}

const scan_events_arrays = { end_value: zeros(1), end_slope: zeros(1), end_size: zeros(1),
    middle_value: zeros(1), middle_slope: zeros(1), middle_size: zeros(1) };
// Look ahead until a guard leaves its interval.
function scan_events(run, until) {
    const { end_value, end_slope, end_size, middle_value, middle_slope,
        middle_size } = scan_events_arrays;
    let stop = until;
    const began = run.events_time;
    let found = false;
    let pieces = 0;
    let aim = Infinity;
    let caution = 0.001;
    let bracket = Infinity;
    let boost = 1;
    let roundings = 1;
    while (!found && run.direction * run.events_time < run.direction * stop && pieces < 500) {
        const v1 = Math.max(Math.abs(run.events_time), Math.abs(run.elapsed)) + 2.220446049250313e-13 * Math.abs(run.t_new - run.elapsed);
        const finest = 2.220446049250313e-16 * roundings * v1 + 2.2250738585072014e-308 + run.events_least_piece;
        const length = Math.min(Math.max(Math.min(run.events_piece, aim), finest), Math.abs(stop - run.events_time));
        const end = length >= Math.abs(stop - run.events_time) ? stop : run.events_time + run.direction * length;
        const width = end - run.events_time;
        probe(run, end, end_value, end_slope, end_size);
        probe(run, run.events_time + 0.41421356237309515 * width, middle_value, middle_slope, middle_size);
        let is_clear = true;
        let share = 2;
        const v2 = Math.min(Math.abs(run.gap_value[0] - run.gap_low[0]), Math.abs(run.gap_value[0] - run.gap_high[0]));
        const v3 = run.gap_value[0] + 0.3333333333333333 * (width * run.gap_slope[0]);
        const v4 = end_value[0] - run.gap_value[0];
        const v5 = v2 + Math.abs(v3 - run.gap_value[0]) <= 1e-06 * Math.abs(v4);
        const v6 = middle_value[0] + 0.3 * v4;
        const v7 = end_value[0] - 0.3333333333333333 * (width * end_slope[0]);
        const v8 = width * (0.14213562373095048 * run.gap_slope[0] - 0.10050506338833469 * end_slope[0]);
        const v9 = Math.abs(middle_value[0] - (run.gap_value[0] + 0.3725830020304794 * v4 + v8));
        const v10 = 4 * v9 - 3.552713678800501e-15 * (end_size[0] + Math.abs(run.gap_value[0]));
        const v11 = Math.min(v3, v7) - v10 < run.gap_low[0] || Math.max(v3, v7) + v10 > run.gap_high[0];
        const v12 = run.gap_value[0] === run.gap_value[0];
        const v13 = middle_value[0] === middle_value[0];
        const v14 = end_value[0] === end_value[0];
        const v15 = (v5 && (v6 < run.gap_low[0] || v6 > run.gap_high[0])) || (!v5 && v11) || ((v12 || v13 || v14) && !(v12 && v13 && v14));
        const v16 = end_value[0] < run.gap_low[0];
        const v17 = v16 || end_value[0] > run.gap_high[0];
        const v18 = ((v16 ? run.gap_low[0] : run.gap_high[0]) - run.gap_value[0]) / v4;
        const v19 = Math.min(share, v5 ? 0.5 : (v18 > 0 ? Math.min(Math.max(v18, 1e-06), 1) : 0.001));
        is_clear = is_clear && !v15 && !v17;
        share = v17 ? v19 : share;
        const crosses = share <= 1;
        pieces = pieces + 1;
        if (is_clear || length <= finest) {
            run.events_time = end;
            found = crosses;
            aim = Infinity;
            caution = 0.001;
            run.events_piece = Math.max(run.events_piece, 2 * length);
            roundings = is_clear ? 1 : 2 * roundings;
            run.events_least_piece = length > 1000 * run.events_least_piece ? 0 : run.events_least_piece;
            run.gap_value[0] = end_value[0];
            run.gap_slope[0] = end_slope[0];
            run.gap_size[0] = end_size[0];
            if (bracket < Infinity && length > finest) {
                // Near a crossing, Newton's method converges faster than the secant.
                let soonest = Infinity;
                const v20 = run.direction * run.gap_slope[0];
                const v21 = ((v20 < 0 ? run.gap_low[0] : run.gap_high[0]) - run.gap_value[0]) / v20;
                soonest = v21 >= 0 && soonest > v21 ? v21 : soonest;
                aim = soonest < 0.2 * length ? soonest * (1 - soonest / bracket) - 0.5 * finest : Infinity;
            }
        } else {
            if (crosses) {
                // Aim just short of the crossing, and shorter each time this fails.
                // If such aims leave most of the bracket, aim ever further past it.
                const creeps = aim === Infinity && length > 0.5 * bracket;
                boost = creeps ? 2 * boost : 1;
                aim = length * Math.max(share * (1 - caution), creeps ? Math.min(boost * share, 0.5) : 0);
                stop = end;
                bracket = length;
                caution = creeps ? caution : Math.min(8 * caution, 0.5);
            } else {
                run.events_piece = 0.5 * length;
            }
        }
    }
    const v22 = pieces === 500 && Math.abs(run.events_time - began) / 500 < 1e-07 * Math.abs(run.h);
    run.events_slow_scans = v22 ? run.events_slow_scans + 1 : 0;
    if (run.events_slow_scans > 50) {
        // No piece of a guard that is all rounding is clear, so force longer ones.
        run.events_least_piece = Math.min(4 * (Math.abs(run.events_time - began) / 500), 1e-07 * Math.abs(run.h));
    }
    return found;
}

const handle_events_arrays = { dydt: zeros(2), after: zeros(2), value: zeros(1),
    slope: zeros(1), size: zeros(1) };
// Fire the events found; true if that ends the step.
function handle_events(run) {
    const { dydt, after, value, slope, size } = handle_events_arrays;
    interpolate(run, run.events_time, run.before_event, dydt);
    project_on_contacts(run.before_event, run.p, run.unmet, run.held);
    for (let i = 0; i < 2; i++) after[i] = run.before_event[i];
    let ends_step = run.gap_value[0] < run.gap_low[0] || run.gap_value[0] > run.gap_high[0];
    const step_end = run.t_new;
    run.t_new = run.events_time;
    if (ends_step || !(run.status === OK)) {
        measure_gap(run.before_event, dydt, value, slope, size);
        const v1 = run.gap_value[0] < run.gap_low[0] || run.gap_value[0] > run.gap_high[0] || run.held[0] !== 0;
        const v2 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(slope[0]);
        const v3 = 8 * (2.220446049250313e-16 * size[0] + v2);
        run.gap_band[0] = (v1 ? 2 * Math.abs(value[0]) : 0) + (v3 < Infinity ? v3 : 0);
        const progress = Math.abs(run.t_new - run.last_event);
        run.last_event = run.t_new;
        const v4 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) + 4.930380657631324e-32 * Math.abs(run.h);
        run.stalls = progress <= 1000 * v4 ? run.stalls + 1 : 0;
        run.chatter = progress <= 2e-07 * Math.abs(run.h) ? run.chatter + 1 : 0;
        run.events_least_piece = 0;
        if (run.stalls > 200 || run.chatter > 300000) run.status = TOO_MANY_EVENTS;
        let finite = true;
        for (let i = 0; i < 2; i++) finite = finite && Math.abs(after[i]) < Infinity;
        if (!finite) {
            run.status = NONFINITE;
            for (let i = 0; i < 2; i++) after[i] = run.before_event[i];
        }
        for (let i = 0; i < 2; i++) run.y_new[i] = after[i];
        ends_step = true;
    } else {
        run.t_new = step_end;
    }
    return ends_step;
}

// Try a step, or go on to the next event within it.
function proceed(run) {
    let found = false;
    if (!run.is_scanning) {
        if (!run.has_slope) {
            derivative_2(run.y, run.p, run.held, run.slope);
            run.has_slope = true;
        }
        run.grid_time = run.grid_index >= run.grid_count ? run.last_elapsed : run.t_start + run.grid_index * (run.direction * run.dt);
        run.t_new = run.grid_time;
        run.has_new_slope = false;
        const whole = run.direction * run.dt;
        const span = run.t_new - run.elapsed;
        const rounding = 4.440892098500626e-16 * (Math.abs(run.elapsed) + Math.abs(run.t_start) + run.dt);
        run.h = rounding >= Math.abs(span - whole) ? whole : span;
        for (let i = 0; i < 2; i++) run.y_new[i] = run.y[i];
        method_step(run.y_new, run.h, run.p, run.held, true, run.slope);
        if (run.status === OK) project_on_contacts(run.y_new, run.p, run.unmet, run.held);
        let finite = true;
        for (let i = 0; i < 2; i++) finite = finite && Math.abs(run.y_new[i]) < Infinity;
        run.status = run.unmet[0] !== 0 ? SINGULAR : (finite ? OK : NONFINITE);
        run.is_scanning = run.status === OK;
        if (run.is_scanning) fit_interpolant(run);
    }
    if (run.is_scanning) {
        const is_found = scan_events(run, run.t_new);
        found = is_found;
    }
    if (run.is_scanning) {
        let interrupted = false;
        if (found || run.events_time === run.last_elapsed) {
            const ends_step = handle_events(run);
            interrupted = ends_step;
            if (!interrupted) {
                for (let number = 0; number < 2; number++) {
                    if (run.fired[number] !== 0) run.fired[number] = 0;
                }
            }
        }
        if (interrupted || run.events_time === run.t_new) {
            run.is_scanning = false;
            for (let i = 0; i < 2; i++) run.y[i] = run.y_new[i];
            run.elapsed = run.t_new;
            run.steps = run.steps + 1;
            run.has_slope = run.has_new_slope;
            if (run.has_new_slope) {
                for (let i = 0; i < 2; i++) run.slope[i] = run.slope_new[i];
            }
            run.grid_index = run.grid_index + (run.elapsed === run.grid_time ? 1 : 0);
            if (interrupted) run.lap_effort = run.lap_effort + 8;
            if (interrupted) {
                run.has_slope = false;
                for (let i = 0; i < 2; i++) run.y_new[i] = run.y[i];
                restart(run);
                for (let number = 0; number < 2; number++) {
                    if (run.fired[number] !== 0) run.fired[number] = 0;
                }
                let finite = true;
                for (let i = 0; i < 2; i++) finite = finite && Math.abs(run.y[i]) < Infinity;
                if (!finite) {
                    // Projecting failed, so keep the state from before.
                    for (let i = 0; i < 2; i++) run.y[i] = run.y_new[i];
                    run.status = NONFINITE;
                }
            }
            if (run.status === OK) {
                run.status = run.elapsed === run.last_elapsed ? DONE : (run.steps >= 10000000000 ? TOO_MANY_STEPS : OK);
            }
        }
        run.lap_effort = run.lap_effort + (found && run.is_scanning ? 4 : (!found && run.is_scanning ? 62 : 0));
        run.stops = run.stops + ((found && run.is_scanning) || (!found && run.is_scanning) ? 1 : 0);
        if (run.status === OK && run.stops > 10000000000) run.status = TOO_MANY_STEPS;
    }
    run.lap_effort = run.lap_effort + 1;
    if (run.status === OK && run.lap_effort >= 982318) {
        const ground = Math.abs(run.events_time - run.lap_began);
        // A pace that is falling is taken to go on falling as much over the same time.
        const v1 = Math.log(run.lap_ground / ground) * Math.abs(run.last_elapsed - run.events_time);
        const folds = v1 / ground;
        const left = Math.abs(run.last_elapsed - run.events_time) * (folds > 1 ? (Math.exp(folds) - 1) / folds : 1);
        let is_slow = false;
        is_slow = is_slow || !((run.steps - run.lap_steps) * left <= (10000000000 - run.steps) * ground);
        run.lap_steps = run.steps;
        is_slow = is_slow || !((run.stops - run.lap_stops) * left <= (10000000000 - run.stops) * ground);
        run.lap_stops = run.stops;
        run.slow_laps = is_slow && ground <= 1.1 * run.lap_ground ? run.slow_laps + 1 : 0;
        run.lap_began = run.events_time;
        run.lap_ground = ground;
        run.lap_effort = 0;
        if (run.slow_laps >= 6) run.status = TOO_MANY_STEPS;
    }
    run.t = run.origin + run.elapsed;
}

/** The initial state, with any `overrides` by state name.
 * @type {(params?: Params, overrides?: Object<string, number>) => Float64Array} */
export function initial(params, overrides) {
    return initialAt(0, params, overrides);
}

function initialAt(t, params, overrides) {
    const y = zeros(STATES.length);
    declared_state(parameters(params), y);
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    check(complete_state(t, parameters(params), y), t);
    return y;
}

/** dy/dt. @type {(t: number, y: State, params?: Params, out?: Float64Array) => Float64Array} */
export function rhs(t, y, params, out = new Float64Array(STATES.length)) {
    check(evaluate_rhs(t, load(y), parameters(params), out), t);
    return out;
}

/** The state after one step. Events are not looked for. `out` may be `y` itself.
 * @type {(t: number, y: State, dt: number, params?: Params, out?: Float64Array) => Float64Array} */
export function step(t, y, dt, params, out = new Float64Array(STATES.length)) {
    const next = load(y);
    check(take_step(t, next, dt, parameters(params)), t);
    for (let i = 0; i < next.length; i++) out[i] = next[i];
    return out;
}

/** The state at t1, or at the terminal event that came first.
 * @type {(t: number, y: State, t1: number, dt: number, params?: Params) => {t: number, y: Float64Array, event: any}} */
export function advance(t, y, t1, dt, params) {
    const run = begin(t, y, t1, dt, params);
    while (run.status === OK) proceed(run);
    check(run.status, run.t);
    return { t: run.t, y: run.y, event: run.event ? EVENTS[run.event - 1] : null };
}

/** The start and every step, up to t1 or a terminal event.
 * @type {(t1: number, options?: {t0?: number, dt?: number, y0?: State, params?: Params}) => {t: number[], y: Float64Array[]}} */
export function simulate(t1, { t0 = 0, dt, y0, params } = {}) {
    const run = begin(t0, y0 ?? initialAt(t0, params), t1, dt, params);
    const result = { t: [run.t], y: [run.y.slice()] };
    while (run.status === OK) {
        proceed(run);
        // An event within rounding of a step's end makes one sample, of the state after it.
        if (Math.abs(run.t - result.t[result.t.length - 1]) <= 1e-13 * Math.abs(run.t - t0)) result.t.pop(), result.y.pop();
        result.t.push(run.t);
        result.y.push(run.y.slice());
    }
    check(run.status, run.t, result);
    return result;
}

export function outputs(t, y, params) {
    return {};
}

/** @type {(t: number, y: State, params?: Params) => Object<string, number[]>} */
export function points(t, y, params) {
    const sizes = [["left", 2], ["right", 2], ["ball", 2]], values = new Array(6);
    compute_points(t, load(y), parameters(params), values);
    return Object.fromEntries(sizes.map(([name, size]) => [name, values.splice(0, size)]));
}

const PARAM_INDEX = new Map(DEFAULTS.map(([name], i) => [name, i]));
const DEFAULT_VALUES = Float64Array.from(DEFAULTS, ([, value]) => value ?? NaN);
const loadedParams = zeros(DEFAULTS.length), loadedState = zeros(STATES.length);

function parameters(params) {
    for (let i = 0; i < loadedParams.length; i++) loadedParams[i] = DEFAULT_VALUES[i];
    for (const name in params) {
        if (!PARAM_INDEX.has(name)) throw new RangeError(`Unknown parameter "${name}".`);
        loadedParams[PARAM_INDEX.get(name)] = params[name] ?? NaN;
    }
    let i = 0;
    while (i < DEFAULTS.length && Number.isFinite(loadedParams[i])) i++;
    if (i === DEFAULTS.length) return loadedParams;
    throw new RangeError(`The parameter "${DEFAULTS[i][0]}" needs a finite value in params.`);
}

function load(y) {
    if (y.length !== STATES.length) throw new RangeError(`A state must hold ${STATES.join(", ")}.`);
    for (let i = 0; i < loadedState.length; i++) loadedState[i] = y[i];
    return loadedState;
}

function begin(t, y, t1, dt, params) {
    const run = { t, y: load(y).slice(), p: parameters(params).slice(), t_end: t1, dt: dt ?? 0,
        origin: 0, elapsed: 0, last_elapsed: 0, status: OK, event: 0, steps: 0, t_start: 0,
        direction: 0, h: 0, t_new: 0, y_new: zeros(2), slope: zeros(2), slope_new: zeros(2),
        has_slope: false, has_new_slope: false, unmet: zeros(1), held: zeros(1), stops: 0,
        lap_effort: 0, slow_laps: 0, lap_began: 0, lap_ground: 0, lap_steps: 0, lap_stops: 0,
        term1: zeros(2), term2: zeros(2), term3: zeros(2), grid_index: 0, grid_count: 0,
        grid_time: 0, fired: zeros(2), before_event: zeros(2), load_margins: zeros(1),
        gap_value: zeros(1), gap_slope: zeros(1), gap_size: zeros(1), gap_low: zeros(1),
        gap_high: zeros(1), gap_band: zeros(1), gap_unwatched_until: zeros(1),
        gap_struck: zeros(1), gap_rested: zeros(1), events_time: 0, events_piece: 0,
        events_slow_scans: 0, events_least_piece: 0, stalls: 0, chatter: 0, last_event: 0,
        is_scanning: false };
    start(run);
    return run;
}

// A failure's Error has the time `t` that was reached, and the `trajectory` so far.
function check(status, t, trajectory) {
    if (status >= OK) return;
    const message = {
        [NONFINITE]: "the state is no longer finite",
        [SINGULAR]: "the mass matrix is singular, or the constraints cannot be met",
        [TOO_MANY_STEPS]: "the run took too many steps",
        [TOO_MANY_EVENTS]: "events accumulate",
        [UNSOLVED_CONTACTS]: "the contacts or switches interact so that no motion obeys them all, or a run cannot go back over them",
        [CONTRADICTION]: "the initial state breaks a constraint or a gap",
        [BAD_ARGUMENT]: "times must be finite, and dt positive and not lost in their rounding; no restitution or friction may be negative",
    }[status];
    throw Object.assign(new Error(`At t = ${+t.toPrecision(9)}, ${message}.`), { t, status, trajectory });
}
