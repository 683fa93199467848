// The page's data, as the package page encodes it, and the types that several scripts share.

interface PageData {
  dump: string;
  baseline?: string;
  first: number;
  commands: Record<string, string[]>;
  notes: string[];
  modules: Chapter[];
  summary: Block[];
  compilations: Block[];
  recompiles: Block[];
  functions: Recompiled[];
  strings: string[];
  forms: number[][];
  origins: number[][];
  events: number[][];
  instructions: number[][];
  computations: number[][];
  snapshots: number[][];
  copies: number[][];
  copy_lists: number[][];
}

interface Chapter {
  name: string;
  selector: string;
  backend: string;
  about: string;
  of_baseline?: boolean;
  warnings: string[];
  remarks: string[];
  steps: Frame[];
  opens_at: number;
  latest: number;
  tree: Branch[];
  whole_tree: Branch[];
  stop?: string;
  largest: number[];
  sheets: Record<string, Block[]>;
  comparison?: Comparison;
  unpaired?: string;
}

interface Frame {
  number: string;
  title: string;
  absent?: boolean;
  where?: string;
  explanation?: string;
  verdict?: string;
  kinds?: string[];
  instructions: number | null;
  repeats?: boolean;
  base: number;
  snapshot: number;
  copies: number;
  cost?: number[];
  inexact?: boolean;
  diff?: Diff;
}

interface Branch {
  kind: string;
  label: string;
  step: number;
  pipeline?: { in: number | null; out: number | null; inferred?: boolean; host?: string; fixpoint?: string; ending?: string };
  below?: Branch[];
}

interface Diff {
  counts: Record<string, number>;
  opcodes: { opcode: string; before: number; after: number }[];
  header: number[][];
  computations: ComputationDiff[];
  omitted: number;
  caveats: string[];
  inlined?: boolean;
}

interface ComputationDiff {
  name: number;
  entry?: boolean;
  action: string;
  changes: number[][];
  omitted?: number;
}

interface Comparison {
  baseline: number;
  step_a: number;
  step_b: number;
  parts: boolean;
  sheet: Block[];
  diff?: Diff;
}

interface Recompiled {
  name: string;
  modules: string[];
  causes: string;
  sheet: Block[];
}

interface Block {
  kind: string;
  head?: Span[];
  text?: Span[];
  words?: string[];
  table?: Table;
  chart?: LiveBytes;
  flames?: { by: string; root: Flame }[];
  schedule?: Schedule;
  gauge?: Gauge;
  omitted?: number;
  command?: string;
}

interface Span {
  text: string;
  style?: string;
  value?: number;
  link?: Link;
}

interface Link {
  module?: string;
  answer?: string;
  step?: string;
  instruction?: string;
  name?: string;
}

interface Table {
  titles?: string[];
  right?: number[];
  rows: Span[][][];
  searchable?: boolean;
}

type Unit = "count" | "quantity" | "bytes" | "seconds";

interface Instruction {
  name: string;
  shape: string;
  opcode: string;
  literal: string;
  attributes: string;
  root: boolean;
  callees: string[];
  operands: string[];
  metadata: string;
  opName: string;
  source: string;
  inferred: boolean;
  event: number;
}

interface Computation {
  name: string;
  role: string;
  instructions: number[];
}

/** A snapshot: a chapter and one of its steps, and where it is known a computation in it. */
interface Site {
  m: number;
  at: number;
  computation?: string;
}

/** All that the address holds. */
interface View {
  m: number;
  tab: string;
  step: number;
  /** a or b: the side of a comparison whose step is shown. */
  side?: string;
  /** The computation that is listed. */
  c?: string;
  /** The inspected instruction, with its chapter, step and computation. */
  i?: string;
  im: number;
  at: number;
  ic?: string;
  /** The name of the rows that a link has led to. */
  mark?: string;
  meta?: string;
  all?: string;
  /** What the chart shows, and what the flame graph does. */
  plot?: string;
  metric?: string;
  /** The way down a flame graph, or the period of a timeline. */
  zoom?: string;
  /** The function whose recompilations are shown. */
  fn?: string;
  q?: string;
  find?: string;
  sort?: string;
}

type Changes = { [Field in keyof View]?: string | number };

/** Says whether any of some fields has changed since the last drawing. */
type Changed = (...fields: (keyof View)[]) => boolean;

/** A tab's elements. update is called at once, and whenever the view changes within the tab. */
interface Stage {
  elements: Child;
  update?: (changed: Changed) => void;
  /** The name of the row to mark, in place of the view's. */
  marked?: () => string | undefined;
}

/** A click on the button of a key, or the drawing of the row of a name. */
type Opening = { key?: string; name?: string };

/** How far a pane was scrolled, and what was opened in it. */
type PanePlace = { top: number; left: number; opened: Opening[] };

/** The place in each pane, by its id. */
type Place = Record<string, PanePlace>;

type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined | ((event: any) => void)>;
