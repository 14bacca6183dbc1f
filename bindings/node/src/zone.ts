// A zone's offsets from Intl, for where the core finds no file: WebAssembly, or a host with no tzdata.

const SECONDS_PER_DAY = 86_400;
/** No zone has changed its clocks and changed them back within this long. */
const STEP = 7 * SECONDS_PER_DAY;
const LAST = Date.UTC(2100, 0) / 1000;

const known = new Map<string, number[]>();

function offsetAt(format: Intl.DateTimeFormat, seconds: number): number {
  const [, sign, hours = 0, minutes = 0, rest = 0] =
    /GMT([+\-−])(\d\d):(\d\d)(?::(\d\d))?/.exec(format.format(seconds * 1000)) ?? [];
  const size = Number(hours) * 3600 + Number(minutes) * 60 + Number(rest);
  return sign === '+' ? size : 0 - size;
}

function listOffsets(format: Intl.DateTimeFormat): number[] {
  let offset = offsetAt(format, 0);
  const offsets = [offset];
  for (let before = 0; before < LAST; ) {
    let after = before + STEP;
    if (offsetAt(format, after) !== offset) {
      while (after - before > 1) {
        const middle = Math.floor((before + after) / 2);
        if (offsetAt(format, middle) === offset) before = middle;
        else after = middle;
      }
      offset = offsetAt(format, after);
      offsets.push(after, offset);
    }
    before = after;
  }
  return offsets;
}

/** The option `zone_offsets`, from 1970 to 2100, or undefined if Intl has no such zone either. */
export function offsetsOf(name: string): number[] | undefined {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', {
      ...(name === 'system' ? {} : { timeZone: name }),
      timeZoneName: 'longOffset',
      year: 'numeric',
    });
  } catch {
    return undefined;
  }
  const { timeZone } = format.resolvedOptions();
  if (!known.has(timeZone)) known.set(timeZone, listOffsets(format));
  return known.get(timeZone);
}
