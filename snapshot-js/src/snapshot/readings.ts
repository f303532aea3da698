// What was read of each block of the page, and what would show that it no longer holds.

import { flatParent, shadowRootOf } from '../dom/tree.ts';
import { isPainted } from '../dom/visibility.ts';
import type { Item } from './lines.ts';

/** Something that can change with no mutation: a value, a size, a shadow root. */
interface Probe {
  readonly read: () => unknown;
  readonly was: unknown;
}

export class Reading {
  items: readonly Item[] = [];
  /** How many elements were read, those of inner readings included. */
  size = 1;
  /** The check that last found this reading in the page's outline and true. */
  confirmedIn = 0;
  readonly inner: Reading[] = [];
  readonly painted: Element[] = [];
  readonly unpainted: Element[] = [];
  readonly probes: Probe[] = [];

  constructor(
    readonly element: Element,
    /** What the block takes from its ancestors, as bits. */
    readonly context: number,
  ) {}

  watch<T>(read: () => T): T {
    const was = read();
    this.probes.push({ read, was });
    return was;
  }

  holds(): boolean {
    return (
      this.painted.every(isPainted) &&
      !this.unpainted.some(isPainted) &&
      this.probes.every(({ read, was }) => read() === was)
    );
  }
}

/** Below this size, a change of class or style has the whole block read again, as it may restyle anything in it. */
const SMALL_BLOCK = 300;
/** Attributes that reach everything below their element. */
const INHERITED = /^(disabled|aria-disabled|contenteditable|role|open|slot|name)$/;
const MOST_PENDING = 5000;

/** Keeps readings for as long as they hold. */
export class Readings {
  private byElement = new WeakMap<Element, Reading>();
  private readonly dependents = new WeakMap<Element, Set<Element>>();
  private readonly observer = new MutationObserver((records) => this.note(records));
  private observed = new WeakSet<Node>();
  private changed = new Set<Element>();
  private changedBelow = new Set<Element>();
  private overwhelmed = false;
  private check = 0;
  /** Since the last full reading, something has happened that may change how any element is laid out. */
  private restyled = true;
  /** Elements added since they were last taken. */
  private added: Element[] = [];

  /** Readings that are used once need not follow the page. */
  constructor(private readonly lasting = true) {}

  observe(root: Document | ShadowRoot): void {
    if (!this.lasting || this.observed.has(root)) return;
    this.observed.add(root);
    this.observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  }

  /** `element` is to be read again when something in `source` changes. */
  depend(element: Element, source: Element): void {
    this.dependents.set(source, (this.dependents.get(source) ?? new Set()).add(element));
  }

  markChanged(element: Element, below = false): void {
    this.changed.add(element);
    if (below) this.changedBelow.add(element);
  }

  noteRestyle(): void {
    this.restyled = true;
  }

  mayBeRestyled(): boolean {
    this.note(this.observer.takeRecords());
    return this.restyled;
  }

  /** The parts of the page that are new since the last call. */
  takeAdded(): Node[] {
    this.note(this.observer.takeRecords());
    const added = this.overwhelmed ? [document] : this.added.filter((element) => element.isConnected);
    this.added = [];
    return added;
  }

  get(element: Element, context: number): Reading | undefined {
    const reading = this.byElement.get(element);
    return reading?.confirmedIn === this.check && reading.context === context ? reading : undefined;
  }

  keep(reading: Reading): void {
    this.byElement.set(reading.element, reading);
  }

  isChangedBelow(element: Element): boolean {
    return this.changedBelow.has(element);
  }

  /** Drops the readings under `top` that no longer hold. With no `top`, drops them all. */
  dropStale(top: Reading | undefined): void {
    this.note(this.observer.takeRecords());
    this.check++;
    if (!top || this.overwhelmed) {
      this.restyled = false;
      return;
    }
    const pending = [top];
    for (const reading of pending) {
      reading.confirmedIn = this.check;
      if (!reading.holds()) this.markChanged(reading.element, reading.size < SMALL_BLOCK);
      for (const inner of reading.inner) pending.push(inner);
    }
    // The set grows while it is walked, and so each ancestor is met once.
    for (const element of this.changed) {
      this.byElement.delete(element);
      const parent = flatParent(element);
      if (parent) this.changed.add(parent);
      for (const dependent of this.dependents.get(element) ?? []) this.changed.add(dependent);
      if (element instanceof HTMLLabelElement && element.control) this.changed.add(element.control);
    }
  }

  /** Called once the page has been read. */
  caughtUp(): void {
    this.changed = new Set();
    this.changedBelow = new Set();
    this.overwhelmed = false;
  }

  private note(records: MutationRecord[]): void {
    for (const record of records) {
      const { target, type, attributeName } = record;
      const element =
        target instanceof Element ? target : target instanceof ShadowRoot ? target.host : flatParent(target);
      if (!element) continue;
      if (type === 'attributes' || element.closest('head, style')) this.restyled = true;
      if (type === 'attributes') {
        const isSmall = (this.byElement.get(element)?.size ?? 0) < SMALL_BLOCK;
        this.markChanged(element, isSmall || INHERITED.test(attributeName as string));
        if (attributeName === 'slot' && element.parentElement) this.markChanged(element.parentElement, true);
      } else {
        // New children of a host are drawn wherever its slots are.
        this.markChanged(element, type === 'childList' && shadowRootOf(element) !== null);
      }
      for (const node of record.addedNodes) if (node instanceof Element) this.added.push(node);
    }
    if (this.changed.size + this.added.length > MOST_PENDING) this.giveUp();
  }

  /** A page that changes this much is cheaper to read again than to follow, and nobody may ever ask. */
  private giveUp(): void {
    this.observer.disconnect();
    this.observed = new WeakSet();
    this.caughtUp();
    this.added = [];
    this.overwhelmed = true;
  }
}
