// Run game_developer.py in this folder first. In a browser, requestAnimationFrame calls frame.
import { advance, initial } from "./shell.mjs";

let shell = { t: 0, y: initial(), event: null };

function frame(seconds) {
    shell = advance(shell.t, shell.y, shell.t + seconds, 1 / 240, { e: 0.6 });
}

while (shell.event === null) frame(1 / 60);
console.log(`Hit the ${shell.event} at t = ${shell.t.toFixed(4)}`);
