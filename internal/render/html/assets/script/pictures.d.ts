// The pictures among a view's blocks, as the package view encodes them.

interface Amount {
  name: string;
  bytes: number;
}

interface LiveBytes {
  bytes: number[];
  stride: number;
  peak: number;
  capacity?: Amount;
}

interface Gauge {
  parts: Amount[];
  capacity: Amount;
}

interface Flame {
  name: string;
  values: number[];
  instructions: string[];
  below?: Flame[];
}

interface Schedule {
  rows: { title: string; kind: "loop" | "work" | "wait" | "transfer" }[];
  tracks: Track[];
  worst_wait?: number;
}

interface Track {
  seconds: number;
  bars: Bar[][];
  repeats: { begin: number; times: number; track: number }[];
}

interface Bar {
  instruction: string;
  begin: number;
  end: number;
  idle?: number;
  turns?: number;
  remark: string;
}

/** One of the times that a bar happens, with its begin and end in the whole run. */
interface Occurrence {
  bar: Bar;
  begin: number;
  end: number;
  /** The length of a turn of the innermost loop that repeats it. */
  every?: number;
}

/** The part of a run that is on screen, in seconds. */
interface Period {
  from: number;
  to: number;
}
