// Sliders, buttons, keys and the pointer. The values live here, and the controls only show them, so
// that nothing a browser restores can disagree with the run.

const changed = new Map();  // each slider that is not at its default, and its value
const FOLLOWED = scene.parts.filter((part) => part.figure === "point" && part.label);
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
    const overruled = ([{ state }, value]) => state !== null && Math.abs(motion.ahead[0].y[state] - value) > 1e-6 * motion.sizes[state];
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
    range.addEventListener("input", () => {
        // A thousandth of the range is as fine as a hand can set it.
        const digits = 3 + Math.floor(Math.log10(Math.abs(range.valueAsNumber) || 1)) - Math.floor(Math.log10(range.max - range.min));
        const rounded = digits < 1 ? 0 : Number(range.valueAsNumber.toPrecision(Math.min(digits + 1, 15)));
        changed.set(slider, Math.min(Math.max(rounded, Number(range.min)), Number(range.max)));
        camera.isHeld = true;
        reset();
    });
    for (const type of ["change", "pointerup", "pointercancel", "blur"]) {
        range.addEventListener(type, () => {
            if (!camera.isHeld) return;
            camera.isHeld = false;
            frameTheMotion();
        });
    }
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

let dragged = null;
picture.addEventListener("pointerdown", (event) => { dragged = event.isPrimary && !event.button ? event : null; });
for (const type of ["pointerup", "pointercancel"]) window.addEventListener(type, () => { dragged = null; });
window.addEventListener("pointermove", (event) => {
    if (!dragged || !event.buttons || !event.isPrimary || !camera.scale) return;
    camera.drag(event.clientX - dragged.clientX, event.clientY - dragged.clientY, camera.scale);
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
