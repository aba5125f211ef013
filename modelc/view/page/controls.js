// Sliders, buttons, keys and the pointer. The values live here, and the controls only show them, so
// that nothing a browser restores can disagree with the run.

const changed = new Map();  // each slider that is not at its default, and its value
const FOLLOWED = scene.parts.filter((part) => part.figure === "point" && part.label);
const TOUCH_SLOP = 6;  // pixels that a hand moves without meaning to
const picture = element("scene");

const objectionTo = ({ name, value, signs, step }, chosen) => {
    if (!signs.includes(Math.sign(chosen))) return `${name} was declared so that it cannot be ${chosen}.`;
    return step && (chosen - value) % step ? `${name} goes in steps of ${step}.` : null;
};

function showValues() {
    settings.sliders.forEach((slider, i) => {
        // An initial value may follow from the parameters.
        const follows = slider.state !== null && motion && !changed.has(slider);
        const value = follows ? motion.ahead[0].y[slider.state] : changed.get(slider) ?? slider.value;
        const [range, typed] = [element(`range-${i}`), element(`typed-${i}`)];
        if (!camera.isHeld) Object.assign(range, { min: Math.min(slider.low, value), max: Math.max(slider.high, value) });
        range.value = value;
        range.disabled = range.min === range.max;
        typed.value = changed.has(slider) ? value : short(value, 6);
    });
    element("speed").value = Math.log2(speedFactor);
    setText("speed-value", `${short(speedFactor, 2)}×`);
    element("follow").selectedIndex = FOLLOWED.indexOf(camera.followed) + 1;
}

function reset() {
    const given = (isState) => Object.fromEntries(
        [...changed].filter(([slider]) => (slider.state !== null) === isState).map(([slider, value]) => [slider.name, value]),
    );
    restart(given(false), given(true), [...changed].map((entry) => objectionTo(...entry)).find(Boolean));
    const overruled = ([{ state }, value]) => state !== null && Math.abs(motion.ahead[0].y[state] - value) > STILL_SHARE * motion.sizes.peaks[state];
    for (const [slider] of motion ? [...changed].filter(overruled) : []) {
        changed.delete(slider);
        say(`The model decides the initial ${slider.name}, so it cannot be set.`);
    }
    showValues();
}

function fit() {
    camera.base = null;
    camera.straighten();
    frameTheMotion();
    showValues();
}

function restoreDefaults() {
    changed.clear();
    speedFactor = 1;
    reset();
    fit();
}

function follow(part) {
    Object.assign(camera, { followed: part ?? null, shift: [0, 0] });
    showValues();
}

const ACTIONS = {
    play: () => (hasEnded ? reset() : setPlaying(!isPlaying)),
    reset,
    defaults: restoreDefaults,
    fit,
    "zoom-in": () => camera.zoomBy(2),
    "zoom-out": () => camera.zoomBy(0.5),
};
const KEYS = {
    " ": ACTIONS.play, r: reset, d: restoreDefaults, v: fit,
    i: ACTIONS["zoom-in"], "+": ACTIONS["zoom-in"], "=": ACTIONS["zoom-in"], o: ACTIONS["zoom-out"], "-": ACTIONS["zoom-out"],
    f: () => follow(FOLLOWED[FOLLOWED.indexOf(camera.followed) + 1]),
    escape: () => document.activeElement.blur(),
};
const ARROWS = { ArrowLeft: [-30, 0], ArrowRight: [30, 0], ArrowUp: [0, -30], ArrowDown: [0, 30] };
const isChosen = () => HAS_SCENE && document.activeElement === picture;

function actionFor({ key, target, ctrlKey, metaKey, altKey }) {
    if (ctrlKey || metaKey || altKey || (target.type === "number" && "+-".includes(key))) return null;
    return isChosen() && ARROWS[key] ? () => camera.drag(...ARROWS[key], camera.scale) : KEYS[key?.toLowerCase()];
}

for (const [id, action] of Object.entries(ACTIONS)) element(id).addEventListener("click", action);
for (const type of ["keydown", "keyup"]) {
    // A button would also act when the space bar is let go.
    document.addEventListener(type, (event) => {
        const action = actionFor(event);
        if (action) event.preventDefault();
        if (action && type === "keydown") action();
    });
}

settings.sliders.forEach((slider, i) => {
    const [range, typed] = [element(`range-${i}`), element(`typed-${i}`)];
    let touch = null;  // where a finger came down, until it is clear that it does not mean to scroll
    const take = () => {
        // A thousandth of the range is as fine as a hand can set it.
        const digits = 4 + Math.floor(Math.log10(Math.abs(range.valueAsNumber) || 1)) - Math.floor(Math.log10(range.max - range.min));
        const rounded = digits < 2 ? 0 : Number(range.valueAsNumber.toPrecision(Math.min(digits, 15)));
        changed.set(slider, Math.min(Math.max(rounded, Number(range.min)), Number(range.max)));
        [touch, camera.isHeld] = [null, true];
        reset();
    };
    const release = () => {
        if (!camera.isHeld) return;
        camera.isHeld = false;
        frameTheMotion();
    };
    const listeners = {
        input: () => (touch ? touch.isScrolling && showValues() : take()),
        pointerdown: (event) => { touch = event.pointerType === "touch" ? { x: event.clientX } : null; },
        pointermove: (event) => touch && Math.abs(event.clientX - touch.x) > TOUCH_SLOP && take(),
        pointerup: () => { if (touch) take(); release(); },
        pointercancel: () => { if (touch) touch.isScrolling = true; release(); showValues(); },
        change: release,
        blur: () => { touch = null; release(); },
        // Browsers differ in how far an arrow key moves a slider that has no step.
        keydown: (event) => {
            const [across, down] = ARROWS[event.key] ?? [];
            if (across === undefined || slider.step || event.altKey) return;
            event.preventDefault();
            range.value = range.valueAsNumber + Math.sign(across - down) * (range.max - range.min) / 100;
            take();
            release();
        },
    };
    for (const [type, listener] of Object.entries(listeners)) range.addEventListener(type, listener);
    typed.addEventListener("change", () => {
        if (!Number.isFinite(typed.valueAsNumber)) return showValues();
        changed.set(slider, typed.valueAsNumber);
        reset();
    });
});

element("speed").addEventListener("input", (event) => {
    speedFactor = 2 ** event.target.valueAsNumber;
    showValues();
});
element("follow").addEventListener("change", (event) => follow(FOLLOWED[event.target.selectedIndex - 1]));

picture.addEventListener("wheel", (event) => {
    if (!isChosen()) return;
    event.preventDefault();
    camera.zoomBy(Math.exp(-event.deltaY / (event.deltaMode ? 10 : 300)));
}, { passive: false });

let dragged = null, undo = null;
picture.addEventListener("pointerdown", (event) => {
    const { shift, yaw, pitch } = camera;
    [dragged, undo] = [event.isPrimary && !event.button ? event : null, { shift, yaw, pitch }];
});
window.addEventListener("pointerup", () => { dragged = null; });
// The browser has taken the finger's movement for scrolling.
picture.addEventListener("pointercancel", () => {
    Object.assign(camera, undo);
    dragged = null;
});
window.addEventListener("pointermove", (event) => {
    if (!dragged || !event.buttons || !event.isPrimary || !camera.scale) return;
    const [across, down] = [event.clientX - dragged.clientX, event.clientY - dragged.clientY];
    if (dragged.type === "pointerdown" && Math.hypot(across, down) < TOUCH_SLOP) return;
    camera.drag(across, down, camera.scale);
    dragged = event;
});

window.addEventListener("pageshow", () => setTimeout(showValues));

// In a notebook the frame takes the page's height, and a page that is scrolled away waits.
if (settings.is_inline) {
    new IntersectionObserver((seen) => { isInSight = seen[seen.length - 1].isIntersecting; }).observe(document.body);
    new ResizeObserver(() => {
        if (window.frameElement) window.frameElement.style.height = `${document.body.offsetHeight + 1}px`;
    }).observe(document.body);
}

reset();
requestAnimationFrame(frame);
