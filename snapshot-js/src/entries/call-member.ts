// Calls a method of the remote object that the server names as `this`.
export default function (this: Record<string, (argument: unknown) => unknown>, name: string, argument: unknown) {
  return this[name]?.(argument);
}
