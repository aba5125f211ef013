// What errors are measured against: how far each state moves, and how large the energy is.

const REFERENCE_RTOL = 1e-11;
const REFERENCE_SLACK = 10;  // tolerances, by which the reference itself may be off
const LEAST_ATOL = 1e-63;  // as in a native run that starts at zero
const STILL_SHARE = 1e-6;  // of its value: the least size of a state, even of one that stays put
const KIN_SHARE = 1e-3;  // no state counts as smaller than this share of another in the same unit
const NUDGE = 1e-2;  // nor as smaller than what this share of the others' sizes does to it in a step
const ROUNDING_NUDGE = 1e-13;  // so small that its effect shows the rounding of a step too
const ENERGY_NUDGE = 1e-6;

// A change of every state by about that much, with no pattern that a model's symmetry could cancel.
const nudged = (y, amounts, seed = 1) => y.map((x, i) => x + amounts[i] * ((i * i + seed) % 3 ? 1 : -1) * (0.5 + (seed + i) * Math.SQRT2 % 1));

function withKin(kin, sizes) {
    const largest = sizes.map(() => 0);
    kin.forEach((first, i) => { largest[first] = Math.max(largest[first], sizes[i]); });
    return sizes.map((size, i) => Math.max(size, KIN_SHARE * largest[kin[i]]));
}

class Sizes {
    constructor(start, params) {
        const { y } = start, zeros = y.map(() => 0);
        Object.assign(this, { params, low: y.slice(), high: y.slice(), floors: zeros, noise: zeros, energy: 0 });
        this.note(start);
    }

    // Their median passes over a close encounter, where the terms are briefly huge.
    noteEnergies(states) {
        const changes = states.map((state) => this.energyChange(state)).sort((a, b) => a - b);
        this.energy = Math.max(this.energy, changes[changes.length >> 1]);
    }

    // A body that rests in a corner keeps offsets such as 1e-90, on which the next run would bounce
    // without end. Elsewhere no value is too small to matter, since it may grow again.
    dropRounding({ y, isResting }) {
        for (const i of isResting ? settings.touching : []) if (Math.abs(y[i]) < Number.EPSILON ** 2 * this.peaks[i]) y[i] = 0;
    }

    note({ t, y, path = [] }) {
        const { low, high } = this;
        for (const state of [...path, { y }]) {
            state.y.forEach((x, i) => { [low[i], high[i]] = [Math.min(low[i], x), Math.max(high[i], x)]; });
        }
        this.peaks = withKin(settings.partners, y.map((_, i) => Math.max(high[i], -low[i])));
        this.ranges = withKin(settings.kin, y.map((_, i) => Math.max(high[i] - low[i], STILL_SHARE * this.peaks[i])));
        // What may dwindle and come back, as a population can, counts as no larger than it is now.
        for (const i of settings.regrowing) {
            this.peaks[i] = Math.max(Math.abs(y[i]), Math.abs(this.latest?.[i] ?? 0));
            this.ranges[i] = Math.min(this.ranges[i], this.peaks[i]);
        }
        this.latest = y;
        if (reference.energy) this.energy = Math.max(this.energy, Math.abs(reference.energy(t, y, this.params)) || 0);
    }

    of(i) {
        return Math.max(this.ranges[i], this.floors[i]);
    }

    // A state that should stay at zero has no size of its own, but gets errors from the others. This
    // finds how much, from single steps of length `h`. It is done only when it might matter.
    couple({ t, y }, h) {
        // Both starts are nudged, since the state itself may lie on a jump in the forces.
        const effect = (sizes, share) => {
            const [a, b] = [1, 2].map((times) => reference.step(t, nudged(y, sizes.map((size) => times * share * size)), h, this.params));
            return a.map((x, i) => (Number.isFinite(x - b[i]) ? Math.abs(x - b[i]) : 0));
        };
        this.floors = effect(this.ranges, NUDGE);
        this.noise = effect(this.peaks, ROUNDING_NUDGE).map((x) => x * REFERENCE_SLACK * REFERENCE_RTOL / ROUNDING_NUDGE);
    }

    // What an adaptive run is to know as it starts, since one stretch shows it too little.
    get memory() {
        const atol = (peak, i) => (REFERENCE_RTOL * peak + this.noise[i] / REFERENCE_SLACK) / REFERENCE_SLACK + LEAST_ATOL;
        return { atol_by_peak: this.peaks.map(atol) };
    }

    // As a share of each state's size, at worst.
    error(own, truth, isCoupled) {
        const shares = own.y.map((value, i) => {
            const slack = REFERENCE_SLACK * (truth.atol[i] + REFERENCE_RTOL * this.peaks[i]) + isCoupled * this.noise[i];
            const excess = Math.abs(value - truth.y[i]) - slack;
            return excess > 0 ? excess / (isCoupled ? this.of(i) : this.ranges[i]) : 0;
        });
        return shares.reduce((a, b) => Math.max(a, b));
    }

    // The size of the energy's terms at a state. Their sum may be 0, as it is for a level chain.
    energyChange({ t, y }) {
        const energy = (state) => reference.energy(t, state, this.params), amounts = y.map((x) => ENERGY_NUDGE * x);
        const change = Math.max(...[1, 2].map((seed) => Math.abs(energy(nudged(y, amounts, seed)) - energy(y)))) / ENERGY_NUDGE;
        return change < Infinity ? change : 0;
    }

    energyAt(state) {
        return Math.max(this.energy, this.energyChange(state));
    }
}
