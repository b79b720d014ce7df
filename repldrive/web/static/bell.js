const PITCH = 880;
const SECONDS = 0.15;
const VOLUME = 0.1;
/** Milliseconds between two bells, so that a program cannot make the page strobe. */
const MIN_GAP = 500;

let audio;
let rungAt = -Infinity;

export function ring(kind, element) {
  if (performance.now() - rungAt < MIN_GAP) return;
  rungAt = performance.now();
  if (kind === "flash") element.animate({ opacity: [0.45, 1] }, SECONDS * 2000);
  if (kind === "sound") beep();
}

function beep() {
  audio ??= new AudioContext();
  audio.resume();
  const [tone, level] = [new OscillatorNode(audio, { frequency: PITCH }), new GainNode(audio)];
  level.gain.setValueAtTime(VOLUME, audio.currentTime).linearRampToValueAtTime(0, audio.currentTime + SECONDS);
  tone.connect(level).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + SECONDS);
}
