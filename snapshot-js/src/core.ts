// What add-ons share with the page script. They import it from here alone: a second copy would have refs of its own.

export * from './actions/aim.ts';
export * from './actions/focus.ts';
export * from './actions/handles.ts';
export * from './actions/hit-test.ts';
export * from './actions/quote.ts';
export * from './actions/search.ts';
export * from './actions/settle.ts';
export * from './actions/timing.ts';
export * from './dom/labels.ts';
export * from './dom/names.ts';
export * from './dom/pass.ts';
export * from './dom/roles.ts';
export * from './dom/secrets.ts';
export * from './dom/tree.ts';
export * from './dom/visibility.ts';
export * from './fields/kinds.ts';
export * from './host.ts';
export * from './refs/index.ts';
export { giveNumbers, refOf } from './refs/registry.ts';
export { type ChildFrame, childFrame } from './snapshot/print.ts';
export { plain, UNSEEN } from './snapshot/text.ts';
