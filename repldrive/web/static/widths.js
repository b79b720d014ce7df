// xterm.js knows the widths of Unicode 6, where an emoji takes one column. The emulator gives it two.

const MARK = /[\p{Mn}\p{Me}\p{Cf}\u1160-\u11ff]/u;
const WIDE =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2329\u232a\u2e80-\u303e\u3041-\ua4cf\ua960-\ua97f\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{16fe0}-\u{1b2ff}\u{1f200}-\u{1f265}\u{20000}-\u{3fffd}]/u;
const FIRST_MARK = 0x300;
const JOINER = 0x200d;
const AS_EMOJI = 0xfe0f;

// What the cell so far ends in.
const [OTHER, PICTURE, PICTURE_AND_JOINER, HALF_FLAG] = [0, 1, 2, 3];

function wcwidth(code) {
  if (code < FIRST_MARK) return 1;
  const char = String.fromCodePoint(code);
  return MARK.test(char) ? 0 : WIDE.test(char) ? 2 : 1;
}

const pack = (ending, width, joins) => (ending << 3) | (width << 1) | joins;

function charProperties(code, preceding) {
  if (code < 0x80) return pack(OTHER, 1, 0);
  const [ending, widthSoFar] = [preceding >> 3, (preceding >> 1) & 3];
  const [char, width] = [String.fromCodePoint(code), wcwidth(code)];
  const isPicture = /\p{Extended_Pictographic}/u.test(char);
  if (/\p{Regional_Indicator}/u.test(char)) return ending === HALF_FLAG ? pack(OTHER, 2, 1) : pack(HALF_FLAG, 1, 0);
  if (ending === PICTURE && code === JOINER) return pack(PICTURE_AND_JOINER, widthSoFar, 1);
  if (ending === PICTURE && (code === AS_EMOJI || /\p{Emoji_Modifier}/u.test(char))) return pack(PICTURE, 2, 1);
  if (ending === PICTURE_AND_JOINER && isPicture) return pack(PICTURE, 2, 1);
  if (width === 0 && widthSoFar) return pack(ending, widthSoFar, 1);
  return pack(isPicture ? PICTURE : OTHER, width, 0);
}

export const widths = { version: "repldrive", wcwidth, charProperties };
