// Lets the server ask for a remote object by value.
export default function (this: unknown) {
  return this;
}
